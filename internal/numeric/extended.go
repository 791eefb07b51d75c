package numeric

import (
	"cmp"
	"math"
	"math/big"
)

// Extended is the x87 80-bit long double in which INCRBYFLOAT computes: a 64-bit
// significand, rounded to nearest with ties to even. The zero value is 0.
type Extended struct {
	// A nonzero value is mant × 2^exp, and the top bit of mant is set unless exp
	// is the least possible. Both are zero in the other classes.
	mant  uint64
	exp   int32
	neg   bool
	class class
}

// class is ordered by magnitude.
type class uint8

const (
	zero class = iota
	nonzero
	infinite
	notANumber
)

// maxExtendedText is the longest text Redis will read as a long double.
const maxExtendedText = 5*1024 - 1

// MaxExtended returns the largest finite value.
func MaxExtended() Extended {
	return Extended{mant: math.MaxUint64, exp: int32(extendedFormat.maxExp), class: nonzero}
}

// ParseExtended parses text as INCRBYFLOAT does. It refuses NaN, surrounding
// space, over-long text, and a number that overflows or that underflows to zero.
func ParseExtended(text []byte) (Extended, bool) {
	var l literal
	if len(text) > maxExtendedText || !l.scan(text) {
		return Extended{}, false
	}
	x := l.round(extendedFormat)
	if x.class != nonzero && !l.lead.isZero() {
		return Extended{}, false
	}
	return x, true
}

// IsFinite reports whether x is neither infinite nor NaN.
func (x Extended) IsFinite() bool { return x.class < infinite }

// Neg returns -x.
func (x Extended) Neg() Extended {
	x.neg = !x.neg
	return x
}

// Sub returns x - y.
func (x Extended) Sub(y Extended) Extended { return x.Add(y.Neg()) }

// Add returns x + y. The sum of opposite infinities is NaN.
func (x Extended) Add(y Extended) Extended {
	order := x.cmpAbs(y)
	if order < 0 {
		x, y = y, x
	}
	if order == 0 && x.neg != y.neg {
		if x.IsFinite() {
			return Extended{}
		}
		return Extended{class: notANumber}
	}
	if !x.IsFinite() || y.class == zero {
		return x
	}
	// One spare bit on top takes the carry.
	sum := uint128{x.mant >> 1, x.mant << 63}
	term := uint128{y.mant, 0}.shiftSticky(int(x.exp-y.exp) + 1)
	if x.neg == y.neg {
		sum = sum.add(term)
	} else {
		sum = sum.sub(term)
	}
	return extendedFormat.round(x.neg, sum, int(x.exp)-63)
}

// Cmp returns -1, 0 or +1 as x is below, equal to or above y. The two zeros are
// equal. NaN also gives 0, since in C it is neither below nor above anything.
func (x Extended) Cmp(y Extended) int {
	if x.class == notANumber || y.class == notANumber || x.class == zero && y.class == zero {
		return 0
	}
	order := 1
	if x.neg == y.neg {
		order = x.cmpAbs(y)
	}
	if x.neg {
		return -order
	}
	return order
}

func (x Extended) cmpAbs(y Extended) int {
	switch {
	case x.class != y.class:
		return cmp.Compare(x.class, y.class)
	case x.exp != y.exp:
		return cmp.Compare(x.exp, y.exp)
	}
	return cmp.Compare(x.mant, y.mant)
}

// CeilMillis converts x seconds to milliseconds, rounding up. It fails for NaN
// and above MaxInt64, and clamps at MinInt64.
func (x Extended) CeilMillis() (ms int64, ok bool) {
	// Rounding the product first is what makes 0.1 s 100 ms and not 101.
	if x.class == nonzero {
		x = extendedFormat.round(x.neg, mul64(x.mant, 1000), int(x.exp))
	}
	switch {
	case x.class == zero:
		return 0, true
	case x.class == notANumber:
		return 0, false
	case x.class == infinite || x.exp >= 0: // At least 2^63 in magnitude.
		if x.neg {
			return math.MinInt64, true
		}
		return 0, false
	}
	fixed := uint128{x.mant, 0}.shiftSticky(int(-x.exp))
	if x.neg {
		return -int64(fixed.hi), true
	}
	if ceil := fixed.hi + sticky(fixed.lo); ceil <= math.MaxInt64 {
		return int64(ceil), true
	}
	return 0, false
}

// AppendExtended appends x as INCRBYFLOAT replies: rounded to 17 decimals,
// without trailing zeros or an exponent, and never as "-0".
func AppendExtended(dst []byte, x Extended) []byte {
	if x.class == notANumber {
		return append(dst, "nan"...)
	}
	if x.class == infinite || x.exp > 0 {
		return appendHuge(dst, x)
	}
	const places = 17
	fractionBits := int(-x.exp)
	whole := x.mant >> fractionBits
	scaled := mul64(x.mant-whole<<fractionBits, powersOfTen[places])
	// Line the binary point up between the two words.
	if fractionBits < 64 {
		scaled = uint128{scaled.hi<<(64-fractionBits) | scaled.lo>>fractionBits, scaled.lo << (64 - fractionBits)}
	} else {
		scaled = scaled.shiftSticky(fractionBits - 64)
	}
	decimals := scaled.hi
	if scaled.roundsUp() {
		decimals++
	}
	if decimals == powersOfTen[places] {
		whole, decimals = whole+1, 0
	}

	if x.neg && whole|decimals != 0 {
		dst = append(dst, '-')
	}
	dst = appendDigits(dst, whole, countDigits(whole))
	if decimals == 0 {
		return dst
	}
	dst = appendDigits(append(dst, '.'), decimals, places)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// appendHuge appends a value of magnitude 2^64 or more, which has no fraction.
func appendHuge(dst []byte, x Extended) []byte {
	if x.neg {
		dst = append(dst, '-')
	}
	if x.class == infinite {
		return append(dst, "inf"...)
	}
	n := new(big.Int).SetUint64(x.mant)
	return append(dst, n.Lsh(n, uint(x.exp)).String()...)
}
