package rdb

import (
	"bytes"
	"errors"
	"hash/crc64"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/keyspace"
)

var soundFiles = map[string]int{"redis-7.0.rdb": 10, "redis-8.8.rdb": 14, "valkey-9.1.rdb": 80, "redpoll-0.1.rdb": 9}

// An interruptedReader gives few bytes at a time, and ends a command before each, as a server may.
type interruptedReader struct {
	io.Reader
	ks   *keyspace.Keyspace
	most int
}

func (r interruptedReader) Read(p []byte) (int, error) {
	r.ks.EndCommand()
	r.ks.Store.Scratch.Copy(bytes.Repeat([]byte{'!'}, 100))
	r.ks.ForgetNames()
	return r.Reader.Read(p[:min(len(p), r.most)])
}

func TestFilesOfEachServer(t *testing.T) {
	want := expectedContents(t)
	for name, version := range soundFiles {
		for _, most := range []int{1, 7, readBytes} {
			ks, file := newKeyspace(t), testFile(t, name)
			followed := append(slices.Clone(file), "*1\r\n$4\r\nPING\r\n"...)
			info, err := Load(interruptedReader{bytes.NewReader(followed), ks, most}, int64(len(followed)), ks, Options{})
			require.NoError(t, err, name)
			assert.Equal(t, want, contentsOf(ks), name)
			assert.Equal(t, Info{Version: version, Aux: info.Aux, Size: int64(len(file)), Keys: len(want)}, info, name)
			assert.Equal(t, "64", info.Field("redis-bits"), name)

			header, err := ReadHeader(bytes.NewReader(file), int64(len(file)))
			require.NoError(t, err, name)
			assert.Equal(t, Info{Version: version, Aux: info.Aux}, header, name)
		}
	}
}

func TestOptions(t *testing.T) {
	file := testFile(t, "redis-8.8.rdb")
	for before, gone := range map[int64][]string{7258118400123: nil, 7258118400124: {"0:timed"}, 7258118400457: {"0:timed", "0:hash"}} {
		ks, want := newKeyspace(t), expectedContents(t)
		info, err := load(file, ks, Options{SkipExpiredBefore: before})
		require.NoError(t, err)
		for _, key := range gone {
			delete(want, key)
		}
		assert.Equal(t, want, contentsOf(ks))
		assert.Equal(t, len(gone), info.Expired)
		requireNoLeak(t, ks)
	}

	ks, want := newKeyspace(t), expectedContents(t)
	_, err := load(file, ks, Options{KeysOnly: true})
	require.NoError(t, err)
	for key, v := range want {
		want[key] = value{keyspace.String, []string{""}, v.deadline}
	}
	assert.Equal(t, want, contentsOf(ks))
	requireNoLeak(t, ks)
}

func TestDataThatCannotBeHeld(t *testing.T) {
	file := testFile(t, "redis-8.8-foreign.rdb")
	info, err := load(file, newKeyspace(t), Options{KeysOnly: true})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{`the key "array" holds an array`, `the key "vectors" holds a value of the module type vectorset`}, info.Unsupported)

	_, err = load(file, newKeyspace(t), Options{})
	var e *Error
	require.ErrorAs(t, err, &e)
	assert.True(t, e.Unsupported)
	assert.Contains(t, e.Cause, info.Unsupported[0])
}

func TestStreamsAndTimedHashesLoad(t *testing.T) {
	for name, timedHashes := range map[string]int{"redis-7.0-foreign.rdb": 0, "valkey-9.1-foreign.rdb": 2} {
		ks := newKeyspace(t)
		_, err := load(testFile(t, name), ks, Options{})
		require.NoError(t, err, name)
		assert.Equal(t, keyspace.Stream, contentsOf(ks)["0:stream"].kind, name)
		assert.Equal(t, timedHashes, ks.TimedHashes(), name)
	}
}

func listpackOf(count int, entries string) string {
	return text(le32(7+len(entries)) + le32(count)[:2] + entries + "\xff")
}

