package localpg

import (
	"os"
	"syscall"
)

// privateFolderAccounts returns ways for root to run PostgreSQL under a folder
// that only root may enter, which the plain account cannot.
func privateFolderAccounts(plain account) []account {
	var accounts []account

	// An inherited descriptor leads straight to the data, past the folders above
	// it. It is of no use for the programs, which resolve their own path.
	if dir, err := os.Open(plain.dir); err == nil {
		direct := plain
		direct.dir, direct.files = "/proc/self/fd/3", []*os.File{dir}
		accounts = append(accounts, direct)
	}

	// In a user namespace the server sees itself as the plain user, and has no
	// capabilities, while the file system sees root. Docker forbids these by default.
	return append(accounts, account{
		dir:   plain.dir,
		owner: &syscall.Credential{Gid: uint32(os.Getegid())},
		process: syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: int(plain.owner.Uid), HostID: 0, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: int(plain.owner.Gid), HostID: os.Getegid(), Size: 1}},
		},
	})
}
