package toolcall

import (
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// The body's size alone is no bound on the work: 16 KiB holds 330 requests, 8,000 levels or 5,000 objects.
// The SDK decodes a message several times, with stack for each level and a map for each object.
const (
	maxBatch  = 20
	maxDepth  = 32
	maxValues = 1000
)

// firstWithoutBatches is the version of MCP that dropped them. Versions are dates, and sort as text.
const firstWithoutBatches = "2025-06-18"

// split returns the messages of a body, or the answer that refuses all of it.
func split(body []byte, version string) (messages []json.RawMessage, isBatch bool, refused *answer) {
	var value json.RawMessage
	if err := json.Unmarshal(body, &value); err != nil {
		return nil, false, refusal(nil, jsonrpc.CodeParseError, "the body must be one JSON value: %v", err)
	}
	depth, values := measure(value)
	if depth > maxDepth {
		return nil, false, refusal(nil, jsonrpc.CodeInvalidRequest, "the JSON is nested too deeply: the limit is %d levels", maxDepth)
	}
	messages, isBatch = []json.RawMessage{value}, value[0] == '['
	if isBatch {
		messages = nil
		_ = json.Unmarshal(value, &messages) // it is a valid array
	}
	switch {
	case len(messages) == 0 || len(messages) > maxBatch:
		refused = refusal(nil, jsonrpc.CodeInvalidRequest, "a batch must have 1 to %d messages, not %d", maxBatch, len(messages))
	case values > maxValues:
		refused = refusal(nil, jsonrpc.CodeInvalidRequest, "the JSON has too many values: the limit is %d", maxValues)
	case isBatch && version >= firstWithoutBatches:
		refused = refusal(nil, jsonrpc.CodeInvalidRequest, "MCP has no batches from version %s on", firstWithoutBatches)
	}
	return messages, isBatch, refused
}

// measure returns how deeply valid JSON is nested, and how many values its arrays and objects hold. An empty one counts as holding one.
func measure(value []byte) (depth, values int) {
	level, inString := 0, false
	for i := 0; i < len(value); i++ {
		switch b := value[i]; {
		case b == '\\':
			i++
		case b == '"':
			inString = !inString
		case inString:
		case b == '[' || b == '{':
			level++
			depth, values = max(depth, level), values+1
		case b == ',':
			values++
		case b == ']' || b == '}':
			level--
		}
	}
	return depth, values
}

// inspect returns a message's id, which is nil for a notification, and refuses one that is not JSON-RPC.
func inspect(message json.RawMessage) (id json.RawMessage, refused *answer) {
	var fields map[string]json.RawMessage // a struct would match names in any case
	if json.Unmarshal(message, &fields) != nil || fields == nil {
		return nil, refusal(nil, jsonrpc.CodeInvalidRequest, "a message must be a JSON object")
	}
	id, params := fields["id"], fields["params"]
	isResponse := fields["method"] == nil && (fields["result"] != nil || fields["error"] != nil)
	switch {
	case id != nil && !isID(id):
		return nil, refusal(nil, jsonrpc.CodeInvalidRequest, "id must be a string or a whole number of 64 bits")
	case text(fields["jsonrpc"]) != "2.0":
		return id, refusal(id, jsonrpc.CodeInvalidRequest, `jsonrpc must be "2.0"`)
	case text(fields["method"]) == "" && !isResponse:
		return id, refusal(id, jsonrpc.CodeInvalidRequest, "method must be the name of a method")
	case params != nil && params[0] != '{' && params[0] != '[' && string(params) != "null":
		return id, refusal(id, jsonrpc.CodeInvalidRequest, "params must be an object")
	}
	return id, nil
}

// isID is false for a number that the SDK would round, and so answer under another id.
func isID(value json.RawMessage) bool {
	if _, err := strconv.ParseInt(string(value), 10, 64); err == nil || value[0] == '"' {
		return true
	}
	const exact = 1 << 53
	n, err := strconv.ParseFloat(string(value), 64)
	return err == nil && -exact < n && n < exact && n == float64(int64(n))
}

// text returns a JSON string, and "" for any other value.
func text(value json.RawMessage) (s string) {
	_ = json.Unmarshal(value, &s)
	return s
}

func versionOf(r *http.Request) string { return r.Header.Get("Mcp-Protocol-Version") }
