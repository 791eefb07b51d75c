package keyspace

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/pack"
)

// A picture is every key's kind, deadline, length and contents, read from pieces.
type picture struct {
	values  map[string][]string
	current string
	scratch pack.Scratch
}

func (p *picture) add(piece *Piece) {
	if piece.First {
		p.current = fmt.Sprintf("%d %s", piece.DB, piece.Key)
		p.values[p.current] = append(p.values[p.current], fmt.Sprint(piece.Kind, piece.Deadline, piece.Len, piece.FieldDeadline), "")
	}
	items := p.values[p.current]
	switch piece.Kind {
	case String:
		items[1] += string(piece.Body.Bytes)
	case SortedSet:
		piece.Body.Scored(func(e datatypes.Scored) { items = append(items, fmt.Sprint(e.Score, string(e.Member))) })
	case Hash:
		piece.Body.Fields(&p.scratch, func(name, value []byte, deadline int64) {
			items = append(items, string(name), string(value), strconv.FormatInt(deadline, 10))
		})
	default:
		piece.Body.Items(&p.scratch, func(item []byte) { items = append(items, string(item)) })
	}
	p.values[p.current] = items
}

func changeAtRandom(t *rapid.T, ks *Keyspace) {
	defer ks.EndCommand()
	number := func(limit int) int { return rapid.IntRange(0, limit).Draw(t, "n") }
	db, kind := ks.DB(number(1)), Kind(1+number(4))
	e := db.named(kind.String() + strconv.Itoa(number(2)))
	from, count := number(3000), []int{1, 3, 200, 2500}[number(3)]
	switch action := number(19); {
	case action == 0:
		db.Flush()
	case action == 1:
		db.Swap(ks.DB(0))
	case action == 2:
		e.Delete()
	case action == 3 && e.Exists():
		e.SetDeadline(ks.now + int64(number(3)))
	case action == 4:
		ks.SetNow(ks.now + 2)
		ks.Sweep()
		ks.Tidy()
	case action == 5 && e.Exists():
		ks.DB(1 - db.Index).named(string(e.Name())).Take(e)
	case action == 6:
		for i := range count {
			db.named(strconv.Itoa(from+i)).SetString([]byte(strconv.Itoa(count)), NoDeadline)
		}
	case kind == String && action%2 == 0:
		e.SetString([]byte(strings.Repeat(strconv.Itoa(from), count*50)), NoDeadline)
	case kind == String && e.Exists():
		e.Splice(0, 1, 1+number(1))[0] = byte(from)
	case kind != String:
		for i := range count {
			edit(e, kind, action%2 == 0, []byte(strings.Repeat("m", from%3*20)+strconv.Itoa(from+i)), i*from%97)
		}
		e.Changed(Event{})
	}
}

func edit(e *Entry, kind Kind, add bool, item []byte, n int) {
	switch kind {
	case List:
		if l, _ := e.List(); add {
			l.Insert(n*l.Len()/96, item)
		} else {
			l.Trim(n%2 == 0, 1)
		}
	case Hash:
		if h, _ := e.Hash(); add {
			var f datatypes.Field
			h.Find(&f, item)
			h.PutUntil(&f, []byte(strconv.Itoa(n)), int64(len(item)%2)*(e.db.ks.now+int64(n%5)))
		} else {
			h.Delete(item)
		}
	case Set:
		if s, _ := e.Set(); add {
			s.Add(item)
		} else {
			s.Remove(item)
		}
	default:
		z, _ := e.SortedSet()
		if z.Remove(item); add {
			z.Add(datatypes.Scored{Score: float64(n), Member: item})
		}
	}
}

func TestSnapshotIsOfItsFirstInstant(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ks := New(2, &expiries{})
		defer ks.Close()
		ks.SetNow(1_000_000)
		for range 2 { // so that both values of the stamp have a turn
			for range 25 {
				changeAtRandom(t, ks)
			}
			want, got := picture{values: map[string][]string{}}, picture{values: map[string][]string{}}
			for i := range 2 {
				db := ks.DB(i)
				var keys []string
				db.Scan(0, 1<<30, func(key []byte, _ Kind) { keys = append(keys, string(key)) })
				for _, key := range keys {
					db.Find([]byte(key), nil, ToPeek).Pieces(want.add)
				}
			}
			snapshot := ks.StartSnapshot()
			var batch Batch
			for more := true; more; batch.Pieces(got.add) {
				for range rapid.IntRange(0, 12).Draw(t, "changes") {
					changeAtRandom(t, ks)
				}
				more = snapshot.Next(&batch)
			}
			require.True(t, maps.EqualFunc(want.values, got.values, slices.Equal))
		}
		ks.DB(0).Flush()
		ks.DB(1).Flush()
		for more := true; more; {
			more = ks.Tidy()
		}
		require.Zero(t, ks.heap.Used(), "a block leaked")
	})
}
