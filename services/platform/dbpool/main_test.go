package dbpool

import (
	"testing"

	"go.uber.org/goleak"

	"headroom/services/labkit/harness/localpg/pgtest"
)

type withPostgres struct{ *testing.M }

func (m withPostgres) Run() int { return pgtest.MainForTestDB(m.M) }

func TestMain(m *testing.M) { goleak.VerifyTestMain(withPostgres{m}) }
