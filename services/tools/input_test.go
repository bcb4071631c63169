package tools

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// MCP puts a tool's refusal inside a 200, so the counterpart of a 500 is the outcome "failed".
func TestBadArgumentsAreRefusedAndAreNoFailureOfOurs(t *testing.T) {
	r := start(t)
	for _, c := range []struct{ tool, arguments, cause string }{
		{"database_lookup", `{"id":9223372036854775807}`, "9223372036854"},
		{"database_lookup", `{"id":9223372036854775808}`, "int64"},
		{"database_lookup", `{"id":1e400}`, "1e400"},
		{"database_lookup", `{"id":1.5}`, "integer"},
		{"database_lookup", `{"id":` + strings.Repeat("[", 20) + strings.Repeat("]", 20) + `}`, "integer"},
		{"database_lookup", `null`, "id"},
		{"crm_lookup", `{"id":-1}`, "no customer -1"},
		{"file_scan", `{"text":"x","path":"logs\u0000"}`, "cannot be read"},
		{"file_scan", `{"text":"x","path":"logs/order.log/x"}`, "cannot be read"},
		{"file_scan", `{"text":"x","path":"` + strings.Repeat("x", 10_000) + `"}`, "cannot be read"},
		{"file_scan", `{"text":"x","path":"` + strings.Repeat("x/", 5000) + `"}`, "cannot be read"},
	} {
		status, body := r.post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+c.tool+`","arguments":`+c.arguments+`}}`, nil)
		require.Equal(t, http.StatusOK, status, body)
		var answer struct{ Result mcp.CallToolResult }
		require.NoError(t, json.Unmarshal([]byte(body), &answer))
		require.True(t, answer.Result.IsError, "%.80s: %.200s", c.arguments, body)
		assert.Contains(t, answer.Result.Content[0].(*mcp.TextContent).Text, c.cause)
		assert.NotEqual(t, "failed", answer.Result.Meta["headroom/outcome"], "%.80s", c.arguments)
	}
}
