package rdb

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/keyspace"
)

// sampleStream has a little of everything, and if novel is set, of what needs the newest type.
func sampleStream(draft *keyspace.Entry, novel bool) {
	s := draft.NewStream()
	for i := range uint64(7) {
		pairs := [][]byte{[]byte("f" + strconv.Itoa(int(i/2))), []byte(strconv.Itoa(-1 << (6 * i)))}
		s.Add(stream.ID{Ms: 1 + i/2, Seq: 9 * (i % 2)}, pairs, stream.Limits{Entries: 3})
	}
	s.Delete(stream.ID{Ms: 1})
	g := s.AddGroup("g", stream.Progress{LastID: stream.ID{Ms: 3}, Read: stream.Unknown})
	for i, name := range []string{"b", "c"} {
		consumer := g.AddConsumer(name, stream.Times{Seen: 20, Active: 10})
		g.Assign(stream.Pending{ID: stream.ID{Ms: uint64(1 + i)}, Owner: consumer, Time: 10, Deliveries: 2})
	}
	if s.AddGroup("f", stream.Progress{}); novel {
		g.Assign(stream.Pending{ID: stream.ID{Ms: 3}})
		s.Retain(stream.Retention{Seconds: 5, Tokens: 2})
		s.Record([]byte("p"), []byte("t"), s.LastID)
	}
}

// Whatever a damaged payload restores must be a sound stream, which its own payload gives back.
func TestDamagedStreamPayloads(t *testing.T) {
	ks := newKeyspace(t)
	for novel, wantType := range map[bool]byte{false: typeStream2, true: typeStream5} {
		draft := ks.DB(0).NewDraft()
		sampleStream(draft, novel)
		sound := Dump(draft)
		draft.Delete()
		require.Equal(t, wantType, sound[0])
		body, refused := sound[:len(sound)-10], 0
		for at := 1; at < len(body); at++ {
			for bit := range 8 {
				damaged := []byte(string(body))
				if damaged[at] ^= 1 << bit; Restore(sealPayload(damaged, newestVersion), draft) != nil {
					refused++
					continue
				}
				first := Dump(draft)
				draft.Delete()
				require.NoError(t, Restore(first, draft), "bit %d at %d", bit, at)
				require.Equal(t, first, Dump(draft))
				draft.Delete()
			}
		}
		require.Greater(t, refused, 4*len(body))
		requireNoLeak(t, ks)
	}
}

// The oldest type has no counters, so they are worked out.
func TestOldestStreamType(t *testing.T) {
	var node listpackWriter
	node.start()
	node.integers(2, 0, 1, 7, 0, entryShared, 0, 0, 8, 4, entryShared, 1, 0, 9, 4)
	id := strings.Repeat("\x00", 7) + "\x05" + eightZeros
	group := text("g") + "\x05\x00" + "\x01" + id + eightZeros + "\x03" + "\x01" + text("c") + eightZeros + "\x01" + id
	body := "\x0f\x01" + text(id) + text(string(node.finish())) + "\x02\x06\x00" + "\x01" + group

	draft := newKeyspace(t).DB(0).NewDraft()
	require.NoError(t, Restore(sealPayload([]byte(body), writtenVersion), draft))
	s, _ := draft.Stream()
	require.Equal(t, stream.Counters{LastID: stream.ID{Ms: 6}, Added: 2}, s.Counters)
	g := s.Group([]byte("g"))
	require.Equal(t, stream.Progress{LastID: stream.ID{Ms: 5}, Read: 1}, g.Progress)
	pending, _ := g.Pending(stream.ID{Ms: 5})
	require.Equal(t, stream.Pending{ID: stream.ID{Ms: 5}, Owner: g.Consumer([]byte("c")), Deliveries: 3}, pending)
	draft.Delete()
}