func ziplistOf(entries ...string) string {
	body, previous := "", 0
	for _, entry := range entries {
		if previous < 254 {
			entry = le32(previous)[:1] + entry
		} else {
			entry = "\xfe" + le32(previous) + entry
		}
		body, previous = body+entry, len(entry)
	}
	return text(le32(11+len(body)) + le32(10+len(body)-previous) + le32(len(entries))[:2] + body + "\xff")
}

const (
	key        = "\x01k"
	eightZeros = "\x00\x00\x00\x00\x00\x00\x00\x00"
	moduleID   = "\x81" + eightZeros
)

var (
	wide = strings.Repeat("w", 300)
	edge = strings.Repeat("e", 16378) // as a listpack's entry, it just fills a back-length of two bytes
)

// oldRecords are in forms that no current server writes, or not readily.
var oldRecords = map[string]struct {
	header, record string
	kind           keyspace.Kind
	items          []string
}{
	"zipmap": {"REDIS0002", "\x09" + key + text("\x02\x01b\x01\x02x..\x01a\xfe"+le32(300)+"\x00"+wide+"\xff"),
		keyspace.Hash, []string{"b", "x", "a", wide}},
	"ziplist": {"REDIS0006", "\x0a" + key + ziplistOf("\x01a", text(wide), text(edge+wide), "\xf1", "\xfd", "\xfe\x80", "\xc0\x00\x80",
		"\xf0\xff\xff\x7f", "\xd0\x00\x00\x00\x80", "\xe0\x00\x00\x00\x00\x01\x00\x00\x00"),
		keyspace.List, []string{"a", wide, edge + wide, "0", "12", "-128", "-32768", "8388607", "-2147483648", "4294967296"}},
	"ziplist of scores": {"REDIS0006", "\x0c" + key + ziplistOf("\x01a", "\x031.5", "\x01b", "\xf3"), keyspace.SortedSet, []string{"1.5", "a", "2", "b"}},
	"ziplist of fields": {"REDIS0009", "\x0d" + key + ziplistOf("\x01b", "\xf2", "\x01a", "\x00"), keyspace.Hash, []string{"b", "1", "a", ""}},
	"list of ziplists":  {"REDIS0007", "\x0e" + key + "\x03" + ziplistOf("\x01a") + ziplistOf() + ziplistOf("\x01b"), keyspace.List, []string{"a", "b"}},
	"scores as text": {"REDIS0001", "\x03" + key + "\x03\x01a\xfe\x01b\xff\x01c\x040.25",
		keyspace.SortedSet, []string{"-inf", "b", "0.25", "c", "+inf", "a"}},
	"both back-lengths": {"REDIS0010", "\x12" + key + "\x01\x02" + listpackOf(unknownCount, "\xf0"+le32(16378)+edge+"\x00\xff\xff\xf0"+le32(16378)+edge+"\x7f\xff"),
		keyspace.List, []string{edge, edge}},
	"no field deadline":           {"REDIS0012", "\x18" + key + eightZeros + "\x01\x00\x01f\x01v", keyspace.Hash, []string{"f", "v"}},
	"no field deadline, early":    {"REDIS0012", "\x16" + key + "\x01\x00\x01f\x01v", keyspace.Hash, []string{"f", "v"}},
	"no field deadline, listpack": {"REDIS0012", "\x19" + key + eightZeros + listpackOf(3, "\x81f\x02\x81v\x02\x00\x01"), keyspace.Hash, []string{"f", "v"}},
	"no field deadline, Valkey":   {"VALKEY080", "\x16" + key + "\x01\x01f\x01v" + strings.Repeat("\xff", 8), keyspace.Hash, []string{"f", "v"}},
	"slot import":                 {"VALKEY080", "\xf3\x03job\x01\x01\x02\x00" + key + "\x01v", keyspace.String, []string{"v"}},
	"slot sizes, an unused module, an empty list": {"REDIS0014", "\xf4\x01\x01\x00\xf7" + moduleID + "\x02\x02\x02\x00\x00\x01\x01e\x00\x00" + key + "\x01v",
		keyspace.String, []string{"v"}},
}

