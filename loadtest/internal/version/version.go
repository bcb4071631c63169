// Package version says which Headroom this is.
package version

import "runtime/debug"

// described is what `git describe` said. The Makefile sets it when it links.
var described string

// String returns a tag or a commit, or "unknown" for a build from a folder that is no clone.
func String() string {
	if described != "" {
		return described
	}
	const short = 7
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" && len(setting.Value) >= short {
				return setting.Value[:short]
			}
		}
	}
	return "unknown"
}
