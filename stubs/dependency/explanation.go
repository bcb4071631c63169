package dependency

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"headroom/services/labkit/liveserver"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/httpserver"
)

// pace is how an explanation is streamed.
type pace struct {
	words    int
	interval time.Duration
}

func (p *pace) declare(d envconfig.Declarer) {
	d.Int(&p.words, "words", 20, 1, 1000, "Words in a streamed explanation. The first comes after latency, and only that one needs a slot.")
	d.Duration(&p.interval, "interval", 200*time.Millisecond, 0, time.Second, "Time between two words of a streamed explanation.")
}

// stream sends one word in each line of JSON, as a language model does, and stops when its client leaves.
func (p pace) stream(c *gin.Context, orderID int64) error {
	words := strings.Fields(fmt.Sprintf("Order %d is packed, and the carrier needs %d working days to bring it to your door. Thanks for waiting.",
		orderID, shippingDays(orderID)))
	ctx := liveserver.Client(c.Request.Context()) // a model knows nothing of its caller's deadline
	c.Request = c.Request.WithContext(ctx)
	c.Header("Content-Type", "application/x-ndjson")
	for n := range p.words {
		if n > 0 {
			select {
			case <-time.After(p.interval):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		line, err := json.Marshal(gin.H{"text": words[n%len(words)] + " "})
		if err != nil {
			return err
		}
		if err := httpserver.Send(c, append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}
