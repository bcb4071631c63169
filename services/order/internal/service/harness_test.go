package service

import (
	"os"
	"testing"

	"headroom/services/labkit/harness/localpg/pgtest"
)

// TestMain starts a PostgreSQL if TEST_DATABASE_URL names none. With that variable set, the tests need
// nothing of this file, so a copy leaves it behind.
func TestMain(m *testing.M) { os.Exit(pgtest.MainForTestDB(m)) }
