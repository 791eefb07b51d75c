package keyspace

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/datatypes"
)

type expiries struct{ keys, fields []string }

func (*expiries) KeyChanged(int, []byte)                {}
func (*expiries) KeyEvent(int, []byte, Event, [][]byte) {}
func (x *expiries) KeyExpired(_ int, key []byte)        { x.keys = append(x.keys, string(key)) }

func (x *expiries) FieldsExpired(_ int, _ []byte, fields [][]byte) {
	for _, field := range fields {
		x.fields = append(x.fields, string(field))
	}
}

func newKeyspace(t *testing.T) (*Keyspace, *expiries) {
	observer := &expiries{}
	ks := New(2, observer)
	ks.SetNow(1_000_000)
	t.Cleanup(ks.Close)
	return ks, observer
}

func (db *DB) named(name string) *Entry { return db.Find([]byte(name), nil, ToWrite) }

func tidy(ks *Keyspace) {
	for more := true; more; {
		more = ks.Tidy()
	}
}

// A value is a string, or a list whose elements are joined.
type value struct {
	kind     Kind
	text     string
	deadline int64
}

func valueOf(e *Entry) value {
	if e.Kind() != List {
		return value{e.Kind(), string(e.Bytes()), e.Deadline()}
	}
	var text strings.Builder
	list, _ := e.List()
	list.Range(0, list.Len(), func(element []byte) bool { text.Write(element); return true })
	return value{List, text.String(), e.Deadline()}
}

type model struct {
	*rand.Rand
	t   *testing.T
	ks  *Keyspace
	dbs [2]map[string]value
}

func (m *model) name() string {
	return strings.Repeat(string(rune('a'+m.IntN(2))), []int{0, 1, 9, 254, 255, 256, 1000}[m.IntN(7)])
}

func (m *model) text() string {
	text := make([]byte, []int{0, 8, 250, 250, 3000}[m.IntN(5)]+m.IntN(10))
	for i, first := 0, m.Uint32(); i < len(text); i++ {
		text[i] = byte(first + uint32(i%251))
	}
	return string(text)
}

func (m *model) deadline() int64 { return m.Int64N(2) * (m.ks.now + m.Int64N(100) + m.Int64N(8)/7<<60) }

func (m *model) lookUp(db int, name string) (*Entry, value) {
	e := m.ks.DB(db).named(name)
	if v := m.dbs[db][name]; v.deadline != NoDeadline && v.deadline < m.ks.now {
		delete(m.dbs[db], name)
	}
	require.Equal(m.t, m.dbs[db][name], valueOf(e))
	return e, m.dbs[db][name]
}

func (m *model) edit(e *Entry, v value) value {
	switch op, text := m.IntN(10), m.text(); {
	case op < 2:
		v = value{String, text, m.deadline()}
		e.SetString([]byte(text), v.deadline)
	case op < 5 && v.kind != List:
		_, err := e.Text()
		require.NoError(m.t, err)
		at := m.IntN(len(v.text) + 1)
		end := at + m.IntN(len(v.text)-at+1)
		copy(e.Splice(at, end-at, len(text))[at:], text)
		v.kind, v.text = String, v.text[:at]+text+v.text[end:]
	case op < 7 && v.kind != String:
		list, err := e.List()
		require.NoError(m.t, err)
		list.Push(datatypes.Right, []byte(text))
		v.kind, v.text = List, v.text+text
	case op < 8 && v.kind != None:
		v.deadline = m.deadline()
		e.SetDeadline(v.deadline)
	default:
		e.Delete()
		v = value{}
	}
	return v
}

