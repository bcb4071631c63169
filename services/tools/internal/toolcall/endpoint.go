package toolcall

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

// endpoint stands before the SDK's transport, and gives it one well-formed message at a time.
type endpoint struct {
	hosts     Hosts
	origins   *http.CrossOriginProtection
	transport http.Handler
}

// Handler serves Streamable HTTP without sessions, so that any replica can answer any call and an
// idle client holds nothing.
func (s *Server) Handler(hosts Hosts) gin.HandlerFunc {
	// The SDK's own check of Host depends on the address that we listen on, and has no list.
	transport := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true})
	return httpserver.Handle(endpoint{hosts, http.NewCrossOriginProtection(), transport}.serve)
}

func (e endpoint) serve(c *gin.Context) error {
	w, r := c.Writer, c.Request
	if !e.hosts.allow(r.Host) {
		return problem.New(http.StatusForbidden, "the host %.80q is not in the setting tools.allowed_hosts", r.Host)
	}
	if e.origins.Check(r) != nil {
		return problem.New(http.StatusForbidden, "the tools take no requests from other sites")
	}
	// The SDK would call a slow body malformed, and let invalid UTF-8 through to a tool.
	body, err := httpserver.ReadBody(w, r)
	if p, is := errors.AsType[*problem.Problem](err); is && p.Status == http.StatusBadRequest {
		refusal(nil, jsonrpc.CodeParseError, "%s", p.Detail).send(w)
		return nil
	}
	if err != nil {
		return err
	}
	switch messages, isBatch, refused := split(body, versionOf(r)); {
	case refused != nil:
		refused.send(w)
	case isBatch:
		e.serveBatch(w, r, messages)
	default:
		return e.serveOne(w, r, messages[0])
	}
	return nil
}

func (e endpoint) serveOne(w http.ResponseWriter, r *http.Request, message json.RawMessage) (err error) {
	id, a := inspect(message)
	if a == nil {
		if a, err = e.ask(r, id, message); err != nil {
			return err
		}
	}
	a.send(w)
	return nil
}

// serveBatch runs the messages in turn, and sends each answer as it comes. So a batch holds no more
// memory, permits or cores than one call does. The SDK would start them all at once.
func (e endpoint) serveBatch(w http.ResponseWriter, r *http.Request, messages []json.RawMessage) {
	started := false
	for _, message := range messages {
		a := e.answerInBatch(r, message)
		switch {
		case a == nil:
			continue
		case started:
			_, _ = io.WriteString(w, ",") // a client that has left also ends the request's context
		case a.ofHeaders:
			a.send(w)
			return
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, "[")
		}
		started = true
		_, _ = w.Write(a.body.Bytes())
	}
	if !started {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	_, _ = io.WriteString(w, "]")
}

// answerInBatch returns nil for a message that gets no answer, such as a notification.
func (e endpoint) answerInBatch(r *http.Request, message json.RawMessage) *answer {
	id, refused := inspect(message)
	if refused != nil {
		return refused
	}
	switch a, err := e.ask(r, id, message); {
	case err == nil && a.ofHeaders:
		return a
	case id == nil, err == nil && a.status == http.StatusAccepted:
		return nil
	case err != nil:
		return refusal(id, jsonrpc.CodeInternalError, "the request's deadline passed")
	case !a.is("application/json"):
		return refusal(id, jsonrpc.CodeInvalidRequest, "a method that answers with a stream cannot be in a batch")
	default:
		return a
	}
}

// ask gives the SDK one message. It fails only if the request's context ends first.
func (e endpoint) ask(r *http.Request, id, message json.RawMessage) (*answer, error) {
	ctx := r.Context()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r = r.WithContext(context.WithValue(ctx, requestKey{}, ctx))
	r.Body = io.NopCloser(bytes.NewReader(message))
	a := &answer{header: http.Header{}}
	e.transport.ServeHTTP(a, r)
	if a.status != 0 {
		return a.mended(id), nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err // the SDK gives up in silence, which would be an empty 200
	}
	return fromWords(id, http.StatusInternalServerError, "the message got no answer"), nil
}

type requestKey struct{}

// requestContext returns the context of the HTTP request behind a call. The one that the SDK gives a
// tool keeps its values, but neither its deadline nor, for older clients, its cancellation.
func requestContext(call context.Context) context.Context {
	if ctx, ok := call.Value(requestKey{}).(context.Context); ok {
		return ctx
	}
	return call
}
