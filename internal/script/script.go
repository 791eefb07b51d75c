// Package script runs Lua scripts and functions.
//
// Invariant: nothing outlives a run but what a library keeps in its own variables.
package script

import "github.com/redpoll/redpoll/internal/engine"

// A Host holds the scripts and functions of one server. The engine's lock guards it.
type Host struct {
	engine    *engine.Engine
	cache     cache
	evicted   int64
	libraries catalogue

	// Each starts at first use, so that a server without scripts stays small.
	forScripts, forFunctions *interpreter
}

// New registers the scripting commands with an engine, and gives its keyspace the libraries.
func New(e *engine.Engine) *Host {
	h := &Host{engine: e}
	e.Commands.Register(engine.GroupScripting, append(h.scriptCommands(), h.functionCommands()...))
	e.Keyspace.Libraries = savedLibraries{h}
	return h
}

// Stats are what INFO shows. The bytes count both text and compiled form.
type Stats struct {
	Scripts, Functions, Libraries int
	ScriptBytes, LibraryBytes     int
	EvictedScripts                int64
}

// Stats returns the present figures.
func (h *Host) Stats() Stats {
	return Stats{
		Scripts: len(h.cache.byDigest), Functions: len(h.libraries.functions), Libraries: len(h.libraries.byName),
		ScriptBytes: h.cache.bytes, LibraryBytes: h.libraries.bytes, EvictedScripts: h.evicted,
	}
}

// ResetStats is for CONFIG RESETSTAT.
func (h *Host) ResetStats() { h.evicted = 0 }
