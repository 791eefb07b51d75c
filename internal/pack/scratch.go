package pack

import "github.com/redpoll/redpoll/internal/numeric"

// A Scratch holds short-lived bytes, so that they need no allocation each.
// What it returns is valid until Reset.
type Scratch struct{ buffer []byte }

const (
	scratchBytes = 16 << 10
	maxIntBytes  = len("-9223372036854775808")
)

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
	start := s.reserve(maxIntBytes)
	digits := numeric.AppendInt(s.buffer[start:], n)
	s.buffer = s.buffer[:start+len(digits)]
	return digits
}

// Prefix returns a copy of a short text, with room after it to append an integer.
func (s *Scratch) Prefix(text string) []byte {
	start := s.reserve(len(text) + maxIntBytes)
	s.buffer = s.buffer[:start+len(text)+maxIntBytes]
	return append(s.buffer[start:start], text...)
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
