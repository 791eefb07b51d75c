package datatypes

import (
	"github.com/redpoll/redpoll/internal/pack"
)

const maxPackedInts = 512

// An intset is the body of a packed set that holds only integers: a marker that
// no item starts with, then the integers in ascending order. They all take the
// width of the widest, any number of bytes from 1 to 8, which the marker gives.
type intset []byte

const intsetMarker = 0xF0

func isIntset(body []byte) bool { return len(body) > 0 && body[0] > intsetMarker }

func (s intset) width() int       { return int(s[0] - intsetMarker) }
func (s intset) offset(i int) int { return 1 + i*s.width() }
func (s intset) at(i int) int64   { return pack.Int(s[s.offset(i):s.offset(i+1)]) }

// search returns the index of the first of count integers that is not below n.
func (s intset) search(count int, n int64) (index int, found bool) {
	if count == 0 {
		return 0, false
	}
	for count > 1 {
		half := count / 2
		// Written so that it compiles to a conditional move: the outcome is a coin toss.
		step := 0
		if s.at(index+half) <= n {
			step = half
		}
		index += step
		count -= half
	}
	if s.at(index) < n {
		return index + 1, false
	}
	return index, s.at(index) == n
}

// fillInts makes an empty p the intset of some ascending integers.
func (p *packed) fillInts(ints []int64) {
	if len(ints) == 0 {
		return
	}
	width := max(pack.IntWidth(ints[0]), pack.IntWidth(ints[len(ints)-1]))
	gap := p.splice(0, 0, 1+len(ints)*width, len(ints))
	gap[0] = byte(intsetMarker + width)
	for i, n := range ints {
		pack.PutInt(gap[1+i*width:][:width], n)
	}
}

// insertInt puts n at an index of the intset in p, widening it if need be.
func (p *packed) insertInt(index int, n int64) {
	count, width := p.count(), pack.IntWidth(n)
	if count == 0 {
		gap := p.splice(0, 0, 1+width, 1)
		gap[0] = byte(intsetMarker + width)
		pack.PutInt(gap[1:], n)
		return
	}
	if narrow := intset(p.body()).width(); width > narrow {
		p.splice(len(p.body()), 0, count*(width-narrow), 0)
		s := intset(p.body())
		for i := count - 1; i >= 0; i-- {
			pack.PutInt(s[1+i*width:][:width], s.at(i))
		}
		s[0] = byte(intsetMarker + width)
	}
	s := intset(p.body())
	pack.PutInt(p.splice(s.offset(index), 0, s.width(), 1), n)
}
