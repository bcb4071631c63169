package stack

import (
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// PostgresAdvice says how to install PostgreSQL on this system.
func PostgresAdvice() string { return installAdvice("tools", thisSystem().postgres) }

// K6Advice says how to install k6 on this system.
func K6Advice() string { return installAdvice("tools", thisSystem().k6) }

// JDKAdvice says how to install a JDK that can build the Spring shop on this system.
func JDKAdvice() string { return installAdvice("spring-tools", thisSystem().jdk) }

// MavenAdvice says how to install Maven on this system.
func MavenAdvice() string { return installAdvice("spring-tools", thisSystem().maven) }

// A system has the commands that install each tool on it. An empty one means
// that it is not known.
type system struct{ postgres, k6, jdk, maven string }

var osReleaseField = regexp.MustCompile(`(?m)^(ID|ID_LIKE|VERSION_ID)=["']?([^"'\n]*)`)

func thisSystem() system {
	release, _ := os.ReadFile("/etc/os-release")
	return systemFor(runtime.GOOS, runtime.GOARCH, string(release), os.Geteuid() == 0)
}

func systemFor(goos, goarch, osRelease string, root bool) system {
	if goos == "darwin" {
		return system{postgres: "brew install postgresql@18", k6: "brew install k6", jdk: "brew install openjdk", maven: "brew install maven"}
	}
	fields := map[string]string{}
	for _, match := range osReleaseField.FindAllStringSubmatch(osRelease, -1) {
		fields[match[1]] = match[2]
	}
	family := strings.Fields(fields["ID"] + " " + fields["ID_LIKE"])
	major, _, _ := strings.Cut(fields["VERSION_ID"], ".")

	// Hardly any distribution packages k6, so it comes from its makers' release.
	const version = "v1.2.3"
	archive := "k6-" + version + "-linux-" + goarch
	s := system{k6: "curl -fsSL https://github.com/grafana/k6/releases/download/" + version + "/" + archive + ".tar.gz" +
		" | sudo tar -xz -C /usr/local/bin --strip-components=1 " + archive + "/k6"}
	switch {
	case fields["ID"] == "ubuntu" && (major == "20" || major == "22"), fields["ID"] == "debian" && major == "11":
		s.postgres = "sudo apt-get update && sudo apt-get install -y postgresql-common gnupg" +
			" && sudo /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh && sudo apt-get install -y postgresql-18"
	case slices.Contains(family, "debian"), slices.Contains(family, "ubuntu"):
		s.postgres = "sudo apt-get update && sudo apt-get install -y postgresql"
	case slices.Contains(family, "rhel") && (major == "8" || major == "9"):
		s.postgres = "sudo dnf module enable -y postgresql:16 && sudo dnf install -y postgresql-server postgresql-contrib"
	case slices.Contains(family, "fedora"):
		s.postgres = "sudo dnf install -y postgresql-server postgresql-contrib"
	case slices.Contains(family, "suse"):
		s.postgres = "sudo zypper install -y postgresql-server postgresql-contrib"
	case slices.Contains(family, "arch"):
		s.postgres = "sudo pacman -S --needed postgresql"
	case slices.Contains(family, "alpine"):
		s.postgres = "sudo apk add postgresql postgresql-contrib"
	}
	s.jdk, s.maven = javaFor(family, fields["ID"] == "debian" && (major == "11" || major == "12"))
	if root {
		for _, command := range []*string{&s.postgres, &s.k6, &s.jdk, &s.maven} {
			*command = strings.ReplaceAll(*command, "sudo ", "")
		}
	}
	return s
}

// Debian has no JDK 21 before its release 13.
func javaFor(family []string, oldDebian bool) (jdk, maven string) {
	for _, system := range []struct{ family, install, jdk string }{
		{"debian", "sudo apt-get update && sudo apt-get install -y ", "openjdk-21-jdk-headless"},
		{"fedora", "sudo dnf install -y ", "java-21-openjdk-devel"},
		{"suse", "sudo zypper install -y ", "java-21-openjdk-devel"},
		{"arch", "sudo pacman -S --needed ", "jdk-openjdk"},
		{"alpine", "sudo apk add ", "openjdk21-jdk"},
	} {
		if slices.Contains(family, system.family) {
			if jdk = system.install + system.jdk; oldDebian {
				jdk = ""
			}
			return jdk, system.install + "maven"
		}
	}
	return "", ""
}

// target is the Makefile's that installs the same from conda-forge.
func installAdvice(target, command string) string {
	conda := "micromamba, mamba, conda or pixi on PATH, `make " + target + "` installs it into .tools/."
	if command == "" {
		return "Install it from your system's packages. Or, with " + conda
	}
	return "Install it with:\n  " + command + "\nOr, with " + conda
}
