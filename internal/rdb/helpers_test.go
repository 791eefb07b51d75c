package rdb

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/keyspace"
)

func newKeyspace(t testing.TB) *keyspace.Keyspace {
	ks := keyspace.New(4, nil)
	ks.SetLoading(true)
	t.Cleanup(ks.Close)
	return ks
}

func testFile(t testing.TB, name string) []byte {
	file, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return file
}

func load(file []byte, ks *keyspace.Keyspace, o Options) (Info, error) {
	return Load(bytes.NewReader(file), int64(len(file)), ks, o)
}

// requireNoLeak empties a keyspace, which must free all of its memory.
func requireNoLeak(t testing.TB, ks *keyspace.Keyspace) {
	ks.SetLoading(false)
	for i := range ks.Databases() {
		ks.DB(i).Flush()
	}
	for ks.Tidy() {
	}
	ks.SetLoading(true)
	require.Zero(t, ks.Store.Heap.Used())
}

func encode(ks *keyspace.Keyspace, fields ...Aux) (file []byte) {
	snapshot := ks.StartSnapshot()
	e := NewEncoder(fields, snapshot.Outline(), Redis)
	var batch keyspace.Batch
	for more := true; more; {
		more = snapshot.Next(&batch)
		batch.Pieces(e.Add)
		file = append(file, e.Take(!more)...)
	}
	return file
}

// assemble makes a file of some records.
func assemble(header string, records ...string) []byte {
	file := []byte(header + strings.Join(records, "") + "\xff")
	return binary.LittleEndian.AppendUint64(file, Checksum(0, file))
}

func text(s string) string { return string(appendLength(nil, len(s))) + s }

func le32(n int) string { return string(binary.LittleEndian.AppendUint32(nil, uint32(n))) }

// A value has its items as the command that makes it would, those of a set in order.
type value struct {
	kind     keyspace.Kind
	items    []string
	deadline int64
}

// contents names each key by its database, a colon and its name.
type contents map[string]value

func contentsOf(ks *keyspace.Keyspace) contents {
	all := contents{}
	for i := range ks.Databases() {
		var names []string
		ks.DB(i).Scan(0, 1<<30, func(key []byte, _ keyspace.Kind) { names = append(names, string(key)) })
		for _, name := range names {
			all[strconv.Itoa(i)+":"+name] = valueOf(ks.DB(i).Find([]byte(name), nil, keyspace.ToPeek))
			ks.EndCommand()
		}
	}
	return all
}

func valueOf(e *keyspace.Entry) value {
	v := value{kind: e.Kind(), deadline: e.Deadline()}
	add := func(item []byte) bool { v.items = append(v.items, string(item)); return true }
	switch v.kind {
	case keyspace.String:
		add(e.Bytes())
	case keyspace.List:
		list, _ := e.List()
		list.Range(0, list.Len(), add)
	case keyspace.Set:
		set, _ := e.Set()
		set.All(add)
		slices.Sort(v.items)
	case keyspace.Hash:
		hash, _ := e.Hash()
		hash.All(func(name, value []byte) bool { return add(name) && add(value) })
	case keyspace.SortedSet:
		sorted, _ := e.SortedSet()
		for s := range sorted.All {
			v.items = append(v.items, strings.ToLower(strconv.FormatFloat(s.Score, 'g', -1, 64)), string(s.Member))
		}
	}
	return v
}

// expectedContents reads the commands from which the test files were made.
func expectedContents(t testing.TB) contents {
	kinds := map[string]keyspace.Kind{
		"SET": keyspace.String, "RPUSH": keyspace.List, "SADD": keyspace.Set, "HSET": keyspace.Hash, "ZADD": keyspace.SortedSet,
	}
	all, db := contents{}, "0"
	for line := range strings.Lines(string(testFile(t, "keys.txt"))) {
		words := strings.Fields(line)
		switch name, key := words[0], db+":"+words[1]; {
		case name == "SELECT":
			db = words[1]
		case name == "PEXPIREAT":
			deadline, err := strconv.ParseInt(words[2], 10, 64)
			require.NoError(t, err)
			all[key] = value{all[key].kind, all[key].items, deadline}
		case name == "SADD":
			all[key] = value{kind: keyspace.Set, items: slices.Sorted(slices.Values(words[2:]))}
		case kinds[name] != keyspace.None:
			all[key] = value{kind: kinds[name], items: words[2:]}
		}
	}
	return all
}
