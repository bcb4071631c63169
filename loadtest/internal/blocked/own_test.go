package blocked

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheOwnLineIsInNeitherTheStandardLibraryNorADependency(t *testing.T) {
	for build, dirs := range map[string]struct{ goroot, dependency, own string }{
		"plain":     {"/usr/local/go/src/", "/go/pkg/mod/go.uber.org/zap@v1.27.0/", "/src/"},
		"trimpath":  {"", "go.uber.org/zap@v1.27.0/", "shop/"},
		"vendored":  {"C:/Go/src/", "C:/shop/vendor/go.uber.org/zap/", "C:/shop/"},
		"toolchain": {"/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.26.0/src/", "/go/pkg/mod/go.uber.org/zap@v1.27.0/", "/go/src/shop/"},
	} {
		own := Frame{"shop/internal/store.Save", dirs.own + "internal/store/save.go", 7}
		stack := []Frame{
			{"sync.(*Mutex).Lock", dirs.goroot + "sync/mutex.go", 1},
			{"shop/internal/store.Save.OnceFunc.func1", dirs.goroot + "sync/oncefunc.go", 2},
			{"go.uber.org/zap.(*Logger).Info", dirs.dependency + "logger.go", 3},
			own,
			{"net/http.(*conn).serve", dirs.goroot + "net/http/server.go", 4},
		}
		assert.Equal(t, &own, ownLine(stack), build)
		assert.Nil(t, ownLine(stack[:3]), build)
		assert.Equal(t, stack[2:3], telling(stack[:3]), build)
	}
}

func TestATracesNamesCannotControlTheTerminal(t *testing.T) {
	line := Frame{"main.\x1b[2J", "/a/b\r.go", 1}
	r := Report{Groups: []Group{{Kind: Mutex, Stack: []Frame{line}, Own: &line, Holders: []Holder{{Unlock: []Frame{line}}}}}}
	assert.NotRegexp(t, "[\x1b\r]", r.Text(1))
	assert.Contains(t, r.Text(1), "cannot tell what the holder did")
}

func TestTimeWithNoKnownHolderIsStated(t *testing.T) {
	line := Frame{"example.com/lru/v2.Get", "/a/b.go", 1}
	g := Group{Kind: Mutex, Total: 3 * time.Second, Stack: []Frame{line}, Holders: []Holder{{Waited: time.Second, Unlock: []Frame{line}}}}
	assert.Regexp(t, `(?s)b.go:1  lru/v2.Get\n.*cannot tell who held it for 2s`, Report{Groups: []Group{g}}.Text(1))
}
