package recipes_test

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
)

// Where Debian's packages put them. install-tools.sh looks for the same files.
const debianJars = "/usr/share/java/HikariCP.jar:/usr/share/java/postgresql.jar:/usr/share/java/slf4j-api.jar"

// These JVMs end before the optimising compiler would repay its work.
const quickStart = "-XX:TieredStopAtLevel=1"

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestEveryJavaRecipeCompilesAndPassesItsCheck(t *testing.T) {
	jars := cmp.Or(os.Getenv("RECIPES_CLASSPATH"), debianJars)
	for _, jar := range filepath.SplitList(jars) {
		require.FileExists(t, jar, "`make test` installs the jars on Debian. Elsewhere, set RECIPES_CLASSPATH "+
			"to the absolute paths of the jars of HikariCP, PostgreSQL's JDBC driver and slf4j-api, with colons between")
	}
	sources, err := filepath.Glob("*/*.java")
	require.NoError(t, err)
	configurations, err := filepath.Glob("config/*/*.java")
	require.NoError(t, err)
	sources = append(sources, configurations...)
	classes := t.TempDir()
	flags := []string{"-J" + quickStart, "--release", "21", "-Xlint:all", "-Werror", "-cp", jars, "-d", classes}
	out, err := jdk(t, "javac", append(flags, sources...)...).CombinedOutput()
	require.NoError(t, err, "this needs a JDK of 21 or newer, which `make test` installs\n%s", out)

	for _, file := range sources {
		if strings.HasSuffix(file, "Check.java") {
			continue
		}
		t.Run(filepath.Dir(file), func(t *testing.T) {
			checkFile := strings.TrimSuffix(file, ".java") + "Check.java"
			class := strings.TrimPrefix(strings.TrimSuffix(checkFile, ".java"), "config/")
			check := jdk(t, "java", quickStart, "-cp", classes+":"+jars, class)
			if strings.Contains(read(t, checkFile), "HikariDataSource") {
				check.Env = append(os.Environ(), "JDBC_URL="+jdbcURL(t))
			}
			out, err := check.CombinedOutput()
			t.Logf("%s", out)
			require.NoError(t, err)
		})
	}
}

// jdk prefers the JDK that `make test` installs to the one on PATH, which may be older.
func jdk(t *testing.T, program string, args ...string) *exec.Cmd {
	if installed, err := exec.LookPath("../../.tools/openjdk/bin/" + program); err == nil {
		program = installed
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, program, args...)
}

func jdbcURL(t *testing.T) string {
	u, err := url.Parse(pgtest.URL(t))
	require.NoError(t, err)
	password, _ := u.User.Password()
	query := url.Values{"user": {u.User.Username()}, "password": {password}, "sslmode": {"disable"}}
	return "jdbc:postgresql://" + u.Host + u.Path + "?" + query.Encode()
}
