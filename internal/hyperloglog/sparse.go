package hyperloglog

import (
	"encoding/binary"
	"iter"
)

// The sparse form has three codes, in which ranks and lengths are stored less one.
//
//	00llllll           up to 64 zeros
//	01llllll llllllll  up to 16,384 zeros
//	1rrrrrll           up to 4 registers of a rank up to 32
const (
	wideFlag      = 0x40
	rankFlag      = 0x80
	maxShortZeros = 64
	maxRankRun    = 4
	maxSparseRank = 32
)

// A Run is some equal registers in a row.
type Run struct {
	Length int
	Rank   uint8
	Wide   bool // its code has two bytes
}

// runAt decodes the code at an offset. One that is cut short ends with a zero, as it does for Redis.
func runAt(value []byte, at int) (run Run, next int) {
	code := value[at]
	switch {
	case code&rankFlag != 0:
		return Run{Length: int(code&3) + 1, Rank: code>>2&31 + 1}, at + 1
	case code&wideFlag == 0:
		return Run{Length: int(code) + 1}, at + 1
	}
	length := int(code&^wideFlag)<<8 + 1
	if at+1 < len(value) {
		length += int(value[at+1])
	}
	return Run{Length: length, Wide: true}, at + 2
}

func rankCode(rank uint8, length int) byte { return rankFlag | (rank-1)<<2 | byte(length-1) }

func appendRun(codes []byte, rank uint8, length int) []byte {
	switch {
	case length == 0:
		return codes
	case rank > 0:
		return append(codes, rankCode(rank, length))
	case length <= maxShortZeros:
		return append(codes, byte(length-1))
	}
	return append(codes, wideFlag|byte((length-1)>>8), byte(length-1))
}

// Runs yields the runs of a sparse string. They cover every register once unless it is corrupt.
func Runs(value []byte) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for at := headerBytes; at < len(value); {
			var run Run
			if run, at = runAt(value, at); !yield(run) {
				return
			}
		}
	}
}

// skipRuns passes over runs that end before a register, eight bytes at a time. It
// returns the offset and first register of the next run, and the offset of the run before.
func skipRuns(value []byte, index int) (at, first, previous int) {
	// A flag is the lowest bit of a byte.
	const all, odd = 0x0101010101010101, 0x0100010001000100
	const evenBytes, sumPairs = 0x00ff00ff00ff00ff, 0x0001000100010001
	var split uint64     // 1 if a wide code has been cut in two
	var lastTails uint64 // flags the second bytes of wide codes in the last word
	for at = headerBytes; at <= len(value)-8; at += 8 {
		word := binary.LittleEndian.Uint64(value[at : at+8])
		high := word >> 7 & all
		// In a row of bytes that look like the head of a wide code, every other one is
		// a tail instead. The borrow of a subtraction runs along each such row.
		likeHeads := word >> 6 & all &^ (high | split)
		heads := (((likeHeads<<8 | odd) - likeHeads) ^ odd) & likeHeads
		tails := heads<<8 | split

		ranked := high &^ tails
		lengths := word&^(ranked*0xfc|heads*0xff) + (all ^ tails)
		span := (lengths&evenBytes + lengths>>8&evenBytes) * sumPairs >> 48
		span += word & (heads * 0x3f) * all >> 56 << 8 // At most four heads, so their sum fits a byte.
		if first+int(span) > index {
			break
		}
		first, split, lastTails = first+int(span), heads>>56, tails
	}
	if split != 0 {
		at, lastTails = at-1, lastTails<<8
		first -= int(value[at]&^wideFlag)<<8 + 1
	}
	return at, first, max(at-1-int(lastTails>>56), headerBytes)
}

// raiseSparse is raise for the sparse form. It reports false, having done nothing, if that cannot hold the result.
func raiseSparse(cell Cell, value []byte, index int, rank uint8, maxBytes int) (_ Outcome, fits bool) {
	if rank > maxSparseRank {
		return Unchanged, false
	}
	at, first, previous := skipRuns(value, index)
	var run Run
	var next int
	for {
		if at >= len(value) {
			return Corrupt, true
		}
		if run, next = runAt(value, at); index < first+run.Length {
			break
		}
		previous, at, first = at, next, first+run.Length
	}
	switch {
	case next > len(value):
		return Corrupt, true
	case run.Rank >= rank:
		return Unchanged, true
	}
	var buffer [5]byte
	codes := appendRun(buffer[:0], run.Rank, index-first)
	codes = appendRun(codes, rank, 1)
	codes = appendRun(codes, run.Rank, first+run.Length-index-1)
	if growth := len(codes) - (next - at); growth > 0 && len(value)+growth > maxBytes {
		return Unchanged, false
	}
	value = cell.Splice(at, next-at, len(codes))
	copy(value[at:], codes)
	markStale(value)
	joinRuns(cell, value, previous)
	return Changed, true
}

// joinRuns joins neighbours of equal rank. Where it starts and how far it looks
// decide the bytes, so both are as in Redis.
func joinRuns(cell Cell, value []byte, at int) {
	const steps = 5
	for step := 0; step < steps && at < len(value)-1; step++ {
		run, next := runAt(value, at)
		if run.Rank > 0 {
			if after, _ := runAt(value, next); after.Rank == run.Rank && run.Length+after.Length <= maxRankRun {
				value = cell.Splice(at, 2, 1)
				value[at], next = rankCode(run.Rank, run.Length+after.Length), at
			}
		}
		at = next
	}
}
