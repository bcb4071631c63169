package doctor

import (
	"fmt"
	"os/exec"
	"strings"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/jdk"
	"headroom/services/labkit/harness/localpg"
)

func checkK6() Finding {
	path, version, err := load.FindK6()
	if err != nil {
		detail, advice, _ := strings.Cut(err.Error(), "\n")
		return Finding{Status: Problem, Detail: detail, Advice: advice}
	}
	return Finding{Status: OK, Detail: version + " at " + path}
}

func checkPostgres() Finding {
	install, err := localpg.Find()
	if err != nil {
		return Finding{Status: Problem, Detail: err.Error(), Advice: stack.PostgresAdvice()}
	}
	return Finding{Status: OK, Detail: install.Version + " in " + install.Dir}
}

func checkNginx() Finding {
	path, err := load.FindNginx()
	if err != nil {
		return Finding{Status: Warning, Detail: "not installed, so no lab can send its load through it", Advice: load.NginxAdvice}
	}
	return Finding{Status: OK, Detail: "at " + path}
}

func checkGo() Finding {
	path, err := exec.LookPath("go")
	if err != nil {
		return Finding{Status: Warning, Detail: "not on PATH, so exercises cannot be checked here", Advice: "Install Go 1.26, or with Docker use: docker compose run --rm workshop"}
	}
	return Finding{Status: OK, Detail: "at " + path}
}

func checkJDK() Finding {
	java, err := jdk.Find()
	if err != nil {
		return Finding{Status: Problem, Detail: err.Error(), Advice: stack.JDKAdvice()}
	}
	return Finding{Status: OK, Detail: fmt.Sprintf("%d in %s", java.Major, java.Home)}
}

func checkMaven() Finding {
	path, err := jdk.FindMaven()
	if err != nil {
		return Finding{Status: Problem, Detail: err.Error(), Advice: stack.MavenAdvice()}
	}
	return Finding{Status: OK, Detail: "at " + path}
}

func checkPrograms() Finding {
	dir, err := stack.Programs()
	if err != nil {
		return Finding{Status: Problem, Detail: err.Error(), Advice: "Build them with: make build"}
	}
	return Finding{Status: OK, Detail: "all in " + dir}
}