func TestOldRecords(t *testing.T) {
	for name, c := range oldRecords {
		ks := newKeyspace(t)
		_, err := load(assemble(c.header, c.record), ks, Options{})
		require.NoError(t, err, name)
		assert.Equal(t, contents{"0:k": {kind: c.kind, items: c.items}}, contentsOf(ks), name)
	}
}

func TestDeadlineInSecondsWithoutChecksum(t *testing.T) {
	record := "\xfd" + le32(1500) + "\xfa\x01n\x01v\x00" + key + "\x01v\xff"
	for _, file := range []string{"REDIS0004" + record, "REDIS0005" + record + eightZeros} {
		ks := newKeyspace(t)
		_, err := load([]byte(file), ks, Options{})
		require.NoError(t, err)
		assert.Equal(t, contents{"0:k": {keyspace.String, []string{"v"}, 1_500_000}}, contentsOf(ks))
	}
}

func TestErrorsSayWhatAndWhere(t *testing.T) {
	const huge = "\x81\x00\x00\x01\x00\x00\x00\x00\x00"
	for _, c := range []struct {
		record string
		want   Error
	}{
		{"\x00" + key + "\x00\x00" + key + "\x00", Error{13, `the key "k" appears twice in database 0`, false}},
		{"\x00" + key + "\x00\x01" + key + "\x01\x00", Error{13, `the key "k" appears twice`, false}},
		{"\x02" + key + "\x02\x011\xc0\x01", Error{17, `the member "1" appears twice, in the key "k"`, false}},
		{"\x04" + key + "\x02\x01f\x00\x01f\x00", Error{19, `the field "f" appears twice`, false}},
		{"\x03" + key + "\x02\x01m\xfe\x01m\xff", Error{19, `the member "m" appears twice`, false}},
		{"\x03" + key + "\x01\x01m\xfd", Error{16, "a score is not a number", false}},
		{"\x10" + key + listpackOf(1, "\x01\x01"), Error{12, "lacks its last item", false}},
		{"\x14" + key + listpackOf(1, "\x01\x02"), Error{12, "a listpack is damaged", false}},
		{"\x0b" + key + text(le32(2)+le32(2)+"\x02\x00\x01\x00"), Error{12, "intset is damaged", false}},
		{"\xfe\x04", Error{9, "database 4 is beyond", false}},
		{"\x08", Error{9, "unknown type or opcode 8", false}},
		{"\x00" + key + huge, Error{12, "a length of 1099511627776", false}},
		{"\xfb" + huge + huge + "\x01" + key + huge, Error{31, "a length of 1099511627776", false}},
		{"\x00" + key + "\xc3\x02" + huge + "\x00a", Error{12, "2 compressed bytes cannot hold", false}},
		{"\x00" + key + "\xc3\x02\x03\x20\x00", Error{12, causeBadLZF, false}},
		{"\x06" + key + moduleID, Error{12, "only the module can read", true}},
		{"\xf7" + moduleID + "\x02\x02\x05\x05index\x00", Error{9, "data of the module type AAAAAAAAA", true}},
		{"\xf3\x01....\x02\x01\x00\x00" + key + "\x00", Error{18, `the key "k" holds a module's metadata`, true}},
		{"\xf6\x01f\x03LUA\x00\x01x", Error{9, "a function library", true}},
		{"\x1c" + key + "\x00\x00", Error{9, `the key "k" holds an array`, true}},
	} {
		ks := newKeyspace(t)
		_, err := load(assemble("REDIS0014", c.record), ks, Options{})
		var e *Error
		require.ErrorAs(t, err, &e, c.want.Cause)
		assert.Contains(t, e.Cause, c.want.Cause)
		assert.Equal(t, Error{c.want.Offset, e.Cause, c.want.Unsupported}, *e)
		requireNoLeak(t, ks)
	}
	_, err := load(assemble("REDIS0015"), newKeyspace(t), Options{})
	assert.Equal(t, &Error{0, "the format REDIS0015 is not supported", true}, err)
}

