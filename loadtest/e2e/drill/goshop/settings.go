package main

import (
	"flag"
	"strings"
	"time"
)

// settings choose how the shop behaves, as in SETTINGS="pool=0 health_queries". With none it is sound.
type settings struct {
	pool, limit                   int
	idleFor, deadline, timeout    time.Duration
	holdsConnection, nested       bool
	oneConnection, healthQueries  bool
	leaksConnection, leaksOnQuery int64
}

func parseSettings(words string) (s settings, _ error) {
	flags := flag.NewFlagSet("SETTINGS", flag.ContinueOnError)
	flags.IntVar(&s.pool, "pool", 10, "connections at once; 0 is no SetMaxOpenConns")
	flags.IntVar(&s.limit, "limit", 20, "calls to payment at once; 0 is no limit")
	flags.DurationVar(&s.idleFor, "idle_for", 0, "closes a connection that was idle for this long")
	flags.DurationVar(&s.deadline, "deadline", time.Second, "for the wait for a connection and its statements together; 0 is none")
	flags.DurationVar(&s.timeout, "timeout", time.Second, "for a call to payment")
	flags.BoolVar(&s.holdsConnection, "holds_connection", false, "keeps a connection while it calls payment")
	flags.BoolVar(&s.nested, "second_connection", false, "queries while rows are open, and beside a transaction")
	flags.BoolVar(&s.oneConnection, "one_connection", false, "writes visits on one connection, which it never replaces")
	flags.BoolVar(&s.healthQueries, "health_queries", false, "pings the database in /health")
	flags.Int64Var(&s.leaksConnection, "leaks_connection", 0, "one in so many of payment's 5xx loses a connection")
	flags.Int64Var(&s.leaksOnQuery, "leaks_on_query_error", 0, "one in so many failed statements of /last loses its connection")

	var args []string
	for word := range strings.FieldsSeq(words) {
		args = append(args, "-"+word)
	}
	err := flags.Parse(args)
	return s, err
}
