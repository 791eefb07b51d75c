package stream

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// A producer marks each entry with a token, by which the stream knows an entry
// that is sent again.

// Retention says for how long a stream remembers tokens, and how many of each
// producer. It is zero until someone settles it.
type Retention struct{ Seconds, Tokens int32 }

// The bounds of a Retention, and what it is unless configured.
const (
	MaxRetainedSeconds = 86400
	MaxRetainedTokens  = 10000
	UsualRetention     = 100
)

func (r Retention) unusual() bool {
	return r != Retention{} && r != Retention{UsualRetention, UsualRetention}
}

// A Token is a producer's name for an entry.
type Token struct {
	Name string
	ID   ID
}

// TokenCounts are how many tokens were ever recorded, and how many were sent again.
type TokenCounts struct{ Recorded, Repeated uint64 }

type producers struct {
	TokenCounts
	roster[producer]
	tokens int
	bytes  int
	swept  int // the seat that was swept last
}

type producer struct {
	name   string
	number uint32
	queue  []Token       // oldest first
	ids    map[string]ID // nil while a search of the queue is quicker
}

func (p *producer) find(token []byte) (id ID, found bool) {
	if p.ids != nil {
		id, found = p.ids[string(token)]
		return id, found
	}
	for _, t := range p.queue {
		if t.Name == string(token) {
			return t.ID, true
		}
	}
	return id, false
}

// About what these take besides their names.
const (
	producerBytes = 64 + seatBytes
	tokenBytes    = 96
)

func (s *Stream) chargeProducers(bytes int) {
	s.producers.bytes += bytes
	s.store.goBytes += bytes
}

// Retention returns how the stream remembers tokens.
func (s *Stream) Retention() Retention { return s.retention }

// Retain changes the Retention, and forgets every token.
func (s *Stream) Retain(r Retention) {
	if s.retention.unusual() {
		s.store.novelties--
	}
	if s.retention = r; r.unusual() {
		s.store.novelties++
	}
	if ps := s.producers; ps != nil {
		s.store.novelties -= ps.count
		s.chargeProducers(-ps.bytes)
		*ps = producers{TokenCounts: ps.TokenCounts}
		delete(s.store.tracking, s)
	}
}

// Tokens returns how many producers and tokens are remembered, and the counts so far.
func (s *Stream) Tokens() (producers, tokens int, counts TokenCounts) {
	if ps := s.producers; ps != nil {
		return ps.count, ps.tokens, ps.TokenCounts
	}
	return 0, 0, counts
}

// Recall returns the entry for which a producer gave a token, if that is remembered.
func (s *Stream) Recall(producer, token []byte) (_ ID, found bool) {
	if s.producers != nil {
		if p := s.producers.find(producer); p != nil {
			return p.find(token)
		}
	}
	return ID{}, false
}

func (s *Stream) needProducers() *producers {
	if s.producers == nil {
		s.producers = &producers{}
	}
	return s.producers
}

// CountRepeat notes that a token was sent again.
func (s *Stream) CountRepeat() { s.needProducers().Repeated++ }

// Record remembers a token, in place of any like it. The Retention must be settled.
func (s *Stream) Record(name, token []byte, id ID) {
	ps := s.needProducers()
	p := ps.find(name)
	if p == nil {
		p = &producer{name: string(name)}
		p.number = ps.add(p.name, p)
		s.chargeProducers(producerBytes + len(name))
		if s.store.novelties++; s.store.tracking == nil {
			s.store.tracking = map[*Stream]struct{}{}
		}
		s.store.tracking[s] = struct{}{}
	}
	// A master can have forgotten a token that its replica has not, and then all older ones too.
	for _, known := p.find(token); known || len(p.queue) >= int(s.retention.Tokens); _, known = p.find(token) {
		s.forgetOldest(p)
	}
	t := Token{string(token), id}
	if p.queue = append(p.queue, t); p.ids != nil {
		p.ids[t.Name] = id
	} else if len(p.queue) > fewSeats {
		p.ids = map[string]ID{}
		for _, t := range p.queue {
			p.ids[t.Name] = t.ID
		}
	}
	s.chargeProducers(tokenBytes + len(token))
	ps.tokens++
	ps.Recorded++
}

func (s *Stream) forgetOldest(p *producer) {
	s.chargeProducers(-tokenBytes - len(p.queue[0].Name))
	delete(p.ids, p.queue[0].Name)
	p.queue[0], p.queue = Token{}, p.queue[1:]
	s.producers.tokens--
}

// ForgetTokens drops a producer's tokens that are too old at a time in Unix milliseconds.
func (s *Stream) ForgetTokens(producer []byte, now int64) {
	if s.producers != nil {
		s.forget(s.producers.find(producer), now)
	}
}

// forget takes a producer or nil, and returns about how much work it did.
func (s *Stream) forget(p *producer, now int64) (work int) {
	if p == nil {
		return 1
	}
	ps, cutoff := s.producers, uint64(max(now-int64(s.retention.Seconds)*1000, 0))
	for ; len(p.queue) > 0 && p.queue[0].ID.Ms <= cutoff; work++ {
		s.forgetOldest(p)
	}
	if len(p.queue) == 0 {
		s.chargeProducers(-producerBytes - len(p.name))
		s.store.novelties--
		if ps.remove(p.number); ps.count == 0 {
			delete(s.store.tracking, s)
		}
	}
	return work + 1
}

// Sweep does a bounded share of ForgetTokens for all producers of all streams.
func (st *Store) Sweep(now int64) {
	budget := 4096
	for s := range st.tracking { // from a random one on
		ps := s.producers
		for left := len(ps.seats); left > 0 && ps.count > 0; left-- {
			ps.swept = (ps.swept + 1) % len(ps.seats)
			if budget -= s.forget(ps.seats[ps.swept].occupant, now); budget <= 0 {
				return
			}
		}
	}
}

// ContentToken derives a token from an entry's pairs, whatever their order. It
// equals Redis's, since replicas derive their own and files hold them.
func (s *Stream) ContentToken(pairs [][]byte) (token [16]byte) {
	var sum, xor xxh3.Uint128
	for i := 0; i < len(pairs); i += 2 {
		text := binary.LittleEndian.AppendUint64(append(s.store.buffer, pairs[i]...), uint64(len(pairs[i])))
		text = append(text, pairs[i+1]...)
		h := xxh3.Hash128(text)
		sum.Lo, sum.Hi, xor.Lo, xor.Hi = sum.Lo+h.Lo, sum.Hi+h.Hi, xor.Lo^h.Lo, xor.Hi^h.Hi
		s.store.keep(text)
	}
	binary.LittleEndian.PutUint64(token[:], sum.Lo^bits.RotateLeft64(xor.Hi, 1))
	binary.LittleEndian.PutUint64(token[8:], sum.Hi^bits.RotateLeft64(xor.Lo, 1))
	return token
}
