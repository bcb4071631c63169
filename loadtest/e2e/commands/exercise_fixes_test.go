package commands

import "flag"

// An attempt is an exercise's file after some edits, which come in pairs. The first of a pair is the
// text to replace, where " … " stands for everything in between.
type attempt struct {
	exercise, name string
	edits          []string
	// fails is in the text of a finding that must not hold, and seen is in what it says.
	// Both are empty for a fix.
	fails, seen string
}

// reference names the attempt that starts from the reference solution.
const reference = "reference"

var allAttempts = flag.Bool("all", false, "make every attempt at the exercises, as make test-exercises does")

// always reports whether `make test` makes the attempt. A change outside the grading can break these.
func (a attempt) always() bool { return a.name == "untouched" || a.name == reference }

func importing(path string) []string { return []string{`"context"`, `"context"; "` + path + `"`} }

func and(lists ...[]string) (edits []string) {
	for _, list := range lists {
		edits = append(edits, list...)
	}
	return edits
}

var (
	splitTx = []string{"if err != nil || !fresh { … return order, settle.IgnoreUnknownCommit(err)", `return err })
		if err != nil || !fresh { return order, settle.IgnoreUnknownCommit(err) }
		status := permit.Charge(ctx, order)
		return settle.Record(ctx, c.db, order, status), nil`}

	channelBulkhead = and(importing("time"), []string{
		"charge Charge\n}", "charge Charge; permits chan struct{} }",
		"charge: charge}", "charge: charge, permits: make(chan struct{}, 40)}",
		"var order store.Order", `select {
			case c.permits <- struct{}{}: defer func() { <-c.permits }()
			case <-time.After(75 * time.Millisecond): return store.Order{}, ErrFull
		}
		var order store.Order`,
	})

	singleFlight = and(importing("golang.org/x/sync/singleflight"), []string{
		"entries map[string]entry", "entries map[string]entry; flights singleflight.Group",
		"defer c.mu.Unlock() … return session, nil\n}", `e, ok := c.entries[token]
		c.mu.Unlock()
		if ok && time.Now().Before(e.expires) { return e.session, nil }
		found, err, _ := c.flights.Do(token, func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
			defer cancel()
			session, err := c.askAuth(ctx, token)
			if err == nil { c.mu.Lock(); c.entries[token] = entry{session, time.Now().Add(c.ttl)}; c.mu.Unlock() }
			return session, err
		})
		return found.(sessions.Session), err }`,
	})

	sameKey = []string{`"crypto/rand"`, "", "order.ChargeKey = rand.Text()", "", "status = store.Cancelled", ""}
)

