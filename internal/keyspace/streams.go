package keyspace

import "github.com/redpoll/redpoll/datatypes/stream"

// StreamFeatures say what a file must be able to hold for the streams in it.
type StreamFeatures struct {
	Any bool
	// Novel is set if some stream is, in the sense of stream.Stream.Novel.
	Novel bool
}

func (ks *Keyspace) streamFeatures() StreamFeatures {
	some, novel := ks.streams.Census()
	return StreamFeatures{some, novel}
}

// Stream returns the key's stream, or nil if there is no key.
func (e *Entry) Stream() (*stream.Stream, error) {
	if err := e.expect(Stream); err != nil || !e.Exists() {
		return nil, err
	}
	s, _ := e.large().(*stream.Stream)
	return s, nil
}

// NewStream creates a key that does not exist, with an empty stream.
func (e *Entry) NewStream() *stream.Stream {
	s := e.db.ks.streams.New(e.db.ks.heap)
	e.kind = Stream
	e.SetLarge(s)
	return s
}

// Amended is Changed for a stream's groups and counters, which WATCH does not see.
func (e *Entry) Amended(event Event) {
	e.db.ks.countChange(e.hash)
	e.Notify(event)
}

// DestroyGroup removes a group from a stream, and frees it.
func (ks *Keyspace) DestroyGroup(s *stream.Stream, g *stream.Group) {
	s.RemoveGroup(g)
	ks.discard(g)
}

// SweepStreams has streams forget some of the tokens that have grown old.
func (ks *Keyspace) SweepStreams() { ks.streams.Sweep(ks.Now()) }

// streamBytes returns what streams keep on the Go heap.
func (ks *Keyspace) streamBytes() int64 { return int64(ks.streams.GoBytes()) }
