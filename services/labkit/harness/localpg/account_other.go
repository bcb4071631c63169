//go:build !linux

package localpg

// Only Linux has ways to run as another user under root's private folders.
func privateFolderAccounts(account) []account { return nil }
