//go:build !linux

package payment

import bolt "go.etcd.io/bbolt"

// releasePages leaves it to the system to take back the pages of the mapped file.
func releasePages(*bolt.Tx) {}
