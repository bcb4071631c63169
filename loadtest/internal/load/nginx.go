package load

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/labkit/harness/toolpath"
)

// The time-outs are nginx's 60 s, scaled down as the labs' other times are.
const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
error_log stderr crit;
events { worker_connections 4096; }
http {
	access_log off;
	client_body_temp_path body;
	proxy_temp_path proxy;
	fastcgi_temp_path fastcgi;
	uwsgi_temp_path uwsgi;
	scgi_temp_path scgi;
	server {
		listen %s;
		location / {
			proxy_pass http://%s;
			proxy_connect_timeout 1s;
			proxy_read_timeout 1s;
		}
	}
}
`

// NginxAdvice says how to get nginx.
const NginxAdvice = "Install it with `brew install nginx` or `sudo apt-get install nginx-light`.\n" +
	"Or, with micromamba, mamba, conda or pixi on PATH, `make tools` installs it into .tools/."

// FindNginx returns the installed nginx. Its error says how to get one.
func FindNginx() (string, error) {
	if found := toolpath.Find("nginx", "/usr/sbin", "/opt/homebrew/bin"); len(found) > 0 {
		return found[0], nil
	}
	return "", fmt.Errorf("nginx is not installed\n%s", NginxAdvice)
}

// startNginx returns the URL of a proxy to the service at upstream, once it is listening.
func startNginx(ctx context.Context, group *procgroup.Group, upstream string) (url string, stop func(), err error) {
	program, err := FindNginx()
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp(group.TempDir(), "nginx-")
	if err != nil {
		return "", nil, err
	}
	port, err := freeport.Reserve(1)
	if err != nil {
		return "", nil, err
	}
	defer port.Release() // by then nginx has it
	addr, file := freeport.Addr(port.Ports[0]), filepath.Join(dir, "nginx.conf")
	text := fmt.Appendf(nil, nginxConfig, addr, strings.TrimPrefix(upstream, "http://"))
	if os.Geteuid() == 0 {
		// As root it looks up its workers' account, though it starts none. Only this one is on every system.
		text = append(text, "user daemon daemon;\n"...)
	}
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return "", nil, err
	}
	child, err := group.Spawn("nginx", exec.Command(program, "-p", dir, "-c", file, "-e", "stderr"), nil)
	if err != nil {
		return "", nil, err
	}
	if err := stack.AwaitListening(ctx, child, addr); err != nil {
		child.Kill()
		return "", nil, err
	}
	return "http://" + addr, child.Kill, nil
}
