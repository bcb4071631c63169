// Package localpg runs a private PostgreSQL server from the installed programs.
// It listens on loopback TCP only, behind a random password, and touches no other
// server or data on the machine. It is for labs and tests, not for production.
package localpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"headroom/services/labkit/harness/procgroup"
)

const superuser = "headroom"

// The names within a cluster's folder.
const dataName, draftName, passwordName = "data", "data.new", "password"

// Options say where a cluster lives and what its data is worth.
type Options struct {
	// Dir holds the data and the password. It is created if need be.
	Dir string
	// Scratch turns fsync off. The data then survives a crash of the server,
	// but not one of the machine.
	Scratch bool
}

// A Cluster is a data folder, which one server at a time can run on.
type Cluster struct {
	Installation
	group    *procgroup.Group
	dir      string
	scratch  bool
	account  account
	password string
}

// Init opens the cluster in opts.Dir, creating it if there is none. All its
// processes run in group. It calls ClearEnvironment, since its caller will connect.
func Init(ctx context.Context, group *procgroup.Group, opts Options) (*Cluster, error) {
	ClearEnvironment()
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o711); err != nil {
		return nil, err
	}
	c := &Cluster{group: group, dir: dir, scratch: opts.Scratch}
	version, err := os.ReadFile(filepath.Join(c.dataDir(), "PG_VERSION"))
	switch {
	case err == nil:
		err = c.open(strings.TrimSpace(string(version)))
	case errors.Is(err, fs.ErrNotExist):
		err = c.create(ctx)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Cluster) dataDir() string      { return filepath.Join(c.dir, dataName) }
func (c *Cluster) passwordFile() string { return filepath.Join(c.dir, passwordName) }

func (c *Cluster) open(version string) (err error) {
	if c.Installation, err = findFor(c.dir, version); err != nil {
		return err
	}
	password, err := os.ReadFile(c.passwordFile())
	if err != nil {
		return fmt.Errorf("read PostgreSQL's password: %w", err)
	}
	c.password = strings.TrimSpace(string(password))
	if c.account, err = c.chooseAccount(); err != nil {
		return err
	}
	return c.account.own(c.dataDir())
}

func (c *Cluster) create(ctx context.Context) (err error) {
	if c.Installation, err = Find(); err != nil {
		return err
	}
	if c.account, err = c.chooseAccount(); err != nil {
		return err
	}
	// The data gets its name only when whole, so an interrupted first start
	// leaves nothing that the next would take for a cluster.
	draft := filepath.Join(c.dir, draftName)
	if err := errors.Join(os.RemoveAll(draft), os.RemoveAll(c.passwordFile())); err != nil {
		return err
	}
	c.password = rand.Text()
	if err := errors.Join(os.Mkdir(draft, 0o700), os.WriteFile(c.passwordFile(), []byte(c.password+"\n"), 0o600)); err != nil {
		return err
	}
	if err := errors.Join(c.account.own(draft), c.account.own(c.passwordFile())); err != nil {
		return err
	}

	args := []string{
		"--pgdata", filepath.Join(c.account.dir, draftName),
		"--username", superuser, "--pwfile", filepath.Join(c.account.dir, passwordName),
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-instructions",
	}
	if c.scratch {
		args = append(args, "--no-sync")
	}
	initdb, err := c.group.Spawn("initdb", c.account.command(c.program("initdb"), args...), nil)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		_ = initdb.Stop(os.Interrupt, stopPatience)
		return context.Cause(ctx)
	case <-initdb.Done():
	}
	if err := initdb.Wait(); err != nil {
		return err
	}
	return os.Rename(draft, c.dataDir())
}
