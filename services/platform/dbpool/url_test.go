package dbpool

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAURLThatIsMisreadIsRefusedWithoutAnyPartOfItsPassword(t *testing.T) {
	for _, url := range []string{
		"postgres://u:xxx@yyy%zzz@127.0.0.1/shop",
		"postgres://u:xxx@yyy@127.0.0.1/shop",
		"postgres://u:xxx%yyy@127.0.0.1/shop",
		"postgres://u:xxx/yyy@127.0.0.1/shop",
		"postgres://u:123/yyy@127.0.0.1/shop",
		"postgres://u:xxx@yyy/zzz@127.0.0.1/shop",
		"postgres://u:xxx@yyy:zzz@127.0.0.1/shop",
		"postgres://u:xxx@yyy?zzz@127.0.0.1/shop",
		"postgres://u:xxx@yyy?zzz=xxx@127.0.0.1/shop",
		"postgres://127.0.0.1/shop?password=xxx&yyy",
		"postgres://127.0.0.1/shop?password=xxx%yyy",
		"postgres://u:xxx@127.0.0.1/shop?pool_max_conns=many",
		"jdbc:postgresql://u:xxx@127.0.0.1/shop?sslmode=disable",
		`"postgres://u:xxx@127.0.0.1/shop"`,
		"host=127.0.0.1 password=xxx yyy",
		"host=127.0.0.1 password='xxx yyy",
		`host=127.0.0.1 password = 'xxx\' yyy' port=none`,
		"host=127.0.0.1 dbname=postgres://u:xxx@127.0.0.1/shop",
	} {
		err := checkURL(url)
		require.ErrorContains(t, err, "percent-encoded", url)
		assert.NotRegexp(t, "xxx|yyy|zzz", err.Error(), url)
	}
	assert.ErrorContains(t, checkURL("postgres://127.0.0.1:none/shop"), "invalid port")
}

func TestAnyPasswordCanBeWritten(t *testing.T) {
	for _, url := range []string{
		"postgres://u:top%40se%25cret@127.0.0.1/shop",
		"postgres://127.0.0.1/shop?user=me@corp&password=top@se%25cret",
		"host=127.0.0.1 user=me@corp password=top@se%cret options='-c search_path=shop'",
	} {
		config, err := parseURL(url)
		require.NoError(t, err, url)
		assert.Equal(t, "top@se%cret", config.ConnConfig.Password)
	}
}
