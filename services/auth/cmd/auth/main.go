// Command auth is the shop's log-in service. It is configured by AUTH_* variables.
package main

import (
	"headroom/services/auth"
	"headroom/services/labkit/liveserver"
)

func main() { liveserver.Main("auth", (*auth.Config).Declare, auth.Run) }
