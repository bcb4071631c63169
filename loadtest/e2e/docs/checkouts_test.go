package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// People paste examples, and a checkout with no key cannot be repeated safely.
func TestEveryExampleOfACheckoutSendsAKey(t *testing.T) {
	texts := pages(t)
	for _, pattern := range []string{"loadtest/internal/cli/*.go", "loadtest/scripts/*.sh"} {
		files, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			texts[file] = string(text)
		}
	}
	checkout, examples := regexp.MustCompile(`(curl|fetch) .*/api/orders["' ].*`), 0
	for name, text := range texts {
		for _, command := range checkout.FindAllString(strings.ReplaceAll(text, "\\\n", ""), -1) {
			examples++
			assert.Contains(t, command, "Idempotency-Key: ", name)
		}
	}
	assert.GreaterOrEqual(t, examples, 3)
}
