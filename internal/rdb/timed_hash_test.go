package rdb

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/keyspace"
)

func le64(n int64) string { return string(binary.LittleEndian.AppendUint64(nil, uint64(n))) }

func fieldDeadlines(ks *keyspace.Keyspace) map[string]int64 {
	deadlines := map[string]int64{}
	ks.DB(0).Find([]byte("k"), nil, keyspace.ToPeek).Pieces(func(p *keyspace.Piece) {
		p.Body.Fields(&ks.Store.Scratch, func(name, value []byte, deadline int64) { deadlines[string(name)+"="+string(value)] = deadline })
	})
	return deadlines
}

func TestEveryFormOfTimedHash(t *testing.T) {
	key, a, b := text("k"), text("a")+text("x"), text("b")+text("y")
	packed := listpackOf(6, "\x81a\x02\x81x\x02\x32\x01\x81b\x02\x81y\x02\x00\x01")
	want := map[string]int64{"a=x": 50, "b=y": 0}
	for name, file := range map[string][]byte{
		"early":          assemble("REDIS0012", "\x16"+key+"\x02\x00"+b+"\x32"+a),
		"early listpack": assemble("REDIS0012", "\x17"+key+packed),
		"table":          assemble("REDIS0012", "\x18"+key+le64(48)+"\x02\x03"+a+"\x00"+b),
		"listpack":       assemble("REDIS0012", "\x19"+key+le64(50)+packed),
		"Valkey":         assemble("VALKEY080", "\x16"+key+"\x02"+b+le64(-1)+a+le64(50)),
	} {
		ks, again := newKeyspace(t), newKeyspace(t)
		_, err := load(file, ks, Options{})
		require.NoError(t, err, name)
		assert.Equal(t, want, fieldDeadlines(ks), name)

		info, err := load(encode(ks), again, Options{})
		require.NoError(t, err, name)
		assert.Equal(t, timedHashVersion, info.Version)
		assert.Equal(t, want, fieldDeadlines(again), name)

		ks.DB(0).Find([]byte("k"), nil, keyspace.ToWrite).Delete()
		assert.Equal(t, "REDIS0009", string(encode(ks)[:9]))
		requireNoLeak(t, again)
	}
}

func TestFieldDeadlinesOutOfRange(t *testing.T) {
	key, a := text("k"), text("a")+text("x")
	for cause, file := range map[string][]byte{
		"out of range":  assemble("REDIS0012", "\x18"+key+le64(-1)+"\x01\x02"+a),
		"not a number":  assemble("REDIS0012", "\x17"+key+listpackOf(3, "\x81a\x02\x81x\x02\x81z\x02")),
		"appears twice": assemble("REDIS0012", "\x16"+key+"\x02\x01"+a+"\x00"+a),
	} {
		ks := newKeyspace(t)
		_, err := load(file, ks, Options{})
		require.ErrorContains(t, err, cause)
		requireNoLeak(t, ks)
	}

	ks := newKeyspace(t)
	_, err := load(assemble("VALKEY080", "\x16"+key+"\x01"+a+le64(1<<62)), ks, Options{})
	require.NoError(t, err)
	assert.Equal(t, map[string]int64{"a=x": datatypes.MaxFieldDeadline}, fieldDeadlines(ks))
}
