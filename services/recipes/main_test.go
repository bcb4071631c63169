package recipes_test

import (
	"os"
	"testing"

	"headroom/services/labkit/harness/localpg/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
