// Package curl writes a drill file from curl commands, as browsers and Postman copy them. It runs nothing, and
// reads no variable and no file that a command names. No secret in a command reaches its result or its errors.
package curl

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/yamlfile"
)

const maxSize = 256 << 10

// A Draft is a valid drill file, and what its user has still to do.
type Draft struct {
	Text      string
	Requests  []string
	Variables []Variable
	Notes     []string
}

// A Variable must be set before the drill.
type Variable struct{ Name, Meaning string }

// A command is the arguments of one program, with their quotes and escapes undone.
type command struct {
	line int
	args []string
}

const notCurl = "this is not a curl command. Keep only curl commands, as Copy as cURL gives them for bash or cmd, " +
	`and end each line of a command but the last with \ (in cmd, ^)`

func mistake(line int, text string) error { return fmt.Errorf("%d: %s", line, text) }

// Convert reads the commands in a source of that name, for a drill file in folder.
func Convert(name string, source io.Reader, folder string) (*Draft, error) {
	text, err := yamlfile.Decode(source, maxSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	draft, err := convert(text, folder)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return draft, nil
}

func isText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, yamlfile.IsControl)
}

var (
	powerShell = regexp.MustCompile("[ \t]`[ \t]*$|^\\s*(?:Invoke-(?:WebRequest|RestMethod)|\\$session )")
	curlyQuote = regexp.MustCompile(`(?:^|\s)(?:-[\w-]+|curl)\s+[‘“]`)
	// A no-break space comes with text copied from a web page. Inside a value it may be meant.
	betweenArguments = regexp.MustCompile(`(?m)^[ \x{a0}]+|curl\x{a0}|\x{a0}-[\w-]+\x{a0}?| -[\w-]+\x{a0}|\x{a0}[\\^]$`)
)

func commandsIn(text string) ([]command, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	text = betweenArguments.ReplaceAllStringFunc(text, func(found string) string { return strings.ReplaceAll(found, "\u00a0", " ") })
	for i, line := range strings.Split(text, "\n") {
		switch {
		case !isText(line) || strings.ContainsAny(line, variableStart+variableEnd):
			return nil, mistake(i+1, "this is not plain UTF-8 text")
		case powerShell.MatchString(line):
			return nil, mistake(i+1, "this is written for PowerShell; copy the request as cURL for bash or cmd")
		case curlyQuote.MatchString(line):
			return nil, mistake(i+1, "an editor has curled the quotes here, so a shell would not take them for quotes; make them straight")
		}
	}
	if isForWindows(text) {
		return windowsCommands(text)
	}
	return posixCommands(text)
}

// drafter turns commands into requests.
type drafter struct {
	Draft
	variables
	folder   string
	requests []*request
}

func convert(text, folder string) (*Draft, error) {
	commands, err := commandsIn(text)
	if err != nil {
		return nil, err
	}
	d := drafter{variables: variables{names: map[string]string{}, meanings: map[string]string{}}, folder: folder}
	if isForWindows(text) && lostCharacter.MatchString(text) {
		d.note("Chrome's form for cmd has a space for each character that is not ASCII. Put them back, or copy the request for bash.")
	}
	for _, c := range commands {
		if err := d.add(c); err != nil {
			return nil, mistake(c.line, err.Error())
		}
	}
	if len(d.requests) == 0 {
		return nil, mistake(1, "there is no curl command here")
	}
	return &d.Draft, d.write()
}

func (d *drafter) add(c command) error {
	if !slices.Contains([]string{"curl", "curl.exe"}, path.Base(c.args[0])) {
		return errors.New(notCurl)
	}
	d.line = c.line
	for i, arg := range c.args {
		if c.args[i] = d.fromPostman(arg); !isText(arg) {
			return errors.New("this command sends bytes that are not text; save its body in a file, and write --data-binary @FILE")
		}
	}
	o, err := readOptions(c.args[1:])
	if err != nil {
		return err
	}
	r, err := newRequest(c.line, o)
	switch {
	case err != nil:
		return err
	case r.method == http.MethodOptions && r.header("Access-Control-Request-Method") != nil:
		d.note("The browser's own OPTIONS requests are left out.")
		return nil
	case len(d.requests) == file.MaxRequests:
		return fmt.Errorf("a drill has at most %d requests; keep those that call a dependency, and one that does not", file.MaxRequests)
	case o.ownsItsRoot:
		d.note("The drill always checks certificates. Set SSL_CERT_FILE to a file that holds the certificate of the service's issuer.")
	}
	if r.bodyFile != "" {
		r.bodyFile = relativeTo(d.folder, r.bodyFile)
	}
	d.takeFrom(r)
	d.requests = append(d.requests, r)
	return nil
}

// relativeTo takes a name from the working folder, as curl does.
func relativeTo(folder, name string) string {
	from, _ := filepath.Abs(folder) // with no working folder, Rel fails
	to, _ := filepath.Abs(name)
	if relative, err := filepath.Rel(from, to); err == nil && !filepath.IsAbs(name) {
		return filepath.ToSlash(relative)
	}
	return name
}

func (d *drafter) note(text string) {
	if !slices.Contains(d.Notes, text) {
		d.Notes = append(d.Notes, text)
	}
}
