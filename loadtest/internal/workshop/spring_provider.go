package workshop

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
)

// A provider is payment while the rules of a Spring exercise are tried. Unlike the drill's stand-in, it keeps each charge.
type provider struct {
	mu sync.Mutex
	// answer gives the status of a call, and may wait.
	answer  func(*http.Request, charge) int
	charges []charge
	// open counts the calls in flight. Peak is the most of them before any had ended: after that, a call
	// that the shop has given up may still be counted beside the one that took its permit.
	open, peak int
	ended      bool
}

type charge struct {
	Key      string `json:"-"`
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
}

// behave forgets all calls.
func (p *provider) behave(answer func(*http.Request, charge) int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answer, p.charges, p.peak, p.ended = answer, nil, 0, false
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call := charge{Key: r.Header.Get("Idempotency-Key")}
	body, _ := io.ReadAll(io.LimitReader(r.Body, 1<<20)) // only after the body's end does a hang-up show
	_ = json.Unmarshal(body, &call)                      // a rule reports a charge that has no sku
	p.mu.Lock()
	answer := p.answer
	p.charges = append(p.charges, call)
	if p.open++; !p.ended {
		p.peak = max(p.peak, p.open)
	}
	p.mu.Unlock()

	status := answer(r, call)

	p.mu.Lock()
	p.open, p.ended = p.open-1, true
	p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, "{}") // the shop may have hung up
}

func (p *provider) calls() (open, peak int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.open, p.peak
}

func (p *provider) chargesFor(sku string) []charge {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.charges), func(c charge) bool { return c.SKU != sku })
}

func atOnce(status int) func(*http.Request, charge) int {
	return func(*http.Request, charge) int { return status }
}
