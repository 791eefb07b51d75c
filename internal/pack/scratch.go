package pack

import "github.com/redpoll/redpoll/internal/numeric"

// A Scratch holds short-lived bytes, so that they need no allocation each.
// What it returns is valid until Reset.
type Scratch struct{ buffer []byte }

const scratchBytes = 16 << 10

// Reset makes the space available again.
func (s *Scratch) Reset() { s.buffer = s.buffer[:0] }

// reserve leaves a full buffer to the collector, as it may still be in use.
func (s *Scratch) reserve(size int) (start int) {
	if cap(s.buffer)-len(s.buffer) < size {
		s.buffer = make([]byte, 0, scratchBytes)
	}
	return len(s.buffer)
}

// Int returns n in decimal.
func (s *Scratch) Int(n int64) []byte {
	start := s.reserve(32)
	s.buffer = numeric.AppendInt(s.buffer, n)
	return s.buffer[start:]
}

// Numbered returns a short prefix followed by n in decimal.
func (s *Scratch) Numbered(prefix string, n int64) []byte {
	start := s.reserve(len(prefix) + 32)
	s.buffer = numeric.AppendInt(append(s.buffer, prefix...), n)
	return s.buffer[start:]
}

// Copy returns a copy of b.
func (s *Scratch) Copy(b []byte) []byte {
	if len(b) > scratchBytes/4 {
		return append([]byte(nil), b...)
	}
	start := s.reserve(len(b) + 1)
	s.buffer = append(s.buffer, b...)
	return s.buffer[start:]
}
