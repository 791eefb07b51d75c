package rdb

import (
	"encoding/binary"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/keyspace"
)

func BenchmarkLoad(b *testing.B) {
	const items = 4_000_000
	count := string(appendLength(nil, items))
	name := func(file []byte, i int) []byte { return fmt.Appendf(append(file, 12), "key:%08d", i) }
	scored := func(file []byte, i int) []byte {
		return binary.LittleEndian.AppendUint64(name(file, i), math.Float64bits(float64(i)))
	}
	for _, c := range []struct {
		name, start string
		item        func(file []byte, i int) []byte
	}{
		{"strings", "\xfb" + count + "\x00", func(file []byte, i int) []byte { return name(name(append(file, typeString), i), i) }},
		{"set", "\x02" + key + count, name},
		{"zset-ascending", "\x05" + key + count, scored},
		{"zset-descending", "\x05" + key + count, func(file []byte, i int) []byte { return scored(file, items-i) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var records []byte
			for i := range items {
				records = c.item(records, i)
			}
			file := assemble("REDIS0009", c.start, string(records))
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				ks := keyspace.New(1, nil)
				_, err := load(file, ks, Options{})
				require.NoError(b, err)
				b.ReportMetric(float64(ks.Store.Heap.Used())/items, "B/item")
				ks.Close()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/items, "ns/item")
		})
	}
}

func BenchmarkChecksum(b *testing.B) {
	data := make([]byte, readBytes)
	for i := range data {
		data[i] = byte(i * i >> 3)
	}
	b.SetBytes(readBytes)
	for b.Loop() {
		Checksum(0, data)
	}
}
