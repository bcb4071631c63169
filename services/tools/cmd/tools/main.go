// Command tools is the MCP tool service. It is configured by TOOLS_* variables.
package main

import (
	"headroom/services/labkit/liveserver"
	"headroom/services/tools"
)

func main() { liveserver.Main("tools", (*tools.Config).Declare, tools.Run) }
