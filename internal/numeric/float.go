package numeric

import (
	"bytes"
	"math"
	"strconv"
)

// ParseFloat parses a score as ZADD does. It refuses NaN, surrounding space,
// and most numbers that overflow or that underflow to zero.
func ParseFloat(text []byte) (float64, bool) {
	if n, ok := ParseInt(text); ok {
		return float64(n), true
	}
	var l literal
	if !l.scan(text) {
		return 0, false
	}
	f := l.double(text)
	if (f == 0 || math.IsInf(f, 0)) && !l.lead.isZero() && !l.skipsRangeCheck() {
		return 0, false
	}
	return f, true
}

// skipsRangeCheck reports whether Redis converts l by its fast route, which never
// reports a range error: 1e309 is refused, yet 10e308 is inf and 1e-342 is 0.
func (l *literal) skipsRangeCheck() bool {
	return !l.hex && l.lead.hi == 0 && l.lead.lo < 1e19 && l.exp >= -342 && l.exp <= 308
}

// ParseFloatLoose parses a ZRANGEBYSCORE bound, without its "(". Unlike
// ParseFloat it skips leading space, stops at a NUL byte, reads empty text as
// zero, and lets a number out of range become infinite or zero.
func ParseFloatLoose(text []byte) (float64, bool) {
	if n, ok := ParseInt(text); ok {
		return float64(n), true
	}
	if end := bytes.IndexByte(text, 0); end >= 0 {
		text = text[:end]
	}
	if len(text) == 0 {
		return 0, true
	}
	if text[0] <= ' ' {
		text = bytes.TrimLeft(text, " \t\n\v\f\r")
	}
	var l literal
	if !l.scan(text) {
		return 0, false
	}
	return l.double(text), true
}

// stackStringBytes is the longest string Go converts from bytes without allocating.
const stackStringBytes = 32

// double rounds l, which was scanned from text.
func (l *literal) double(text []byte) float64 {
	decimal := !l.hex && !l.inf
	var f float64
	switch {
	case decimal && l.lead.hi == 0 && l.lead.lo <= 1<<53 && max(l.exp, -l.exp) <= 22:
		// Both operands are exact, so the one operation rounds correctly.
		f = float64(int64(l.lead.lo))
		if l.exp < 0 {
			f /= math.Pow10(-l.exp)
		} else {
			f *= math.Pow10(l.exp)
		}
	case decimal && len(text) <= stackStringBytes && max(l.exp, -l.exp) >= len(powersOfFive):
		// strconv has tables where round would need math/big. Its only possible
		// error is overflow, which the infinite result also tells.
		f, _ = strconv.ParseFloat(string(text), 64)
		return f
	default:
		x := l.round(doubleFormat)
		f = math.Ldexp(float64(x.mant), int(x.exp))
		if x.class == infinite {
			f = math.Inf(1)
		}
	}
	if l.neg {
		return -f
	}
	return f
}

// AppendFloat appends a score as ZSCORE prints it.
func AppendFloat(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(dst, "nan"...)
	}
	if math.Signbit(f) {
		dst = append(dst, '-')
		f = -f
	}
	switch {
	case f <= 1<<62 && f == float64(int64(f)):
		return AppendInt(dst, int64(f))
	case f > math.MaxFloat64:
		return append(dst, "inf"...)
	}
	digits, exp := grisu2(f)
	return appendDecimal(dst, digits, exp)
}

// appendDecimal appends digits × 10^exp in the notation Redis picks for it.
func appendDecimal(dst []byte, digits uint64, exp int) []byte {
	count := countDigits(digits)
	leadExp := exp + count - 1
	switch {
	case exp >= 0 && exp <= 7:
		return appendDigits(appendDigits(dst, digits, count), 0, exp)
	case exp < 0 && (exp > -7 || max(leadExp, -leadExp) < 4):
		return appendWithPoint(dst, digits, max(leadExp+1, 1), -exp)
	}
	dst = append(appendWithPoint(dst, digits, 1, count-1), 'e')
	if leadExp >= 0 {
		dst = append(dst, '+')
	}
	return AppendInt(dst, int64(leadExp))
}

// appendWithPoint appends digits, padded with leading zeros to whole+decimals places.
func appendWithPoint(dst []byte, digits uint64, whole, decimals int) []byte {
	if decimals == 0 {
		return appendDigits(dst, digits, whole)
	}
	// One more leading zero makes room for the point.
	start := len(dst)
	dst = appendDigits(dst, digits, 1+whole+decimals)
	copy(dst[start:start+whole], dst[start+1:])
	dst[start+whole] = '.'
	return dst
}
