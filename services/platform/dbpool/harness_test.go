package dbpool

import (
	"testing"

	"go.uber.org/goleak"

	"headroom/services/labkit/harness/localpg/pgtest"
)

type withPostgres struct{ *testing.M }

func (m withPostgres) Run() int { return pgtest.MainForTestDB(m.M) }

// TestMain starts a PostgreSQL if TEST_DATABASE_URL names none. With that variable set, the tests need
// nothing of this file, so a copy leaves it behind.
func TestMain(m *testing.M) { goleak.VerifyTestMain(withPostgres{m}) }
