// Package explain tells a customer where an order is, in words that a language model streams for
// seconds. What matters here is what the request holds for that time.
package explain

import (
	"context"
	"embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Migrations is the table of explanations. The reference has none, so they need a history of their own.
//
//go:embed migrations/*.sql
var Migrations embed.FS

// Gate is the limit on streams.
var Gate = gate.Spec{Name: "streams", Kind: gate.Admission}

// MaxDeadline bounds Config.Deadline.
const MaxDeadline = time.Minute

// Config says how explanations are streamed.
type Config struct {
	Mode     string
	Deadline time.Duration
	Streams  gate.Config
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	d.Choice(&c.Mode, "mode", []string{"released", "held"},
		"What happens to the database connection while an explanation is streamed. held is broken on purpose, and has no limit on streams.")
	d.Duration(&c.Deadline, "deadline", 30*time.Second, time.Millisecond, MaxDeadline,
		"Time for a whole explanation, waits included. It takes the place of request.deadline.")
	d.Int(&c.Streams.Limit, "streams", 20, 0, gate.MaxLimit,
		"The most explanations that are streamed at once. Each also takes one of shipping's permits. 0 is unlimited.")
	c.Streams.DeclareQueue(d, 75*time.Millisecond)
}

// Send passes one piece of text on to the customer.
type Send func(text string) error

// Explainer streams the explanation of a sample or of the user's own order. It saves only a whole one.
type Explainer interface {
	Explain(ctx context.Context, orderID, userID int64, send Send) error
}

// Save replaces the order's explanation.
func Save(ctx context.Context, conn *pgx.Conn, orderID int64, text string) error {
	_, err := conn.Exec(ctx, `INSERT INTO explanations (order_id, text) VALUES ($1, $2)
		ON CONFLICT (order_id) DO UPDATE SET text = excluded.text, written_at = now()`, orderID, text)
	if err != nil {
		return fmt.Errorf("save an explanation: %w", err)
	}
	return nil
}
