// Command order is the shop's order service. It is configured by ORDER_* variables.
package main

import (
	"headroom/services/labkit/liveserver"
	"headroom/services/order"
)

func main() { liveserver.Main("order", (*order.Config).Declare, order.Run) }
