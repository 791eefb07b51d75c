package numeric

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"math/bits"
)

// literal is a number in the syntax of C's strtod, checked but not yet rounded.
type literal struct {
	neg, inf, hex bool
	digits        []byte  // The significand as written, with its point.
	lead          uint128 // As many leading digits as fit.
	dropped       int     // How many digits follow those in lead.
	inexact       bool    // Whether any dropped digit is nonzero.
	exp           int     // The value is about lead × 10^exp, or lead × 2^exp in hex.
}

const (
	// maxWrittenExp stops a written exponent from overflowing. No text is long
	// enough for its digits to bring a larger one back into range.
	maxWrittenExp = 1 << 40
	// maxDecimalExp is beyond the range of either format, in both directions.
	maxDecimalExp = 5000
	// maxExactDigits covers all the text of an Extended, and more digits than
	// any tie between two doubles has.
	maxExactDigits = maxExtendedText
)

// scan reports whether all of text is one number other than NaN. l must be zero.
func (l *literal) scan(text []byte) bool {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		l.neg = text[0] == '-'
		text = text[1:]
	}
	if len(text) > 2 && text[0]|0x20 == 'i' {
		l.inf = true
		return bytes.EqualFold(text, []byte("inf")) || bytes.EqualFold(text, []byte("infinity"))
	}
	marker, expPerDigit := byte('e'), 1
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		l.hex, marker, expPerDigit, text = true, 'p', 4, text[2:]
	}
	end := l.scanDigits(text, 0)
	count, decimals := end, 0
	if end < len(text) && text[end] == '.' {
		end = l.scanDigits(text, end+1)
		decimals = end - count - 1
	}
	if count+decimals == 0 {
		return false
	}
	l.digits = text[:end]
	l.exp = (l.dropped - decimals) * expPerDigit
	if end == len(text) {
		return true
	}
	return text[end]|0x20 == marker && l.scanExponent(text[end+1:])
}

// scanDigits takes the run of digits that starts at i and returns where it ends.
func (l *literal) scanDigits(text []byte, i int) int {
	base := uint64(10)
	if l.hex {
		base = 16
	} else if l.lead.hi == 0 {
		// Most numbers fit one word and finish in this loop.
		n := l.lead.lo
		for ; i < len(text) && text[i]-'0' <= 9 && n < 1e18; i++ {
			n = n*10 + uint64(text[i]-'0')
		}
		l.lead.lo = n
	}
	for ; i < len(text); i++ {
		digit := digitValue(text[i])
		if digit >= base {
			break
		}
		if l.lead.hi < 1<<60 {
			l.lead = l.lead.times(base).add(uint128{0, digit})
		} else {
			l.dropped++
			l.inexact = l.inexact || digit != 0
		}
	}
	return i
}

// digitValue returns 16 for a byte that is not a hex digit.
func digitValue(c byte) uint64 {
	if c-'0' <= 9 {
		return uint64(c - '0')
	}
	if letter := (c | 0x20) - 'a'; letter < 6 {
		return uint64(letter) + 10
	}
	return 16
}

func (l *literal) scanExponent(text []byte) bool {
	sign := 1
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		if text[0] == '-' {
			sign = -1
		}
		text = text[1:]
	}
	exp := 0
	for _, c := range text {
		if c-'0' > 9 {
			return false
		}
		exp = min(exp*10+int(c-'0'), maxWrittenExp)
	}
	l.exp += sign * exp
	return len(text) > 0
}

// powersOfFive holds all that fit 64 bits. The rest of a power of ten is a shift.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[i-1] * 5
	}
	return powers
}()

// round returns the nearest value of the format.
func (l *literal) round(f format) Extended {
	sig, exp := l.lead, l.exp
	switch {
	case l.inf:
		return Extended{neg: l.neg, class: infinite}
	case sig.isZero():
		return Extended{neg: l.neg}
	case l.hex:
		if l.inexact {
			sig.lo |= 1
		}
	case exp > maxDecimalExp:
		return Extended{neg: l.neg, class: infinite}
	case exp < -maxDecimalExp:
		return Extended{neg: l.neg}
	case !l.inexact && exp < 0 && -exp < len(powersOfFive):
		var scale int
		sig, scale = divide(sig, powersOfFive[-exp])
		exp += scale
	case sig.hi == 0 && exp >= 0 && exp < len(powersOfFive):
		sig = mul64(sig.lo, powersOfFive[exp])
	default:
		sig, exp = l.convertBig()
	}
	return f.round(l.neg, sig, exp)
}

// divide returns n/d as quotient × 2^exp, with a sticky lowest bit.
func divide(n uint128, d uint64) (quotient uint128, exp int) {
	n, nShift := n.normalise()
	dShift := bits.LeadingZeros64(d)
	d <<= dShift
	// Halving n keeps the first quotient within a word.
	hi, rem := bits.Div64(n.hi>>1, n.hi<<63|n.lo>>1, d)
	lo, rem := bits.Div64(rem, n.lo<<63, d)
	return uint128{hi, lo | sticky(rem)}, dShift - nShift - 63
}

// convertBig returns a decimal literal as sig × 2^exp, with a sticky lowest bit.
func (l *literal) convertBig() (sig uint128, exp int) {
	digits := bytes.TrimLeft(l.digits, "0.")
	kept := make([]byte, 0, min(len(digits), maxExactDigits))
	exp = l.exp - l.dropped
	inexact := false
	for _, c := range digits {
		switch {
		case c == '.':
		case len(kept) < maxExactDigits:
			kept = append(kept, c)
		default:
			exp++
			inexact = inexact || c != '0'
		}
	}
	n, _ := new(big.Int).SetString(string(kept), 10)
	sig, exp = scaleBig(n, exp)
	if inexact {
		sig.lo |= 1
	}
	return sig, exp
}

// scaleBig returns the positive number n × 10^exp10 as sig × 2^exp, with a
// sticky lowest bit. It overwrites n.
func scaleBig(n *big.Int, exp10 int) (sig uint128, exp int) {
	power := new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(max(exp10, -exp10))), nil)
	d := big.NewInt(1)
	if exp10 < 0 {
		d = power
	} else {
		n.Mul(n, power)
	}
	shift := 127 + d.BitLen() - n.BitLen() // Leaves a quotient of 127 or 128 bits.
	if shift > 0 {
		n.Lsh(n, uint(shift))
	} else {
		d.Lsh(d, uint(-shift))
	}
	_, rem := n.QuoRem(n, d, new(big.Int))
	var buf [16]byte
	n.FillBytes(buf[:])
	sig = uint128{binary.BigEndian.Uint64(buf[:]), binary.BigEndian.Uint64(buf[8:]) | uint64(rem.Sign())}
	return sig, exp10 - shift
}
