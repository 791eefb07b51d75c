// Package script runs Lua scripts and functions.
package script

import "github.com/redpoll/redpoll/internal/engine"

// A Host holds the scripts and functions of one server. The engine's lock guards it.
type Host struct{ engine *engine.Engine }

// New registers the scripting commands with an engine.
func New(e *engine.Engine) *Host { return &Host{engine: e} }
