package spring

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"slices"

	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/jdk"
	"headroom/services/labkit/harness/procgroup"
)

// Options say what a program is connected to.
type Options struct {
	Port int
	// Database is a postgres:// URL, and Payment the URL of the provider.
	Database, Payment string
	// Properties are more of Spring's, each as name=value. JVM has more of Java's flags.
	Properties, JVM []string
	// Relay, for Open, puts a port before the database that a drill can take over.
	Relay bool
	// Log gets the program's output, and may be nil.
	Log io.Writer
}

// Start returns once the program accepts connections. It inherits no variable, so that a SPRING_DATASOURCE_URL
// in somebody's shell cannot lead it to their own database.
func (p *Program) Start(ctx context.Context, group *procgroup.Group, o Options) (*procgroup.Child, error) {
	database, err := url.Parse(o.Database)
	if err != nil {
		return nil, err
	}
	args := slices.Concat(jdk.QuickStart, []string{"-Xmx256m"}, o.JVM, []string{"-jar", p.jar})
	for _, property := range o.Properties {
		args = append(args, "--"+property)
	}
	password, _ := database.User.Password()
	cmd := exec.Command(p.JDK.Program("java"), args...)
	cmd.Dir, cmd.Env = group.TempDir(), []string{
		"SERVER_ADDRESS=127.0.0.1", fmt.Sprint("SERVER_PORT=", o.Port), "PAYMENT_URL=" + o.Payment,
		"SPRING_DATASOURCE_URL=jdbc:postgresql://" + database.Host + database.EscapedPath(),
		"SPRING_DATASOURCE_USERNAME=" + database.User.Username(), "SPRING_DATASOURCE_PASSWORD=" + password,
		"SERVER_TOMCAT_BASEDIR=" + fmt.Sprint("tomcat-", o.Port), "SPRING_OUTPUT_ANSI_ENABLED=never",
	}
	child, err := group.Spawn("the Spring shop", cmd, o.Log)
	if err != nil {
		return nil, err
	}
	if err := stack.AwaitListening(ctx, child, freeport.Addr(o.Port)); err != nil {
		child.Kill()
		return nil, err
	}
	return child, nil
}
