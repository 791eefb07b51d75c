package persistence

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"strconv"
)

// Each write to an increment ends with a seal, an annotation that Redis passes over:
//
//	#rp BLOCK SYNCED POSITION [MARK] LINE
//
// MARK is the place in a replication stream, if there is one. The rest are in
// hex. BLOCK is the CRC-32C of the bytes since the seal before. SYNCED is
// how much of the file was on disk when this write was made, and POSITION is that
// of the last change in it. LINE is the CRC-32C of the line up to there, seeded
// with the seal's offset, so a seal can be trusted even when what precedes it is
// damaged. That is what tells damage from a write that a power cut tore: damage
// lies below some seal's SYNCED. A reader skips fields that it does not know
// before LINE.
//
// An increment begins with a sealed line that names its history.
const (
	sealPrefix    = "#rp "
	historyPrefix = "#redpoll history="
	maxSealBytes  = 256
	// Redis begins whatever it appends with this, and so a block of ours never does.
	selectPrefix = "*2\r\n$6\r\nSELECT\r\n"
	blankLine    = "#\r\n"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type seal struct {
	block            uint32
	synced, position int64
	mark             string
}

func lineSum(offset int64, line []byte) uint32 {
	return crc32.Update(uint32(offset^offset>>32), castagnoli, line)
}

// appendSeal seals a block that will be written at an offset.
func appendSeal(block []byte, offset int64, s seal) []byte {
	start := len(block)
	sum := crc32.Checksum(block, castagnoli)
	block = append(block, sealPrefix...)
	for _, n := range [...]int64{int64(sum), s.synced, s.position} {
		block = append(strconv.AppendInt(block, n, 16), ' ')
	}
	if s.mark != "" {
		block = append(append(block, s.mark...), ' ')
	}
	block = strconv.AppendUint(block, uint64(lineSum(offset+int64(start), block[start:])), 16)
	return append(block, "\r\n"...)
}

// parseSeal reads the seal that text starts with. size is 0 if there is none.
func parseSeal(text []byte, offset int64) (s seal, size int) {
	line, _, whole := bytes.Cut(text[:min(len(text), maxSealBytes)], []byte("\r\n"))
	lastAt := bytes.LastIndexByte(line, ' ') + 1
	var buffer [8]byte
	if !whole || !bytes.Equal(line[lastAt:], strconv.AppendUint(buffer[:0], uint64(lineSum(offset, line[:lastAt])), 16)) {
		return s, 0
	}
	var fields [3]int64
	rest := line[len(sealPrefix):lastAt]
	for i := range fields {
		var word []byte
		var err error
		word, rest, _ = bytes.Cut(rest, []byte(" "))
		if fields[i], err = strconv.ParseInt(string(word), 16, 64); err != nil {
			return s, 0
		}
	}
	mark, _, _ := bytes.Cut(rest, []byte(" "))
	return seal{uint32(fields[0]), fields[1], fields[2], string(mark)}, len(line) + 2
}

// holdsSeal reports whether bytes that lay at an offset would have a valid seal in them.
func holdsSeal(text []byte, offset int64) bool {
	for at := 0; ; at++ {
		found := bytes.Index(text[at:], []byte(sealPrefix))
		if at += found; found < 0 {
			return false
		}
		if _, size := parseSeal(text[at:], offset+int64(at)); size > 0 {
			return true
		}
	}
}

// A sealing is what the seals of a file say.
type sealing struct {
	history, mark string
	position      int64
	// sound is how much is sealed and whole. It is 0 in a file that has no seals.
	sound int64
	// foreign is set if another server wrote the rest, which Redis's rules must judge.
	foreign bool
	damage  *Damage
}

// readSeals verifies a file's checksums.
func readSeals(path string, r *io.SectionReader) (s sealing, err error) {
	var synced, lastSealEnd int64
	err = eachSeal(r, func(found seal, block uint32, end int64) {
		if block == found.block && s.sound == lastSealEnd {
			s.sound, s.position, s.mark = end, found.position, found.mark
		}
		synced, lastSealEnd = max(synced, found.synced), end
	})
	if err != nil {
		return s, err
	}
	head, headErr := peek(r, 0, maxSealBytes)
	rest, restErr := peek(r, s.sound, len(selectPrefix))
	if err := errors.Join(headErr, restErr); err != nil {
		return s, err
	}
	if s.sound > 0 {
		line, _, _ := bytes.Cut(head, []byte("\r\n"))
		s.history = string(bytes.TrimPrefix(line, []byte(historyPrefix)))
	}
	switch {
	case lastSealEnd == 0:
		s.foreign = r.Size() > 0
	case s.sound == r.Size():
	case synced > s.sound:
		s.damage = &Damage{Path: path, Offset: s.sound, Cause: "the write that starts here does not match its checksum"}
	case s.sound == lastSealEnd && string(rest) == selectPrefix:
		s.foreign = true
	default:
		s.damage = &Damage{Path: path, Offset: s.sound, Cause: "the last write is unfinished", Torn: true}
	}
	return s, nil
}

// peek reads up to size bytes.
func peek(r *io.SectionReader, offset int64, size int) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(r, offset, int64(size)))
}

// eachSeal visits every valid seal, with the checksum of the bytes since the one before.
func eachSeal(r *io.SectionReader, visit func(s seal, block uint32, end int64)) error {
	buffer := make([]byte, min(r.Size(), 256<<10))
	var sum uint32
	for offset := int64(0); offset < r.Size(); {
		n, err := r.ReadAt(buffer, offset)
		last := offset+int64(n) == r.Size()
		if err != nil && (!last || !errors.Is(err, io.EOF)) {
			return err
		}
		// A seal that starts near the end of the buffer is left for the next.
		text, limit, summed := buffer[:n], n, 0
		if !last {
			limit -= maxSealBytes
		}
		for at := 0; ; at++ {
			found := bytes.Index(text[at:], []byte(sealPrefix))
			if at += found; found < 0 || at >= limit {
				break
			}
			if s, size := parseSeal(text[at:], offset+int64(at)); size > 0 {
				visit(s, crc32.Update(sum, castagnoli, text[summed:at]), offset+int64(at+size))
				sum, summed, at = 0, at+size, at+size-1
			}
		}
		limit = max(limit, summed)
		sum = crc32.Update(sum, castagnoli, text[summed:limit])
		offset += int64(limit)
	}
	return nil
}
