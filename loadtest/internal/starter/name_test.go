package starter

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/version"
	"headroom/services"
)

func TestANameChangesTheProgramAndItsVariablesAndNothingOfTheShop(t *testing.T) {
	plain, err := render(Options{"example.com/shop", DefaultName})
	require.NoError(t, err)
	named, err := render(Options{"example.com/shop", "chat-api"})
	require.NoError(t, err)
	require.Len(t, named, len(plain))
	back := strings.NewReplacer("chat-api", "order", "CHAT_API_", "ORDER_", "chat_api_", "order_")
	for name, file := range named {
		text := string(file.Data)
		require.Contains(t, plain, back.Replace(name))
		assert.Equal(t, back.Replace(string(plain[back.Replace(name)].Data)), back.Replace(text), name)
		assert.NotRegexp(t, `(?i){{(name|module|version)}}`, text, name)
		if !strings.HasPrefix(name, "internal/platform/") && !strings.HasSuffix(name, "_test.go") {
			assert.NotRegexp(t, `\bORDER_|cmd/order|\./order\b|job="order"`, text, name)
		}
	}
	main := string(named["cmd/chat-api/main.go"].Data)
	assert.Contains(t, main, `const name = "chat-api"`)
	assert.NotContains(t, main, `"order"`)
	for _, name := range []string{"internal/summary/summary.go", "internal/store/migrations/00001_orders.sql"} {
		assert.Equal(t, plain[name].Data, named[name].Data, name)
	}
	assert.Contains(t, string(named[".gitignore"].Data), "/chat-api\n")
	assert.Contains(t, string(named["README.md"].Data), "in Headroom "+version.String())
}

func TestABadNameIsRefusedAndNothingIsWritten(t *testing.T) {
	parent := t.TempDir()
	for _, name := range []string{
		"", "Chat", "chat api", "chat_api", "chat.api", "../chat", "chat/api", "-chat", "chat-", "chat--api", "1chat", "chät", "chat\n", `ch"at`,
		strings.Repeat("a", maxName+1), "internal", "cmd", "deploy", "vendor", "testdata", "v2", "nul", "test", "otel",
	} {
		assert.ErrorContains(t, Write(filepath.Join(parent, "new"), Options{"shop", name}), "cannot be the program's name", name)
	}
	assertHolds(t, parent)
	for _, name := range []string{"a", "chat-api-2", "user", strings.Repeat("a", maxName)} {
		assert.NoError(t, checkName(name))
	}
}

func TestTheCopyHasEveryTestOfThePlatform(t *testing.T) {
	files, err := render(Options{"example.com/shop", DefaultName})
	require.NoError(t, err)
	tests, err := fs.Glob(services.Tree, "platform/*/*_test.go")
	require.NoError(t, err)
	require.NotEmpty(t, tests)
	for _, name := range tests {
		_, copied := files["internal/"+name]
		assert.Equal(t, path.Base(name) != "harness_test.go", copied, name)
	}
}
