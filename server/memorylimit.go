package server

import "github.com/redpoll/redpoll/internal/machine"

// limitMemory tells the engine what else counts towards maxmemory, and what limit applies without one.
func (s *Server) limitMemory() {
	e := s.engine
	e.CountMemory(s.scriptBytes)
	// What replicas have yet to read of the backlog is left out, since evicting would only add to it.
	e.CountMemory(func() int64 { return min(s.node.BacklogBytes(), e.Config().BacklogBytes) })
	e.DeriveLimit(deriveLimit(machine.AvailableBytes()))
}

func (s *Server) scriptBytes() int64 {
	stats := s.scripts.Stats()
	return int64(stats.ScriptBytes + stats.LibraryBytes)
}

// deriveLimit leaves room for the allocator's holes, for snapshots' buffers and for the program itself.
func deriveLimit(available int64) int64 {
	const programBytes = 48 << 20
	return max(available/4*3-programBytes, available/4)
}
