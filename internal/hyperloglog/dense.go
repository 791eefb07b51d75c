package hyperloglog

import (
	"encoding/binary"
	"math/bits"
)

const (
	registerBits = 6
	registerMask = 1<<registerBits - 1
	denseBytes   = RegisterCount * registerBits / 8
	// blockBytes is the least that holds whole registers in whole words.
	blockBytes = 24
)

// Registers are the body of a dense string, lowest bits first. The zero value has seen nothing.
type Registers [denseBytes]byte

func registersOf(dense []byte) *Registers { return (*Registers)(dense[headerBytes:]) }

// window returns two bytes that hold a register, and its place in them.
func (r *Registers) window(index int) (pair []byte, shift uint) {
	bit := uint(index) * registerBits
	at := min(bit/8, denseBytes-2)
	return r[at : at+2], (bit - at*8) & 15
}

// At returns a register.
func (r *Registers) At(index int) uint8 {
	pair, shift := r.window(index)
	return uint8(binary.LittleEndian.Uint16(pair)>>shift) & registerMask
}

func (r *Registers) set(index int, rank uint8) {
	pair, shift := r.window(index)
	binary.LittleEndian.PutUint16(pair, binary.LittleEndian.Uint16(pair)&^(registerMask<<shift)|uint16(rank)<<shift)
}

// Load is Merge for registers that have seen nothing.
func (r *Registers) Load(value []byte) bool {
	if !Dense(value) {
		return r.Merge(value)
	}
	copy(r[:], value[headerBytes:])
	return true
}

// Merge raises the registers to those of a string. It reports false if that is corrupt.
func (r *Registers) Merge(value []byte) bool {
	if Dense(value) {
		r.mergeDense(registersOf(value))
		return true
	}
	index := 0
	for run := range Runs(value) {
		if index+run.Length > RegisterCount {
			return false
		}
		for i := index; run.Rank > 0 && i < index+run.Length; i++ {
			r.set(i, max(run.Rank, r.At(i)))
		}
		index += run.Length
	}
	return index == RegisterCount
}

// mergeDense takes the greater of each pair of registers without unpacking them,
// treating a block as one number of 192 bits.
func (r *Registers) mergeDense(other *Registers) {
	// The top bit of each register, in each word of a block.
	const top0, top1, top2 = 0x0820820820820820, 0x2082082082082082, 0x8208208208208208
	le := binary.LittleEndian
	for at := 0; at <= denseBytes-blockBytes; at += blockBytes {
		ours, theirs := (*[blockBytes]byte)(r[at:]), (*[blockBytes]byte)(other[at:])
		a0, a1, a2 := le.Uint64(ours[:]), le.Uint64(ours[8:]), le.Uint64(ours[16:])
		b0, b1, b2 := le.Uint64(theirs[:]), le.Uint64(theirs[8:]), le.Uint64(theirs[16:])

		// With our top bits set and theirs clear, no borrow leaves a register.
		low0, borrow := bits.Sub64(a0|top0, b0&^top0, 0)
		low1, borrow := bits.Sub64(a1|top1, b1&^top1, borrow)
		low2, _ := bits.Sub64(a2|top2, b2&^top2, borrow)
		keep0, keep1, keep2 := atLeast(a0, b0, low0)&top0, atLeast(a1, b1, low1)&top1, atLeast(a2, b2, low2)&top2

		// Each top bit spreads down over its register.
		mask0, borrow := bits.Sub64(keep0, keep0>>5|keep1<<59, 0)
		mask1, borrow := bits.Sub64(keep1, keep1>>5|keep2<<59, borrow)
		mask2, _ := bits.Sub64(keep2, keep2>>5, borrow)
		le.PutUint64(ours[:], b0^(a0^b0)&(mask0|keep0))
		le.PutUint64(ours[8:], b1^(a1^b1)&(mask1|keep1))
		le.PutUint64(ours[16:], b2^(a2^b2)&(mask2|keep2))
	}
}

// atLeast lets the bits in which a and b differ decide, and otherwise those of low.
func atLeast(a, b, low uint64) uint64 { return low ^ (low^a)&(a^b) }

// Store raises a string to the registers, which must have merged it. The string
// turns dense if it is asked to, or must.
func (r *Registers) Store(cell Cell, dense bool, maxSparseBytes int) {
	const blockRegisters = blockBytes * 8 / registerBits
	var own Registers
	if !dense {
		own.Load(cell.Bytes())
	}
	// Raising a register of the sparse form means a search for it, so those that are high enough are left out.
	for at := 0; at < denseBytes && !dense; at += blockBytes {
		if [blockBytes]byte(r[at:]) == [blockBytes]byte(own[at:]) {
			continue
		}
		first := at * 8 / registerBits
		for index := first; index < first+blockRegisters && !dense; index++ {
			if rank := r.At(index); rank > own.At(index) {
				raise(cell, index, rank, maxSparseBytes)
				dense = Dense(cell.Bytes())
			}
		}
	}
	if dense {
		r.writeDense(cell)
	}
	markStale(cell.Splice(0, 0, 0))
}

func (r *Registers) writeDense(cell Cell) {
	if value := cell.Bytes(); !Dense(value) {
		// In two steps, since a string that grows is given spare room in proportion.
		cell.Splice(headerBytes, len(value)-headerBytes, 0)
		cell.Splice(headerBytes, 0, denseBytes)[formAt] = formDense
	}
	copy(cell.Splice(0, 0, 0)[headerBytes:], r[:])
}

// histogram counts registers two at a time, which halves the increments and
// keeps most from waiting for the one before.
func (r *Registers) histogram() (h histogram) {
	const pairBits, pairMask = 2 * registerBits, 1<<(2*registerBits) - 1
	var pairs [pairMask + 1]uint32
	for at := 0; at <= denseBytes-12; at += 12 {
		chunk := (*[12]byte)(r[at:])
		first, second := binary.LittleEndian.Uint64(chunk[:]), binary.LittleEndian.Uint64(chunk[4:])>>16
		pairs[first&pairMask]++
		pairs[first>>pairBits&pairMask]++
		pairs[first>>(2*pairBits)&pairMask]++
		pairs[first>>(3*pairBits)&pairMask]++
		pairs[second&pairMask]++
		pairs[second>>pairBits&pairMask]++
		pairs[second>>(2*pairBits)&pairMask]++
		pairs[second>>(3*pairBits)]++
	}
	for high := range h {
		row, total := (*[len(h)]uint32)(pairs[high*len(h):]), 0
		if *row == [len(h)]uint32{} {
			continue
		}
		for low, n := range row {
			h[low] += int(n)
			total += int(n)
		}
		h[high] += total
	}
	return h
}