func (m *model) step() {
	db, name, otherDB, otherName := m.IntN(2), m.name(), m.IntN(2), m.name()
	e, v := m.lookUp(db, name)
	switch op := m.IntN(200); {
	case op == 0:
		m.ks.DB(db).Flush()
		clear(m.dbs[db])
	case op == 1:
		m.ks.DB(0).Swap(m.ks.DB(1))
		m.dbs[0], m.dbs[1] = m.dbs[1], m.dbs[0]
	case op < 40 && v.kind != None && (db != otherDB || name != otherName):
		target, _ := m.lookUp(otherDB, otherName)
		if op%2 == 0 {
			target.Take(e.Clone())
		} else {
			target.Take(e)
			delete(m.dbs[db], name)
		}
		m.dbs[otherDB][otherName] = v
		require.Equal(m.t, v, valueOf(target))
	default:
		v = m.edit(e, v)
		require.Equal(m.t, v, valueOf(e))
		if m.dbs[db][name] = v; v.kind == None {
			delete(m.dbs[db], name)
		}
	}
	m.ks.EndCommand()
}

func (m *model) sweepAndCheck() {
	for more := true; more; {
		more = m.ks.Sweep()
	}
	for i, want := range m.dbs {
		db, deadlines := m.ks.DB(i), 0
		for name, v := range want {
			if v.deadline >= m.ks.now {
				deadlines++
			} else if v.deadline != NoDeadline {
				delete(want, name)
			}
		}
		require.Equal(m.t, len(want), db.Len())
		count, _ := db.Deadlines()
		require.Equal(m.t, deadlines, count)
		var names []string
		require.Zero(m.t, db.Scan(0, 100, func(key []byte, kind Kind) {
			require.Equal(m.t, want[string(key)].kind, kind)
			names = append(names, string(key))
		}))
		slices.Sort(names)
		require.Equal(m.t, slices.Sorted(maps.Keys(want)), names)
	}
}

func TestKeyspaceMatchesMaps(t *testing.T) {
	ks, _ := newKeyspace(t)
	m := &model{rand.New(rand.NewPCG(5, 5)), t, ks, [2]map[string]value{{}, {}}}
	for i := range 20_000 {
		m.step()
		if ks.SetNow(ks.now + m.Int64N(2)); i%100 == 0 {
			m.sweepAndCheck()
			ks.Tidy()
		}
	}
	for db := range m.dbs {
		for name := range m.dbs[db] {
			ks.DB(db).named(name).Delete()
		}
	}
	tidy(ks)
	require.Zero(t, ks.heap.Used())
	ks.DB(0).named("again").SetString(nil, ks.now)
	require.True(t, ks.DB(0).named("again").Exists())
}

func TestSweeperRemovesExactlyTheExpired(t *testing.T) {
	ks, expired := newKeyspace(t)
	random, start := rand.New(rand.NewPCG(6, 6)), ks.now
	due := map[int64][]string{}
	for i := range 30_000 {
		name := strconv.Itoa(i)
		e := ks.DB(i % 2).named(name)
		e.SetString(e.Name(), start+random.Int64N(50))
		if i%100 == 0 {
			e.SetDeadline(NoDeadline)
		} else if i%3 == 0 {
			e.SetDeadline(start + random.Int64N(50))
		}
		due[e.Deadline()] = append(due[e.Deadline()], name)
		ks.EndCommand()
	}
	for ; ks.now <= start+50; ks.SetNow(ks.now + 1) {
		for more := true; more; {
			more = ks.Sweep()
		}
		slices.Sort(expired.keys)
		require.Equal(t, slices.Sorted(slices.Values(due[ks.now-1])), expired.keys)
		expired.keys = nil
	}
	require.Equal(t, len(due[NoDeadline]), ks.DB(0).Len()+ks.DB(1).Len())
}

