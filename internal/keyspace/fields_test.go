package keyspace

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/datatypes"
)

func (db *DB) timedHash(name string, fields int, deadline int64) *Entry {
	e := db.named(name)
	h, _ := e.Hash()
	for i := range fields {
		var f datatypes.Field
		h.Find(&f, []byte(strconv.Itoa(i)))
		h.PutUntil(&f, []byte("v"), deadline)
	}
	e.Changed(Event{})
	return e
}

func TestSweepTakesFieldsInSmallSteps(t *testing.T) {
	ks, seen := newKeyspace(t)
	db := ks.DB(0)
	db.timedHash("large", 50_000, ks.now+1)
	for i := range 100 {
		db.timedHash(strconv.Itoa(i), 500, ks.now+1)
	}
	db.timedHash("later", 1, ks.now+100)
	ks.SetNow(ks.now + 2)
	db.Find([]byte("large"), nil, ToRead)
	require.Empty(t, seen.fields, "a lookup swept a large hash")
	for before := 0; ks.Sweep(); before = len(seen.fields) {
		require.Less(t, len(seen.fields)-before, 2000)
	}
	require.Len(t, seen.fields, 100_000)
	require.EqualValues(t, 100_000, ks.Stats.ExpiredFields)
	require.Equal(t, []int{1, 1}, []int{db.Len(), db.TimedHashes()})

	ks.SetNow(ks.now + 100)
	for ks.Sweep() {
	}
	tidy(ks)
	require.Zero(t, ks.heap.Used())
}

func TestTimedHashesAreCountedAndSweptWhereverTheyGo(t *testing.T) {
	for _, fields := range []int{1, 100, 600} {
		ks, _ := newKeyspace(t)
		a, b := ks.DB(0), ks.DB(1)
		create := func(name string) *Entry { return a.timedHash(name, fields, ks.now+1) }
		create("deleted").Delete()
		create("overwritten").SetString([]byte("v"), NoDeadline)
		create("persisted")
		a.timedHash("persisted", fields, NoDeadline)
		create("replaced").Take(a.named("overwritten"))
		require.Zero(t, a.TimedHashes())

		b.named("moved").Take(create("moved"))
		b.named("copy").Take(create("copied").Clone())
		require.Equal(t, []int{1, 2}, []int{a.TimedHashes(), b.TimedHashes()})
		a.Swap(b)
		require.Equal(t, []int{2, 1}, []int{a.TimedHashes(), b.TimedHashes()})

		ks.SetNow(ks.now + 2)
		ks.SetPassive(true)
		require.False(t, ks.Sweep())
		h, _ := a.Find([]byte("moved"), nil, ToRead).Hash()
		require.Zero(t, h.Visible(1))
		require.Equal(t, 3, ks.TimedHashes())

		ks.SetPassive(false)
		for ks.Sweep() {
		}
		require.Equal(t, []int{0, 2, 0}, []int{a.Len(), b.Len(), ks.TimedHashes()})
	}
}

func TestRandomKeyRemovesFewExpiredKeys(t *testing.T) {
	ks, seen := newKeyspace(t)
	db := ks.DB(0)
	for i := range 20_000 {
		db.named(strconv.Itoa(i)).SetString(nil, ks.now+1)
	}
	ks.SetNow(ks.now + 2)
	_, found := db.RandomKey()
	require.False(t, found)

	db.named("live").SetString(nil, NoDeadline)
	key, _ := db.RandomKey()
	require.Equal(t, "live", string(key))
	require.LessOrEqual(t, len(seen.keys), 200)
}
