package toolcall

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// answer is the HTTP response to one message. The SDK writes to it, so that it can be mended before it is sent.
type answer struct {
	status int
	header http.Header
	body   bytes.Buffer
	// ofHeaders is set if the request's headers were refused, as they would be with any message.
	ofHeaders bool
}

func (a *answer) Header() http.Header         { return a.header }
func (a *answer) WriteHeader(status int)      { a.status = cmp.Or(a.status, status) }
func (a *answer) Write(b []byte) (int, error) { a.WriteHeader(http.StatusOK); return a.body.Write(b) }
func (a *answer) Flush()                      {}

func (a *answer) is(mediaType string) bool {
	return strings.HasPrefix(a.header.Get("Content-Type"), mediaType)
}

func (a *answer) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), a.header)
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body.Bytes()) // fails only if the client has left
}

// failure is a JSON-RPC error. The SDK's own type leaves out an unknown id, which must be null.
type failure struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Error   *jsonrpc.Error  `json:"error"`
}

// refusal returns a 400 with a JSON-RPC error.
func refusal(id json.RawMessage, code int64, format string, args ...any) *answer {
	a := &answer{status: http.StatusBadRequest, header: http.Header{"Content-Type": {"application/json"}}}
	message := fmt.Sprintf("%.200s", fmt.Sprintf(format, args...))
	_ = json.NewEncoder(&a.body).Encode(failure{"2.0", id, &jsonrpc.Error{Code: code, Message: message}}) // id is valid JSON
	return a
}

// The SDK tells these cases apart only in words.
const (
	unknownMethod  = "JSON RPC not handled"
	missingParams  = `missing required "params"`
	invalidRequest = "invalid request"
	malformed      = "malformed payload"
)

// mended returns the SDK's answer with any error as a JSON-RPC error of the right code, under the same status.
func (a *answer) mended(id json.RawMessage) *answer {
	var mended *answer
	if a.is("text/plain") {
		mended = fromWords(id, a.status, strings.TrimSpace(a.body.String()))
	} else if e := a.rpcError(); e != nil && (e.Code == 0 || strings.HasSuffix(e.Message, missingParams)) {
		mended = refusal(id, jsonrpc.CodeInvalidParams, "%s", e.Message) // initialize gives bad params no code
	} else {
		return a
	}
	mended.status = a.status
	return mended
}

func (a *answer) rpcError() *jsonrpc.Error {
	var f failure
	if bytes.Contains(a.body.Bytes(), []byte(`"error":`)) { // spares a result the decoding
		_ = json.Unmarshal(a.body.Bytes(), &f)
	}
	return f.Error
}

func fromWords(id json.RawMessage, status int, words string) *answer {
	switch {
	case status >= http.StatusInternalServerError:
		return refusal(id, jsonrpc.CodeInternalError, "%s", words)
	case strings.HasPrefix(words, unknownMethod):
		return refusal(id, jsonrpc.CodeMethodNotFound, "method not found%s", strings.TrimPrefix(words, unknownMethod))
	case strings.HasSuffix(words, missingParams):
		return refusal(id, jsonrpc.CodeInvalidParams, "%s", missingParams)
	}
	a := refusal(id, jsonrpc.CodeInvalidRequest, "%s", words)
	a.ofHeaders = !strings.HasPrefix(words, invalidRequest) && !strings.HasPrefix(words, malformed)
	return a
}
