package liveserver

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheExportedFieldsCanBeNamedInALiteralAndReadyIsAsked(t *testing.T) {
	r := start(t)
	literal := &Server{Public: r.Public, Admin: r.Admin, Gates: r.Gates, Ready: func(context.Context) error { return errors.New("no database") }}
	ready := func() int {
		answer := httptest.NewRecorder()
		literal.Public.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/ready", nil))
		return answer.Code
	}
	assert.Equal(t, http.StatusOK, ready())
	r.Ready = literal.Ready
	assert.NotEqual(t, http.StatusOK, ready())
}
