package stream

import (
	"encoding/binary"
	"fmt"
)

// A Ledger is a copy of all that a stream has besides its blocks.
type Ledger struct {
	Counters
	Count   int
	FirstID ID
	Groups  []GroupRecord
	Retention
	TokenCounts
	Producers []ProducerRecord
}

// A GroupRecord is a group in a Ledger.
type GroupRecord struct {
	Name string
	Progress
	Consumers []ConsumerRecord
	Pending   []PendingRecord // in the order of their IDs
}

// A ConsumerRecord is a consumer in a Ledger.
type ConsumerRecord struct {
	Name string
	Times
}

// A PendingRecord is a pending entry in a Ledger.
type PendingRecord struct {
	ID               ID
	Time, Deliveries int64
	// Owner is a position among the group's consumers, or NoOwner.
	Owner uint32
	// Turn orders entries that have the same time, and those that have no owner.
	Turn uint32
}

// A ProducerRecord is a producer in a Ledger.
type ProducerRecord struct {
	Name   string
	Tokens []Token // oldest first
}

// Adopt gives a stream that has only its blocks all that a ledger says. On an
// error the stream is fit only to be released.
func (s *Stream) Adopt(l *Ledger) error {
	s.Counters = l.Counters
	s.Rewind(l.LastID)
	for i := range l.Groups {
		if err := s.adoptGroup(&l.Groups[i]); err != nil {
			return err
		}
	}
	s.Retain(l.Retention)
	for _, p := range l.Producers {
		for _, t := range p.Tokens {
			s.Record([]byte(p.Name), []byte(t.Name), t.ID)
		}
	}
	if s.producers != nil || l.TokenCounts != (TokenCounts{}) {
		s.needProducers().TokenCounts = l.TokenCounts
	}
	return nil
}

func (s *Stream) adoptGroup(r *GroupRecord) error {
	if s.Group([]byte(r.Name)) != nil {
		return fmt.Errorf("the group %.100q appears twice", r.Name)
	}
	g := s.AddGroup(r.Name, r.Progress)
	for _, c := range r.Consumers {
		if g.Consumer([]byte(c.Name)) != nil {
			return fmt.Errorf("the consumer %.100q appears twice", c.Name)
		}
		g.AddConsumer(c.Name, c.Times) // Its number is its position.
	}
	for _, p := range r.Pending {
		g.pending.insert(s.store.heap, p.ID, delivery{p.Time, p.Deliveries, p.Owner, p.Turn})
		g.own(p.ID, p.Owner)
		g.ticket = max(g.ticket, p.Turn)
	}
	return nil
}

// A trailer is a ledger as varints and strings, which only this process reads.
type trailer []byte

func (t *trailer) put(numbers ...uint64) {
	for _, n := range numbers {
		*t = binary.AppendUvarint(*t, n)
	}
}

func (t *trailer) putText(text string) {
	t.put(uint64(len(text)))
	*t = append(*t, text...)
}

func (t *trailer) number() uint64 {
	n, next := varint(*t, 0)
	*t = (*t)[next:]
	return n
}

func (t *trailer) signed() int64 { return int64(t.number()) }
func (t *trailer) id() ID        { return ID{t.number(), t.number()} }

func (t *trailer) text() (text string) {
	size := t.number()
	text, *t = string((*t)[:size]), (*t)[size:]
	return text
}

// AppendTrailer implements datatypes.Trailed.
func (s *Stream) AppendTrailer(dst []byte) []byte {
	t, first := trailer(dst), s.FirstID()
	producers, _, counts := s.Tokens()
	t.put(s.LastID.Ms, s.LastID.Seq, s.MaxDeletedID.Ms, s.MaxDeletedID.Seq, s.Added, uint64(s.length), first.Ms, first.Seq)
	t.put(uint64(s.retention.Seconds), uint64(s.retention.Tokens), counts.Recorded, counts.Repeated, uint64(s.GroupCount()))
	for _, g := range s.Groups() {
		t.putGroup(g)
	}
	if t.put(uint64(producers)); producers > 0 {
		for _, p := range s.producers.sorted() {
			t.putText(p.name)
			t.put(uint64(len(p.queue)))
			for _, token := range p.queue {
				t.putText(token.Name)
				t.put(token.ID.Ms, token.ID.Seq)
			}
		}
	}
	return t
}

func (t *trailer) putGroup(g *Group) {
	t.putText(g.Name)
	t.put(g.LastID.Ms, g.LastID.Seq, uint64(g.Read), uint64(g.consumers.count))
	positions := make([]uint32, len(g.consumers.seats))
	for i, c := range g.Consumers() {
		positions[c.number] = uint32(i)
		t.putText(c.Name)
		t.put(uint64(c.Seen), uint64(c.Active))
	}
	t.put(uint64(g.pending.count))
	var previous record[delivery]
	g.pending.from(ID{}, func(r *record[delivery]) bool {
		d := r.value
		if d.owner != NoOwner {
			d.owner = positions[d.owner]
		}
		// Neighbours differ little, which keeps this copy small and quick.
		t.put(r.id.Ms-previous.id.Ms, r.id.Seq, uint64(d.time^previous.value.time), uint64(d.count), uint64(d.owner), uint64(d.ticket^previous.value.ticket))
		previous = *r
		return true
	})
}

// ReadTrailer decodes what AppendTrailer gave. Groups, consumers and producers are in the order of their names.
func ReadTrailer(bytes []byte) *Ledger {
	t := trailer(bytes)
	l := &Ledger{Counters: Counters{t.id(), t.id(), t.number()}, Count: int(t.number()), FirstID: t.id()}
	l.Retention, l.TokenCounts = Retention{int32(t.number()), int32(t.number())}, TokenCounts{t.number(), t.number()}
	for range t.number() {
		l.Groups = append(l.Groups, t.group())
	}
	for range t.number() {
		p := ProducerRecord{Name: t.text()}
		for range t.number() {
			p.Tokens = append(p.Tokens, Token{t.text(), t.id()})
		}
		l.Producers = append(l.Producers, p)
	}
	return l
}

func (t *trailer) group() GroupRecord {
	g := GroupRecord{Name: t.text(), Progress: Progress{t.id(), t.signed()}}
	for range t.number() {
		g.Consumers = append(g.Consumers, ConsumerRecord{t.text(), Times{t.signed(), t.signed()}})
	}
	g.Pending = make([]PendingRecord, t.number())
	var p PendingRecord
	for i := range g.Pending {
		p = PendingRecord{ID{p.ID.Ms + t.number(), t.number()}, p.Time ^ t.signed(), t.signed(), uint32(t.number()), p.Turn ^ uint32(t.number())}
		g.Pending[i] = p
	}
	return g
}
