// Package numeric converts numbers to and from text exactly as Redis does on
// x86-64 Linux. Clients compare this text byte for byte, so where Redis differs
// from strconv, Redis wins.
//
// Invariant: no function keeps its argument, and ordinary inputs do not allocate.
package numeric

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const maxInt64Digits = 19

// ParseInt accepts only the text that AppendInt writes, so a value stored as an
// integer reads back unchanged.
func ParseInt(text []byte) (int64, bool) {
	neg := len(text) > 0 && text[0] == '-'
	if neg {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > maxInt64Digits {
		return 0, false
	}
	if text[0] == '0' {
		return 0, len(text) == 1 && !neg
	}
	// Nineteen digits cannot wrap a uint64, so one range check at the end is enough.
	var n uint64
	for ; len(text) >= 8; text = text[8:] {
		value, ok := parseEightDigits(binary.LittleEndian.Uint64(text))
		if !ok {
			return 0, false
		}
		n = n*1e8 + value
	}
	for _, c := range text {
		digit := c - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + uint64(digit)
	}
	switch {
	case neg && n <= -math.MinInt64:
		return -int64(n), true
	case n <= math.MaxInt64:
		return int64(n), true
	}
	return 0, false
}

// parseEightDigits is the inverse of eightDigits, for digits as text.
func parseEightDigits(word uint64) (n uint64, ok bool) {
	const highHalves, sixes = 0xF0F0F0F0F0F0F0F0, 0x0606060606060606
	digits := word ^ asciiZeros
	pairs := (digits*10 + digits>>8) & 0x00FF00FF00FF00FF
	fours := (pairs*100 + pairs>>16) & 0x0000FFFF0000FFFF
	return uint64(uint32(fours*10000 + fours>>32)), (digits|(digits+sixes))&highHalves == 0
}

// AppendInt appends n in decimal. It writes straight into dst, which saves the
// copy that strconv makes, and may scribble on the spare capacity after it.
func AppendInt(dst []byte, n int64) []byte {
	if used := len(dst); uint64(n) < 1e8 && cap(dst)-used >= 8 {
		digits := eightDigits(uint64(n))
		zeros := bits.TrailingZeros64(digits|1<<56) &^ 7
		binary.LittleEndian.PutUint64(dst[used:used+8], (digits|asciiZeros)>>zeros)
		return dst[:used+8-zeros/8]
	}
	magnitude := uint64(n)
	if n < 0 {
		dst = append(dst, '-')
		magnitude = -magnitude
	}
	return appendDigits(dst, magnitude, countDigits(magnitude))
}

const asciiZeros = 0x3030303030303030

// eightDigits spreads n, below 1e8, over the bytes of a word, first digit lowest.
// Each step halves every part at once, dividing by multiplication.
func eightDigits(n uint64) uint64 {
	x := n/10000 | n%10000<<32
	hundreds := x * 10486 >> 20 & 0x7F0000007F
	x = hundreds | (x-hundreds*100)<<16
	tens := x * 103 >> 10 & 0x000F000F000F000F
	return tens | (x-tens*10)<<8
}

var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// countDigits counts zero as one digit.
func countDigits(n uint64) int {
	n |= 1
	count := bits.Len64(n) * 1233 >> 12 // 1233/4096 is just below log10(2).
	if n >= powersOfTen[count] {
		count++
	}
	return count
}

var digitPairs = func() (pairs [100][2]byte) {
	for i := range pairs {
		pairs[i] = [2]byte{'0' + byte(i/10), '0' + byte(i%10)}
	}
	return pairs
}()

// appendDigits pads n with leading zeros to width, which must be enough to hold it.
func appendDigits(dst []byte, n uint64, width int) []byte {
	start := len(dst)
	dst = slices.Grow(dst, width)[:start+width]
	out := dst[start:]
	for ; len(out) >= 8; n, out = n/1e8, out[:len(out)-8] {
		binary.LittleEndian.PutUint64(out[len(out)-8:], eightDigits(n%1e8)|asciiZeros)
	}
	for len(out) >= 2 {
		rest := n / 100
		*(*[2]byte)(out[len(out)-2:]) = digitPairs[n-rest*100]
		n, out = rest, out[:len(out)-2]
	}
	if len(out) == 1 {
		out[0] = '0' + byte(n)
	}
	return dst
}
