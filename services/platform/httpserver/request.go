package httpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"headroom/services/platform/problem"
)

// MaxBodyBytes bounds a request's body, and with it the depth of its JSON, unless its route has Limits.
const MaxBodyBytes = 16 << 10

// ReadJSON decodes the body into v. It refuses unknown fields, so that a typo is not a silent default.
func ReadJSON(w http.ResponseWriter, r *http.Request, v any) error {
	body, err := ReadBody(w, r)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(v)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return problem.New(http.StatusBadRequest, "%s must be %s, not %.40s", fieldName(mismatch), jsonKind(mismatch.Type), mismatch.Value)
	}
	switch {
	case errors.Is(err, io.EOF):
		return problem.New(http.StatusBadRequest, "the body is empty; it must be JSON")
	case err != nil:
		return problem.New(http.StatusBadRequest, "the JSON body cannot be read: %.100s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return problem.New(http.StatusBadRequest, "the body has more after its JSON value")
	}
	return nil
}

// ReadBody returns a body that is small enough, came in time and is UTF-8, or else a 4xx problem.
func ReadBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	inTime, limit := r.Context().Err() == nil, bodyLimit(r.Context())
	body, err := readPaced(w, r, limit)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	// A body that uses up the request's deadline would otherwise fail at the next gate, and count against us.
	late := inTime && errors.Is(r.Context().Err(), context.DeadlineExceeded)
	switch {
	case tooLarge:
		return nil, problem.New(http.StatusRequestEntityTooLarge, "the body is too large: the limit is %d bytes", limit)
	case late, errors.Is(err, os.ErrDeadlineExceeded):
		return nil, problem.New(http.StatusRequestTimeout, "the body arrived too slowly")
	case err != nil:
		return nil, problem.New(http.StatusBadRequest, "the body was cut short")
	case !utf8.Valid(body):
		return nil, problem.New(http.StatusBadRequest, "the body is not UTF-8")
	}
	return body, nil
}

// readPaced gives the client request.read_timeout for each MaxBodyBytes, so a large body need come no
// faster than a small one. The first period starts here: the client did not cause the wait to be admitted.
func readPaced(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	source := http.MaxBytesReader(w, r.Body, limit)
	server, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
	if !ok || server.ReadTimeout <= 0 {
		return io.ReadAll(source)
	}
	var body bytes.Buffer
	for conn := http.NewResponseController(w); ; {
		_ = conn.SetReadDeadline(time.Now().Add(server.ReadTimeout)) // a dead connection fails the read too
		_, err := io.CopyN(&body, source, MaxBodyBytes+1)
		switch {
		case errors.Is(err, io.EOF):
			// net/http goes on reading to notice a client that leaves. If that read timed out, it would cancel the request.
			_ = conn.SetReadDeadline(time.Time{})
			return body.Bytes(), nil
		case err != nil:
			return nil, err
		case errors.Is(r.Context().Err(), context.DeadlineExceeded):
			return nil, os.ErrDeadlineExceeded
		}
	}
}

func fieldName(mismatch *json.UnmarshalTypeError) string {
	if mismatch.Field == "" {
		return "the body"
	}
	return mismatch.Field
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "a JSON object"
	case reflect.Slice:
		return "an array"
	case reflect.Int, reflect.Int64:
		return "a whole number in range"
	default:
		return "a " + t.Kind().String()
	}
}

// BearerToken returns the token of a request's Authorization header.
func BearerToken(r *http.Request) (string, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		return "", problem.New(http.StatusUnauthorized, "send a token in the header Authorization: Bearer TOKEN")
	}
	return token, nil
}
