// Command dependency runs one plain stub, named by its argument and configured by variables that
// begin with that name, such as INVENTORY_LATENCY.
package main

import "headroom/stubs/dependency"

func main() { dependency.Main() }
