package console

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net"
	"net/http"
	"sync"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/platform/httpserver"
)

//go:embed page/*.html page/*.css page/*.js
var files embed.FS

// index is the page. Each panel's markup is a template in a file of its own.
var index = template.Must(template.ParseFS(files, "page/*.html")).Lookup("index.html")

// A console is the state behind the page.
type console struct {
	Options
	Stack *stack.Stack
	// group is for k6 and for lab runs.
	group *procgroup.Group
	// background is what the dashboards show while there is no activity.
	background *live.LoadMetrics
	// life ends whatever the console has started.
	life    context.Context
	end     context.CancelFunc
	lock    *stack.Lock
	labs    []*spec.Lab
	watcher *watcher
	keeper  *keeper
	// instance differs each time that a console starts.
	instance string

	// changing is held while something starts or stops, which takes a moment. mu guards the rest.
	changing sync.Mutex
	mu       sync.Mutex
	load     *ownLoad
	// stopped is the last load, if it ended by itself and nothing has happened since.
	stopped stoppedLoad
	resets  int
	labRuns
}

// open writes the console's address in the data folder, for Dial. close must follow.
func (c *console) open(ctx context.Context, addr net.Addr) (err error) {
	if c.labs, err = labfile.BuiltIn(); err != nil {
		return err
	}
	own := *addr.(*net.TCPAddr)
	if own.IP.IsUnspecified() {
		own.IP = net.IPv4(127, 0, 0, 1)
	}
	client := Client{URL: "http://" + own.String(), Token: c.Token}
	// A stack that is stopped as it becomes ready has not failed.
	if c.lock, err = lockFile(c.Dir).Acquire(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("post the console's address: %w", err)
	}
	if err := c.lock.Write(client); err != nil {
		return errors.Join(err, c.lock.Close())
	}
	c.life, c.end = context.WithCancel(ctx)
	c.instance = rand.Text()
	c.keeper = newKeeper(c.Stack)
	c.watcher = &watcher{keeper: c.keeper, database: &databaseProbe{url: c.Stack.Database}, own: client.URL}
	return nil
}

// close ends any load or lab run of the console's.
func (c *console) close() error {
	c.end()
	c.changing.Lock()
	defer c.changing.Unlock()
	c.stopLoad()
	c.stopRun()
	return c.lock.Close()
}

func (c *console) pageRoutes() http.Handler {
	mux := http.NewServeMux()
	page, _ := fs.Sub(files, "page") // the name is valid
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		_ = index.Execute(w, nil) // fails only if the client has left
	})
	c.controlRoutes(mux)
	c.labRoutes(mux)
	c.mysteryRoutes(mux)
	return mux
}

// An api is a set of JSON routes, by their patterns.
type api map[string]func(http.ResponseWriter, *http.Request) (any, error)

func (a api) addTo(mux *http.ServeMux) {
	for pattern, handler := range a {
		mux.Handle(pattern, httpserver.JSON(http.StatusOK, handler))
	}
}

// empty is the answer to a request that has nothing else to say.
var empty = struct{}{}
