package numeric

import (
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// This file follows Loitsch, "Printing Floating-Point Numbers Quickly and
// Accurately with Integers" (2010). Grisu2's digits always read back as the same
// double but are not always the shortest. Which ones come out depends on the
// constants below and on taking the smallest power that fits, so none is free to tune.
const (
	firstPower = -348
	powerStep  = 8
	powerCount = 87
	// Scaling leaves at most this many bits after the binary point, so that
	// multiplying the fraction by ten cannot overflow.
	maxFractionBits = 60
)

// cachedPower is a power of ten rounded to mant × 2^exp.
type cachedPower struct {
	mant uint64
	exp  int
}

var cachedPowers = sync.OnceValue(func() *[powerCount]cachedPower {
	var powers [powerCount]cachedPower
	for i := range powers {
		sig, exp := scaleBig(big.NewInt(1), firstPower+i*powerStep)
		x := extendedFormat.round(false, sig, exp)
		powers[i] = cachedPower{x.mant, int(x.exp)}
	}
	return &powers
})

// scale returns the rounded upper half of n × p.mant.
func (p cachedPower) scale(n uint64) uint64 {
	hi, lo := bits.Mul64(n, p.mant)
	return hi + lo>>63
}

// powerFor returns the smallest cached power that leaves a 64-bit significand
// with binary exponent exp no more than maxFractionBits of fraction.
func powerFor(exp int) (power cachedPower, exp10 int) {
	powers := cachedPowers()
	// 78913/2^18 is about log10(2). The estimate is never too high.
	i := ((-maxFractionBits-1-exp)*78913>>18 - firstPower) / powerStep
	for exp+powers[i].exp+64 < -maxFractionBits {
		i++
	}
	return powers[i], firstPower + i*powerStep
}

// grisu2 returns a positive, finite f as digits × 10^exp10.
func grisu2(f float64) (digits uint64, exp10 int) {
	const hiddenBit = 1 << 52
	raw := math.Float64bits(f)
	mant, exp := raw%hiddenBit, doubleFormat.minExp
	if biased := int(raw >> 52); biased > 0 {
		mant += hiddenBit
		exp += biased - 1
	}
	// Any number less than halfway to a neighbouring double reads back as f.
	shift := bits.LeadingZeros64(mant)
	above := uint64(1) << (shift - 1)
	below := above
	if mant == hiddenBit {
		below /= 2
	}
	mant <<= shift
	exp -= shift

	power, powerExp := powerFor(exp)
	// Both ends move inward by the error that scaling may have made.
	upper := power.scale(mant+above) - 1
	lower := power.scale(mant-below) + 1
	digits, exp10 = shortestWithin(lower, power.scale(mant), upper, uint(-(exp + power.exp + 64)))
	return digits, exp10 - powerExp
}

// shortestWithin takes digits of upper until they are no less than lower, then
// moves the last toward target. All three have the given number of fraction bits.
func shortestWithin(lower, target, upper uint64, fractionBits uint) (digits uint64, exp10 int) {
	fractionBits &= 63 // Spares every shift its range check.
	one := uint64(1) << fractionBits
	width, distance := upper-lower, upper-target
	digits, rest := upper>>fractionBits, upper&(one-1)
	step := one
	if rest <= width {
		// The whole part is already close enough, and perhaps without its last digits.
		for digits >= 10 && rest+digits%10*step <= width {
			rest += digits % 10 * step
			digits /= 10
			step *= 10
			exp10++
		}
	} else {
		for rest >= width {
			rest, width, distance = rest*10, width*10, distance*10
			digits = digits*10 + rest>>fractionBits
			rest &= one - 1
			exp10--
		}
	}
	for rest < distance && width-rest >= step &&
		(rest+step < distance || rest+step-distance < distance-rest) {
		digits--
		rest += step
	}
	return digits, exp10
}
