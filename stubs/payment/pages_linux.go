package payment

import (
	"syscall"

	bolt "go.etcd.io/bbolt"
)

// releasePages takes the pages of the mapped file out of the process's resident memory, where they
// would stay once read. The map is read-only, so nothing is lost, and it cannot move during tx.
func releasePages(tx *bolt.Tx) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), syscall.MADV_DONTNEED) // only advice
}
