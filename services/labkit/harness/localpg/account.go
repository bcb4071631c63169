package localpg

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// An account is a way to run PostgreSQL, which refuses to run as root.
type account struct {
	// dir is the path by which the server reaches the cluster's folder.
	dir     string
	files   []*os.File
	process syscall.SysProcAttr
	// owner is who must own the data, as the file system sees it.
	owner *syscall.Credential
}

func (a account) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.ExtraFiles, cmd.SysProcAttr = "/", a.files, &a.process
	// The user's PG* variables are meant for other servers. On macOS the server
	// does not start without a locale.
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// chooseAccount returns the least privileged account that can reach both the
// programs and the data. Opening up the folders above them is not ours to do.
func (c *Cluster) chooseAccount() (account, error) {
	if os.Geteuid() != 0 {
		return account{dir: c.dir}, nil
	}
	who, err := c.unprivilegedUser()
	if err != nil {
		return account{}, err
	}
	plain := account{dir: c.dir, process: syscall.SysProcAttr{Credential: who}, owner: who}
	for _, candidate := range append([]account{plain}, privateFolderAccounts(plain)...) {
		// --describe-config makes the server locate its own files, as a start does.
		probe := candidate.command("/bin/sh", "-c", `cd "$1" && "$2" --describe-config`, "sh", candidate.dir, c.program("postgres"))
		if probe.Run() == nil {
			return candidate, nil
		}
	}
	return account{}, fmt.Errorf("PostgreSQL does not run as root, and no other user can reach both %s and %s: "+
		"run as an ordinary user, or move them out of root's private folders", c.Dir, c.dir)
}

// unprivilegedUser prefers the data's owner, so that one run under sudo does not
// take a person's data away from them.
func (c *Cluster) unprivilegedUser() (*syscall.Credential, error) {
	if owner, err := ownerOf(c.dataDir()); err == nil && owner.Uid != 0 {
		return owner, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL does not run as root, and needs another user: %w", err)
	}
	// macOS gives these as -2.
	uid, err := strconv.ParseInt(nobody.Uid, 10, 64)
	if err != nil {
		return nil, err
	}
	gid, err := strconv.ParseInt(nobody.Gid, 10, 64)
	if err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
}

// own hands path, and all below it, to the account.
func (a account) own(path string) error {
	if a.owner == nil {
		return nil
	}
	if current, err := ownerOf(path); err != nil || current.Uid == a.owner.Uid {
		return err
	}
	return filepath.WalkDir(path, func(entry string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(entry, int(a.owner.Uid), int(a.owner.Gid))
	})
}

func ownerOf(path string) (*syscall.Credential, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return nil, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
}