var attempts = []attempt{
	{exercise: "tx-scope", name: "untouched", fails: "given back quickly", seen: "Connections are still held for"},
	{exercise: "tx-scope", name: reference},
	{exercise: "tx-scope", name: "second transaction by hand", edits: and(splitTx, []string{
		"return settle.Record(ctx, c.db, order, status), nil", `if status == store.Pending { return order, nil }
		if c.db.Tx(context.WithoutCancel(ctx), func(ctx context.Context, tx pgx.Tx) (err error) {
			status, err = store.Settle(ctx, tx, order.ID, status)
			return err
		}) == nil { order.Status = status }
		return order, nil`,
	})},
	{
		exercise: "tx-scope", name: "skips the charge", fails: "charged once", seen: "has 0 charges",
		edits: and(splitTx, []string{"permit.Charge(ctx, order)", "store.Paid"}),
	},
	{
		exercise: "tx-scope", name: "answers paid before charging", fails: "declined", seen: "got 201 paid",
		edits: and(splitTx, importing("time"), []string{"status := permit.Charge(ctx, order)", `go permit.Charge(context.WithoutCancel(ctx), order)
			time.Sleep(30 * time.Millisecond)
			status := store.Paid`}),
	},

	{exercise: "pool-deadlock", name: "untouched", fails: "only one connection", seen: "db is full"},
	{exercise: "pool-deadlock", name: reference},
	{exercise: "pool-deadlock", name: "reads before the transaction", edits: []string{
		"var order store.Order", `order, err := c.quote(ctx, request)
		if err == nil && order.TotalCents > 100_000 { err = c.checkCredit(ctx, request.UserID) }
		if err != nil { return store.Order{}, err }`,
		"c.reserve(ctx, tx, request)", "store.ReservePriced(ctx, tx, request, order)",
	}},
	{
		exercise: "pool-deadlock", name: "enlarges the pool", fails: "still ten connections", seen: "PostgreSQL counts",
		edits: and(importing("os"), importing("github.com/jackc/pgx/v5/pgxpool"), []string{
			"// Checkout places", `var extra, _ = pgxpool.New(context.Background(), os.Getenv("ORDER_DATABASE_URL"))
			// Checkout places`,
			"c.quote(ctx, request)", "store.Price(ctx, extra, request)",
			"var declined bool … return conn.QueryRow", "var declined bool; err := extra.QueryRow",
			"Scan(&declined)\n\t})", "Scan(&declined)",
		}),
	},

	{exercise: "bulkhead", name: "untouched", fails: "at most 40", seen: "Payment counted"},
	{exercise: "bulkhead", name: reference},
	{exercise: "bulkhead", name: "a channel", edits: channelBulkhead},
	{
		exercise: "bulkhead", name: "the recipe",
		edits: and(importing("time"), importing("headroom/services/recipes/bulkhead"), []string{
			"func (c *Checkout) Place(", `var limit = bulkhead.New(40, 75*time.Millisecond, 2*time.Second)
			func (c *Checkout) Place(ctx context.Context, request store.Request) (order store.Order, err error) {
				err = limit.Do(ctx, func(ctx context.Context) error { order, err = c.place(ctx, request); return err })
				return order, err
			}
			func (c *Checkout) place(`,
		}),
	},
	{
		exercise: "bulkhead", name: "refuses with an error of its own", fails: "has written nothing",
		seen:  "Logged: too busy\nHint: Your code returned an error that the service does not know",
		edits: and(channelBulkhead, importing("errors"), []string{"ErrFull", `errors.New("too busy")`}),
	},
	{
		exercise: "bulkhead", name: "sheds everything", fails: "keeps 90%", seen: "0 checkouts a second",
		edits: []string{"var order store.Order", "if true { return store.Order{}, ErrFull }\nvar order store.Order"},
	},

	{exercise: "fan-out", name: "untouched", fails: "at most 20", seen: "The three counted"},
	{exercise: "fan-out", name: reference},
	{exercise: "fan-out", name: "a semaphore's own error, after the read", edits: and(importing("time"), importing("golang.org/x/sync/semaphore"), []string{
		"// Summaries builds", "var slots = semaphore.NewWeighted(20)\n// Summaries builds",
		"result := summary", `wait, cancel := context.WithTimeout(ctx, 75*time.Millisecond)
		defer cancel()
		if err := slots.Acquire(wait, 1); err != nil { return summary.Summary{}, err }
		defer slots.Release(1)
		result := summary`,
	})},

	{exercise: "lock-io", name: "untouched", fails: "does not wait for auth", seen: "while the lock is held"},
	{exercise: "lock-io", name: reference},
	{exercise: "lock-io", name: "the recipe", edits: and(importing("headroom/services/recipes/flightcache"), []string{
		"askAuth: askAuth,", "askAuth: sessions.Loader(flightcache.New(10_000, ttl, 3*time.Second, flightcache.Loader[sessions.Session](askAuth))),",
		"c.mu.Lock() … return session, nil\n}", "return c.askAuth(ctx, token) }",
	})},
	{exercise: "lock-io", name: "a lock for each token", edits: []string{
		"entries map[string]entry", "entries map[string]entry; locks, known sync.Map",
		"c.mu.Lock() … c.entries[token]; ok && time.Now().Before(e.expires) {\n\t\treturn e.session", `lock, _ := c.locks.LoadOrStore(token, new(sync.Mutex))
		lock.(*sync.Mutex).Lock()
		defer lock.(*sync.Mutex).Unlock()
		if e, ok := c.known.Load(token); ok && time.Now().Before(e.(entry).expires) { return e.(entry).session`,
		"c.entries[token] = entry{session, time.Now().Add(c.ttl)}", "c.known.Store(token, entry{session, time.Now().Add(c.ttl)})",
	}},
	{
		exercise: "lock-io", name: "skips authentication", fails: "Only a real token", seen: "a forged token got 200",
		edits: []string{"c.askAuth(ctx, token)", "sessions.Session{UserID: 1}, error(nil)"},
	},
	{
		exercise: "lock-io", name: "loads on the first caller's context", fails: "the others still succeed", seen: "disconnected",
		edits: and(singleFlight, []string{"context.WithoutCancel(ctx)", "ctx"}),
	},

	{exercise: "lost-payment", name: "untouched", fails: "A lost reply", seen: "has 2 charges"},
	{exercise: "lost-payment", name: reference},
	{
		exercise: "lost-payment", name: "assumes that it was paid", fails: "not called paid", seen: "has no charge",
		edits: and(sameKey, []string{"return store.Cancelled", "return store.Paid"}),
	},
	{
		exercise: "lost-payment", name: "gives up with no void", fails: "after a crash", seen: "which is cancelled",
		edits: and(sameKey, []string{"return store.Cancelled", "if overdue.Attempt > 20 { return store.Cancelled }\nreturn permit.Charge(ctx, overdue.Order)"}),
	},
	{exercise: "lost-payment", name: "only voids", edits: and(sameKey, []string{"return store.Cancelled", "return permit.Void(ctx, overdue.Order)"})},
}
