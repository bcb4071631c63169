package explain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"headroom/services/order/internal/store"
	"headroom/services/platform/outbound"
	"headroom/services/platform/problem"
)

// maxAnswerBytes bounds what a model that never stops can make us keep.
const maxAnswerBytes = 1 << 20

// Model is the language model, which the shipping service runs.
type Model struct{ Client outbound.Caller }

// Stream sends each piece of the answer as it arrives, and returns the whole text. An answer that is
// cut short is an error.
func (m Model) Stream(ctx context.Context, order store.Order, send Send) (string, error) {
	stream, err := m.Client.Stream(ctx, outbound.Request{Method: http.MethodGet, Path: fmt.Sprintf("/orders/%d/explanation", order.ID)})
	if err != nil {
		return "", err
	}
	defer stream.Close()
	if stream.Status != http.StatusOK {
		return "", problem.New(http.StatusBadGateway, "the model answered %d", stream.Status)
	}

	var whole strings.Builder
	pieces := json.NewDecoder(http.MaxBytesReader(nil, stream, maxAnswerBytes))
	for {
		var piece struct {
			Text string `json:"text"`
		}
		err := pieces.Decode(&piece)
		switch _, failed := errors.AsType[*outbound.Failure](err); {
		case failed:
			return "", err
		case errors.Is(err, io.EOF):
			return whole.String(), nil
		case err != nil:
			return "", problem.New(http.StatusBadGateway, "the model's answer cannot be read: %v", err)
		}
		whole.WriteString(piece.Text)
		if err := send(piece.Text); err != nil {
			return "", err
		}
	}
}
