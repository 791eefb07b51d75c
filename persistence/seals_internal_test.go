package persistence

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const sampleCommand = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$6\r\n#rp 1 \r\n"

// sealedFile returns an increment and where each of its writes starts. Seals vouch
// for the first three, and the last two were never synced.
func sealedFile(command string) (file []byte, starts []int64) {
	var synced int64
	for i, block := range []string{historyPrefix + "h\r\n", command, command, command, command} {
		size := int64(len(file))
		if starts = append(starts, size); i <= 3 {
			synced = size
		}
		file = append(file, appendSeal([]byte(block), size, seal{synced: synced, position: int64(i)})...)
	}
	return file, starts
}

func sealsOf(t *testing.T, file []byte) sealing {
	s, err := readSeals("log", io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
	require.NoError(t, err)
	return s
}

func TestSealsTellDamageFromATornEnd(t *testing.T) {
	file, starts := sealedFile(sampleCommand)
	require.Equal(t, sealing{history: "h", position: 4, sound: int64(len(file))}, sealsOf(t, file))
	for offset := range file {
		next, _ := slices.BinarySearch(starts, int64(offset)+1)
		start := starts[next-1]
		for _, flip := range []byte{1, 0x20, file[offset]} {
			damaged := bytes.Clone(file)
			damaged[offset] ^= flip
			d := sealsOf(t, damaged).damage
			require.NotNil(t, d, "offset %d", offset)
			require.Equal(t, Damage{Path: "log", Offset: start, Cause: d.Cause, Torn: start >= starts[3]}, *d, "offset %d", offset)
		}
		if s := sealsOf(t, file[:offset]); start > 0 {
			require.Equal(t, start, s.sound)
			require.Equal(t, int64(offset) > start, s.damage != nil && s.damage.Torn)
		}
	}
}

func TestValueCannotPassForASeal(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	inc, err := createIncrement(OS{}, path, part{}, "h", 0, "")
	require.NoError(t, err)
	forged := appendSeal([]byte("x"), inc.size, seal{synced: 1 << 40})
	require.True(t, holdsSeal(forged, inc.size))
	_, err = inc.append(forged, 1, "")
	require.NoError(t, errors.Join(err, inc.file.Close()))
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, sealing{history: "h", position: 1, sound: int64(len(file))}, sealsOf(t, file))
}

func TestSealsAcrossReads(t *testing.T) {
	for size := 256<<10 - 2*maxSealBytes; size < 256<<10; size++ {
		file, _ := sealedFile(strings.Repeat("x", size))
		require.Equal(t, int64(len(file)), sealsOf(t, file).sound, "size %d", size)
	}
}

func FuzzReadSeals(f *testing.F) {
	file, _ := sealedFile(sampleCommand)
	f.Add(file)
	f.Add([]byte(selectPrefix))
	f.Fuzz(func(t *testing.T, file []byte) {
		s := sealsOf(t, file)
		kept := sealsOf(t, file[:s.sound])
		require.Equal(t, sealing{history: s.history, position: s.position, mark: s.mark, sound: s.sound}, kept)
		require.Equal(t, s.sound < int64(len(file)), s.foreign || s.damage != nil)
	})
}

func FuzzCommandReaderCut(f *testing.F) {
	file, _ := sealedFile(sampleCommand)
	f.Add(file)
	f.Add([]byte("*1\r\n$5\r\nMULTI\r\n#x\r\n" + sampleCommand + "*1\r\n$4\r\nEXEC\r\n*1\r\n$999999999\r\n"))
	read := func(file []byte) error {
		r := commandReader{in: bytes.NewReader(file), size: int64(len(file))}
		return r.readAll(new(commandCount))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		err := read(file)
		if d := (*Damage)(nil); errors.As(err, &d) {
			require.Less(t, d.Offset, int64(len(file)))
			err = read(file[:d.Offset])
		}
		require.NoError(t, err, "cutting at the damage leaves a sound file")
	})
}
