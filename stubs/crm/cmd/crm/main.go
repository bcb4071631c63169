// Command crm is the stub of a customer database. It is configured by CRM_* variables.
package main

import (
	"headroom/services/labkit/liveserver"
	"headroom/stubs/crm"
)

func main() { liveserver.Main("crm", (*crm.Config).Declare, crm.Run) }
