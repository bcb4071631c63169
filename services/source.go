// Package services holds the services' source, so that lab can show and copy it where there is no checkout.
package services

import "embed"

// Tree has the files that `lab copy` chooses from, by their path under services/.
//
//go:embed go.mod go.sum platform order/internal order/cmd/order-reference
var Tree embed.FS

// Source has each broken and fixed implementation, by its path under services/, for the diff in a lab's report.
//
//go:embed order/internal/broken/checkout_*.go order/internal/checkout/checkout_split_tx.go
//go:embed order/internal/broken/lookup_locked.go order/internal/broken/lookup_narrow.go order/internal/sessions/lookup_single_flight.go
//go:embed order/internal/handoff/handoff*.go order/internal/receipt/device_*.go
//go:embed order/internal/broken/explain_held.go order/internal/explain/explain_released.go
//go:embed tools/internal/crm/token_in_lock.go tools/internal/crm/token_single_flight.go
var Source embed.FS
