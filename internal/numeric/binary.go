package numeric

import "math/bits"

// uint128 is the working width: a 64-bit significand and the bits that decide its rounding.
type uint128 struct{ hi, lo uint64 }

func mul64(a, b uint64) uint128 {
	hi, lo := bits.Mul64(a, b)
	return uint128{hi, lo}
}

func (a uint128) isZero() bool { return a.hi|a.lo == 0 }

func (a uint128) add(b uint128) uint128 {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	return uint128{a.hi + b.hi + carry, lo}
}

func (a uint128) sub(b uint128) uint128 {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return uint128{a.hi - b.hi - borrow, lo}
}

func (a uint128) times(b uint64) uint128 {
	hi, lo := bits.Mul64(a.lo, b)
	return uint128{a.hi*b + hi, lo}
}

// normalise shifts a nonzero number left until its top bit is set, and says how far.
func (a uint128) normalise() (uint128, int) {
	if a.hi == 0 {
		n := bits.LeadingZeros64(a.lo)
		return uint128{a.lo << n, 0}, 64 + n
	}
	n := bits.LeadingZeros64(a.hi)
	return uint128{a.hi<<n | a.lo>>(64-n), a.lo << n}, n
}

// shiftSticky shifts right and sets the lowest bit if any set bit fell off, so
// that later rounding can tell a tie from a value just above one.
func (a uint128) shiftSticky(n int) uint128 {
	switch {
	case n < 64:
		return uint128{a.hi >> n, a.hi<<(64-n) | a.lo>>n | sticky(a.lo<<(64-n))}
	case n < 128:
		return uint128{0, a.hi>>(n-64) | sticky(a.hi<<(128-n)|a.lo)}
	}
	return uint128{0, sticky(a.hi | a.lo)}
}

func sticky(lost uint64) uint64 { return min(lost, 1) }

// roundsUp reports whether hi, with lo as its fraction, rounds up. Ties go to even.
func (a uint128) roundsUp() bool { return a.lo|a.hi&1 > 1<<63 }

// format describes a binary floating-point type. The exponents are those of the
// significand's lowest bit.
type format struct{ precision, minExp, maxExp int }

var (
	doubleFormat   = format{precision: 53, minExp: -1074, maxExp: 971}
	extendedFormat = format{precision: 64, minExp: -16445, maxExp: 16320}
)

// round returns the value of the format nearest to sig × 2^exp. Extended has
// room for the values of either format.
func (f format) round(neg bool, sig uint128, exp int) Extended {
	if sig.isZero() {
		return Extended{neg: neg}
	}
	sig, shift := sig.normalise()
	exp += 64 - shift
	if excess := max(64-f.precision, f.minExp-exp); excess > 0 {
		sig = sig.shiftSticky(excess)
		exp += excess
	}
	mant := sig.hi
	if sig.roundsUp() {
		mant++
		if mant == 1<<f.precision { // At 64 bits both sides wrap to zero.
			mant = 1 << (f.precision - 1)
			exp++
		}
	}
	switch {
	case mant == 0:
		return Extended{neg: neg}
	case exp > f.maxExp:
		return Extended{neg: neg, class: infinite}
	}
	return Extended{mant: mant, exp: int32(exp), neg: neg, class: nonzero}
}
