package rdb

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/keyspace"
)

func allFiles() []string {
	return append(slices.Sorted(maps.Keys(soundFiles)), "redis-8.8-foreign.rdb", "valkey-9.1-foreign.rdb")
}

func TestDamageAtEveryOffset(t *testing.T) {
	for _, name := range allFiles() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ks, file := newKeyspace(t), testFile(t, name)
			// With these options the sound file loads, so any error is for the damage.
			_, sound := soundFiles[name]
			o := Options{KeysOnly: !sound}
			for at := range file {
				var e *Error
				_, err := load(file[:at], ks, o)
				require.ErrorAs(t, err, &e, "cut at %d", at)
				require.LessOrEqual(t, e.Offset, int64(at))
				requireNoLeak(t, ks)
				for bit := range 8 {
					file[at] ^= 1 << bit
					// Versions before 5 have no checksum to notice with.
					if info, err := load(file, ks, o); info.Version == 0 || info.Version >= 5 {
						require.ErrorAs(t, err, &e, "bit %d at %d", bit, at)
					}
					requireNoLeak(t, ks)
					file[at] ^= 1 << bit
				}
			}
		})
	}
}

func FuzzLoad(f *testing.F) {
	for _, name := range allFiles() {
		file := testFile(f, name)
		f.Add(append(file[:len(file)-8], eightZeros...), true)
	}
	for _, c := range oldRecords {
		if len(c.record) < 1000 {
			f.Add([]byte(c.header+c.record+"\xff"+eightZeros), false)
		}
	}
	ks := newKeyspace(f)
	f.Fuzz(func(t *testing.T, file []byte, keysOnly bool) {
		if info, err := load(file, ks, Options{KeysOnly: keysOnly}); err == nil {
			require.Len(t, contentsOf(ks), info.Keys)
		}
		requireNoLeak(t, ks)
	})
}

func FuzzRestore(f *testing.F) {
	for _, c := range oldRecords {
		if c.record[1:3] == key && len(c.record) < 1000 {
			f.Add([]byte(c.record[:1]+c.record[3:]), c.header == "VALKEY080")
		}
	}
	f.Add([]byte("\x0a"+ziplistOf("\x01a", "\xf1", "\xfe\x80", "\xc0\x00\x80")), false)
	f.Add([]byte("\x00\xc3\x04\x05\x00a\x40\x00"), false)
	ks := newKeyspace(f)
	f.Fuzz(func(t *testing.T, body []byte, valkey bool) {
		version := map[bool]string{false: "\x0e\x00", true: "\x50\x00"}[valkey]
		draft, again := ks.DB(0).NewDraft(), ks.DB(0).NewDraft()
		if Restore(slices.Concat(body, []byte(version+eightZeros)), draft) == nil {
			require.NoError(t, Restore(Dump(draft), again))
			require.Equal(t, draft.Kind(), again.Kind())
			require.NotEqual(t, keyspace.None, draft.Kind())
			require.Len(t, valueOf(again).items, len(valueOf(draft).items))
			draft.Delete()
			again.Delete()
		}
		requireNoLeak(t, ks)
	})
}
