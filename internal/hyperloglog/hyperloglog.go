// Package hyperloglog counts distinct elements in the strings that Redis uses for
// the purpose. The same additions give the same bytes, so values move both ways.
//
// A string is a 16-byte header and 16,384 registers. The header is "HYLL", the
// form, three spare bytes and a cached count. The dense form packs six bits to a
// register. The sparse form lists runs of equal registers.
//
// Invariant: clients can write any bytes there, so only what Valid checks is trusted.
package hyperloglog

import (
	"encoding/binary"
	"math/bits"
)

const (
	indexBits = 14
	// RegisterCount is the number of registers.
	RegisterCount = 1 << indexBits
	// rankBits is how much of a hash decides a register's value.
	rankBits = 64 - indexBits

	magic       = "HYLL"
	formAt      = 4
	cacheAt     = 8
	headerBytes = 16
	staleBit    = 0x80 // of the header's last byte

	formDense  = 0
	formSparse = 1

	empty = magic + "\x01\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x7f\xff"
)

// A Cell holds a string.
type Cell interface {
	// Bytes returns the string, for reading only.
	Bytes() []byte
	// Splice replaces remove bytes with a gap of insert bytes, and returns the string for editing.
	Splice(at, remove, insert int) []byte
}

// An Outcome says what came of an edit.
type Outcome uint8

// The outcomes.
const (
	Unchanged Outcome = iota
	Changed
	Corrupt // and unchanged
)

// Valid reports whether a string has the header of a HyperLogLog, and the size if
// it is dense. Every other function requires that.
func Valid(value []byte) bool {
	return len(value) >= headerBytes && string(value[:formAt]) == magic &&
		(value[formAt] == formSparse || value[formAt] == formDense && len(value) == headerBytes+denseBytes)
}

// Dense reports whether a string is in the dense form.
func Dense(value []byte) bool { return value[formAt] == formDense }

// Create fills an empty cell with a HyperLogLog of no elements.
func Create(cell Cell) {
	value := cell.Splice(0, 0, len(empty))
	copy(value, empty)
	markStale(value)
}

func markStale(value []byte) { value[headerBytes-1] |= staleBit }

// Cached returns the count in the header, and whether it is up to date.
func Cached(value []byte) (count int64, fresh bool) {
	count = int64(binary.LittleEndian.Uint64(value[cacheAt:]))
	return count, count >= 0
}

// Cache puts a count in the header.
func Cache(cell Cell, count int64) {
	binary.LittleEndian.PutUint64(cell.Splice(0, 0, 0)[cacheAt:], uint64(count))
}

// Add observes an element. A sparse string turns dense rather than outgrow maxSparseBytes.
func Add(cell Cell, element []byte, maxSparseBytes int) Outcome {
	hash := murmur64A(element)
	rank := bits.TrailingZeros64(hash>>indexBits|1<<rankBits) + 1
	return raise(cell, int(hash%RegisterCount), uint8(rank), maxSparseBytes)
}

// raise makes a register at least rank.
func raise(cell Cell, index int, rank uint8, maxSparseBytes int) Outcome {
	if value := cell.Bytes(); !Dense(value) {
		if outcome, fits := raiseSparse(cell, value, index, rank, maxSparseBytes); fits {
			return outcome
		}
		if MakeDense(cell) == Corrupt {
			return Corrupt
		}
	} else if registersOf(value).At(index) >= rank {
		return Unchanged
	}
	value := cell.Splice(0, 0, 0)
	registersOf(value).set(index, rank)
	markStale(value)
	return Changed
}

// MakeDense converts a string to the dense form.
func MakeDense(cell Cell) Outcome {
	if Dense(cell.Bytes()) {
		return Unchanged
	}
	var r Registers
	if !r.Merge(cell.Bytes()) {
		return Corrupt
	}
	r.writeDense(cell)
	return Changed
}

// murmur64A is Austin Appleby's MurmurHash64A, with the seed that the format fixes.
func murmur64A(data []byte) uint64 {
	const seed, multiplier, shift = 0xadc83b19, 0xc6a4a7935bd1e995, 47
	hash := seed ^ uint64(len(data))*multiplier
	for ; len(data) >= 8; data = data[8:] {
		word := binary.LittleEndian.Uint64(data) * multiplier
		hash = (hash ^ (word^word>>shift)*multiplier) * multiplier
	}
	if len(data) > 0 {
		var tail uint64
		for i := len(data) - 1; i >= 0; i-- {
			tail = tail<<8 | uint64(data[i])
		}
		hash = (hash ^ tail) * multiplier
	}
	hash = (hash ^ hash>>shift) * multiplier
	return hash ^ hash>>shift
}
