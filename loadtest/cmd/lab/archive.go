//go:build archive

package main

import (
	"headroom/services/auth"
	"headroom/services/labkit/liveserver"
	"headroom/services/order"
	"headroom/services/tools"
	"headroom/stubs/crm"
	"headroom/stubs/dependency"
	"headroom/stubs/payment"
)

// scripts/pack.sh makes a link to lab for each of these.
func init() {
	services = map[string]func(){
		"order":      func() { liveserver.Main("order", (*order.Config).Declare, order.Run) },
		"auth":       func() { liveserver.Main("auth", (*auth.Config).Declare, auth.Run) },
		"tools":      func() { liveserver.Main("tools", (*tools.Config).Declare, tools.Run) },
		"payment":    func() { liveserver.Main("payment", (*payment.Config).Declare, payment.Run) },
		"crm":        func() { liveserver.Main("crm", (*crm.Config).Declare, crm.Run) },
		"dependency": dependency.Main,
	}
}