func TestReadErrorIsNotCalledDamage(t *testing.T) {
	failure, file := errors.New("disk failure"), testFile(t, "redis-8.8.rdb")
	_, err := Load(io.MultiReader(bytes.NewReader(file[:200]), iotest.ErrReader(failure)), int64(len(file)), newKeyspace(t), Options{})
	assert.ErrorIs(t, err, failure)
}

// fillLarge makes values that outgrow the packed forms, a batch and the read buffer.
func fillLarge(ks *keyspace.Keyspace) {
	db, random := ks.DB(1), rand.NewChaCha8([32]byte{})
	named := func(name string) *keyspace.Entry { return db.Find([]byte(name), nil, keyspace.ToWrite) }
	list, _ := named("list").List()
	set, _ := named("set").Set()
	sorted, _ := named("zset").SortedSet()
	for i := range 2 * minPrefetchedMembers {
		item := strconv.AppendInt(nil, int64(i), 10+i%2*26)
		list.Push(datatypes.Right, item)
		if set.Add(item) {
			sorted.Add(datatypes.Scored{Score: float64(i%100) / 8, Member: item})
		}
		e := ks.DB(i%4).Find(item, nil, keyspace.ToWrite)
		e.SetString(bytes.Repeat(item, []int{0, 1, 2, 3, 200}[i%5]), int64(i%3))
		e.Done()
	}
	for _, size := range []int{readBytes - 1, readBytes, readBytes + 1, 3 * readBytes} {
		long := make([]byte, size)
		_, _ = random.Read(long)
		list.Push(datatypes.Left, long)
		named(string(long)).SetString(long, keyspace.NoDeadline)
	}
	ks.EndCommand()
}

func TestRoundTrip(t *testing.T) {
	ks := newKeyspace(t)
	_, err := load(testFile(t, "redis-8.8.rdb"), ks, Options{})
	require.NoError(t, err)
	fillLarge(ks)
	want, file := contentsOf(ks), encode(ks)

	loaded := newKeyspace(t)
	_, err = Load(interruptedReader{bytes.NewReader(file), loaded, readBytes}, int64(len(file)), loaded, Options{})
	require.NoError(t, err)
	require.Equal(t, want, contentsOf(loaded))

	requireNoLeak(t, loaded)
	info, err := load(file, loaded, Options{KeysOnly: true})
	require.NoError(t, err)
	assert.Equal(t, len(want), info.Keys)
	assert.Zero(t, loaded.Garbage())
	requireNoLeak(t, loaded)
}

func TestMostElementsBoundsWhatIsBuilt(t *testing.T) {
	// Version 4 has no checksum. The set's third member repeats its first.
	file := []byte("REDIS0004\x02\x01k\x03\x01a\x01b\x01a\xff")
	_, err := load(file, newKeyspace(t), Options{KeysOnly: true, MostElements: 3})
	require.ErrorContains(t, err, "appears twice")
	info, err := load(file, newKeyspace(t), Options{KeysOnly: true, MostElements: 2})
	require.NoError(t, err)
	assert.Equal(t, 1, info.Keys)
	_, err = load(file[:len(file)-2], newKeyspace(t), Options{KeysOnly: true, MostElements: 2})
	require.Error(t, err)
}

func TestChecksum(t *testing.T) {
	assert.Equal(t, uint64(0xE9C6D914C4B8D9CA), Checksum(0, []byte("123456789")))
	data, table := make([]byte, 100), crc64.MakeTable(0x95AC9329AC4BC9B5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for cut := range data {
		assert.Equal(t, ^crc64.Update(^uint64(0), table, data), Checksum(Checksum(0, data[:cut]), data[cut:]))
	}
}
