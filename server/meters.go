package server

import (
	"time"

	"github.com/redpoll/redpoll/internal/engine"
)

// meters holds the figures of INFO that come from watching others over time.
type meters struct {
	samples   [16]sample // a ring
	taken     int
	peakBytes int64
	peakAt    time.Time
	// programBytes is what the process held at the start.
	programBytes int64
}

type sample struct {
	at time.Time
	engine.Stats
}

func (s *Server) sampleMeters() {
	m := &s.meters
	m.samples[m.taken%len(m.samples)] = sample{s.engine.Now(), s.engine.Stats}
	m.taken++
	s.notePeak()
}

func (s *Server) notePeak() {
	if used := s.engine.MemoryUse().Total(); used > s.meters.peakBytes || s.meters.peakAt.IsZero() {
		s.meters.peakBytes, s.meters.peakAt = used, s.engine.Now()
	}
}

// rates are how much counters have lately grown in a second.
type rates struct{ commands, inputBytes, outputBytes, masterBytes, replicaBytes float64 }

func (m *meters) perSecond() rates {
	if m.taken == 0 {
		return rates{}
	}
	newest, oldest := m.samples[(m.taken-1)%len(m.samples)], m.samples[max(m.taken-len(m.samples), 0)%len(m.samples)]
	seconds := newest.at.Sub(oldest.at).Seconds()
	if seconds <= 0 {
		return rates{}
	}
	// The end of loading starts some counters again.
	rate := func(now, before int64) float64 { return float64(max(now-before, 0)) / seconds }
	return rates{
		commands:     rate(newest.Commands, oldest.Commands),
		inputBytes:   rate(newest.InputBytes, oldest.InputBytes),
		outputBytes:  rate(newest.OutputBytes, oldest.OutputBytes),
		masterBytes:  rate(newest.MasterBytes, oldest.MasterBytes),
		replicaBytes: rate(newest.ReplicaBytes, oldest.ReplicaBytes),
	}
}

func (s *Server) resetStats() {
	s.engine.ResetStats()
	s.users.ResetStats()
	s.scripts.ResetStats()
	s.meters.taken, s.meters.peakBytes = 0, 0
}