func TestLargeValuesAreFreedInSmallSteps(t *testing.T) {
	const members = 50_000
	for name, remove := range map[string]func(db *DB){
		"delete":    func(db *DB) { db.named("big").Delete() },
		"overwrite": func(db *DB) { e := db.named("big"); e.SetString(nil, NoDeadline); e.Delete() },
		"expire":    func(db *DB) { db.named("big").SetDeadline(1); db.ks.Sweep() },
		"flush":     (*DB).Flush,
	} {
		t.Run(name, func(t *testing.T) {
			ks, _ := newKeyspace(t)
			z, err := ks.DB(0).named("big").SortedSet()
			require.NoError(t, err)
			for i := range members {
				z.Add(datatypes.Scored{Score: float64(i), Member: []byte("a member of some length " + strconv.Itoa(i))})
			}
			full := ks.heap.Used()
			remove(ks.DB(0))
			require.Zero(t, ks.DB(0).Len())
			require.Equal(t, 1, ks.Garbage())
			for used, more := full, true; more; used = ks.heap.Used() {
				more = ks.Tidy()
				require.Less(t, used-ks.heap.Used(), full/10)
			}
			require.Zero(t, ks.heap.Used())
		})
	}
}

func TestAnEmptiedCollectionLosesItsKey(t *testing.T) {
	ks, _ := newKeyspace(t)
	for _, size := range []int{1, 10_000} {
		e, member := ks.DB(0).named("set"), make([]byte, size)
		set, err := e.Set()
		require.NoError(t, err)
		set.Add(member)
		e.Changed(Event{})
		_, err = ks.DB(0).named("set").List()
		require.ErrorIs(t, err, ErrWrongType)
		set.Remove(member)
		e.Changed(Event{})
		require.Zero(t, ks.DB(0).Len())
	}
}

// A command that runs between the prefetch and the lookup must not make the hint mislead.
func TestStaleHints(t *testing.T) {
	for name, change := range map[string]func(db *DB){
		"nothing": func(*DB) {},
		"deleted": func(db *DB) { db.named("k").Delete() },
		"moved":   func(db *DB) { db.named("k").SetString(make([]byte, 100), NoDeadline) },
		"flushed": func(db *DB) { db.Flush() },
		"swapped": func(db *DB) { db.Swap(db.ks.DB(1)) },
	} {
		ks, _ := newKeyspace(t)
		db := ks.DB(0)
		for i := range 10_000 { // so that a flush leaves the record in place for now
			db.named(strconv.Itoa(i)).SetString(nil, NoDeadline)
		}
		db.named("k").SetString([]byte("v"), NoDeadline)
		var p Prefetcher
		p.Add(db, 1, ks.Store.Hash([]byte("k")))
		p.Prepare(ks, 1)
		change(db)
		require.Equal(t, db.named("k").ref, db.Find([]byte("k"), &p.Hints[0], ToPeek).ref, name)
		require.Equal(t, ks.DB(1).named("k").ref, ks.DB(1).Find([]byte("k"), &p.Hints[0], ToPeek).ref, name)
	}
}

func TestTidyRecoversHoles(t *testing.T) {
	ks, _ := newKeyspace(t)
	db := ks.DB(0)
	const keys = 40_000
	value := func(i int) []byte { return []byte(strings.Repeat(strconv.Itoa(i), 10+i%3*40)) }
	for i := range keys {
		db.named(strconv.Itoa(i)).SetString(value(i), NoDeadline)
		z, _ := db.named("z" + strconv.Itoa(i%10)).SortedSet()
		z.Add(datatypes.Scored{Member: value(i)})
		ks.EndCommand()
	}
	for i := range keys {
		if i%10 != 0 {
			db.named(strconv.Itoa(i)).Delete()
			db.named("z" + strconv.Itoa(i%10)).Delete()
			ks.EndCommand()
		}
	}
	for ks.Garbage() > 0 {
		ks.Tidy()
	}
	require.Greater(t, ks.heap.Waste(), ks.heap.Used())
	for more := true; more; {
		more = ks.Tidy()
	}
	require.Less(t, ks.heap.Waste(), ks.heap.Used()/8)
	for i := 0; i < keys; i += 10 {
		require.Equal(t, value(i), db.named(strconv.Itoa(i)).Bytes())
		z, _ := db.named("z0").SortedSet()
		_, found := z.Score(value(i))
		require.True(t, found)
		ks.EndCommand()
	}
}
