package server

import "time"

// meters holds the figures of INFO that come from watching others over time.
type meters struct {
	samples   [16]sample // a ring
	taken     int
	peakBytes int64
}

type sample struct {
	at                                time.Time
	commands, inputBytes, outputBytes int64
}

func (s *Server) sampleMeters() {
	m, stats := &s.meters, &s.engine.Stats
	m.samples[m.taken%len(m.samples)] = sample{s.engine.Now(), stats.Commands, stats.InputBytes, stats.OutputBytes}
	m.taken++
	m.peakBytes = max(m.peakBytes, s.engine.MemoryUse().Total())
}

// perSecond returns how fast the counters have lately grown.
func (m *meters) perSecond() (commands, inputBytes, outputBytes float64) {
	if m.taken == 0 {
		return 0, 0, 0
	}
	newest, oldest := m.samples[(m.taken-1)%len(m.samples)], m.samples[max(m.taken-len(m.samples), 0)%len(m.samples)]
	seconds := newest.at.Sub(oldest.at).Seconds()
	if seconds <= 0 {
		return 0, 0, 0
	}
	return float64(newest.commands-oldest.commands) / seconds, float64(newest.inputBytes-oldest.inputBytes) / seconds,
		float64(newest.outputBytes-oldest.outputBytes) / seconds
}

func (s *Server) resetStats() {
	s.engine.ResetStats()
	s.users.ResetStats()
	s.scripts.ResetStats()
	s.meters.taken, s.meters.peakBytes = 0, 0
}
