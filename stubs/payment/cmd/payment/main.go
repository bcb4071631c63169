// Command payment is the stub of a payment provider. It is configured by PAYMENT_* variables.
package main

import (
	"headroom/services/labkit/liveserver"
	"headroom/stubs/payment"
)

func main() { liveserver.Main("payment", (*payment.Config).Declare, payment.Run) }
