// Package liveconfig lets the settings that envconfig declares change while a service runs.
package liveconfig

import "headroom/services/platform/envconfig"

// Declaration is envconfig.Declaration.
type Declaration = envconfig.Declaration

// Declarer is envconfig.Declarer.
type Declarer = envconfig.Declarer

// Describe is envconfig.Describe.
func Describe[C any](declare func(*C, Declarer)) []Declaration { return envconfig.Describe(declare) }

// Variable is envconfig.Variable.
func Variable(name string) string { return envconfig.Variable(name) }

// Nearest is envconfig.Nearest.
func Nearest(name string, valid []string) string { return envconfig.Nearest(name, valid) }
