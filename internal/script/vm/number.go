package vm

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const spaces = " \t\n\v\f\r"

// AppendNumber appends a number as Lua prints it, which is C's "%.14g".
func AppendNumber(dst []byte, number float64) []byte {
	switch whole := Truncate(number); {
	case float64(whole) == number && whole != 0 && whole > -1e14 && whole < 1e14:
		return strconv.AppendInt(dst, whole, 10)
	case math.IsNaN(number) || math.IsInf(number, 0):
		if math.Signbit(number) {
			dst = append(dst, '-')
		}
		return append(dst, nonFinite(number)...)
	}
	return strconv.AppendFloat(dst, number, 'g', 14, 64)
}

func nonFinite(number float64) string {
	if math.IsNaN(number) {
		return "nan"
	}
	return "inf"
}

// FormatNumber is AppendNumber as a string.
func FormatNumber(number float64) string {
	var buffer [32]byte
	return string(AppendNumber(buffer[:0], number))
}

// ParseNumber reads a number as Lua does: C's strtod, with spaces around it.
func ParseNumber(text string) (float64, bool) {
	if number, ok := parseDigits(text); ok {
		return number, true
	}
	text, sign := cutSign(strings.Trim(BeforeNUL(text), spaces))
	if text == "" || text[0] == '+' || text[0] == '-' {
		return 0, false
	}
	if len(text) >= 3 && strings.EqualFold(text[:3], "nan") {
		return math.Copysign(math.NaN(), sign), isNaNPayload(text[3:])
	}
	if strings.Contains(text, "_") {
		return 0, false
	}
	if hasHexPrefix(text) && !strings.ContainsAny(text, "pP") {
		text += "p0"
	}
	number, err := strconv.ParseFloat(text, 64)
	return sign * number, err == nil || errors.Is(err, strconv.ErrRange)
}

func parseDigits(text string) (float64, bool) {
	if text == "" || len(text) > 18 {
		return 0, false
	}
	var whole int64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		whole = whole*10 + int64(digit)
	}
	return float64(whole), true
}

// parseUnsigned is C's strtoul, with spaces around it.
func parseUnsigned(text string, base int) (float64, bool) {
	text, sign := cutSign(strings.Trim(BeforeNUL(text), spaces))
	if base == 16 && hasHexPrefix(text) {
		text = text[2:]
	}
	whole, err := strconv.ParseUint(text, base, 64)
	if err != nil {
		return math.MaxUint64, whole == math.MaxUint64
	}
	if sign < 0 {
		whole = -whole
	}
	return float64(whole), true
}

func cutSign(text string) (rest string, sign float64) {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return rest, -1
	}
	return strings.TrimPrefix(text, "+"), 1
}

func hasHexPrefix(text string) bool { return len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' }

func isNaNPayload(text string) bool {
	const word = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return text == "" || text[0] == '(' && strings.TrimLeft(text[1:], word) == ")"
}

// Truncate converts as C does on x86-64, where all that does not fit becomes the least integer.
func Truncate(number float64) int64 {
	if number >= -(1<<63) && number < 1<<63 {
		return int64(number)
	}
	return math.MinInt64
}

// TruncateUnsigned is the same for C's unsigned integers.
func TruncateUnsigned(number float64) uint64 {
	if number >= 1<<63 {
		return uint64(Truncate(number-1<<63)) ^ 1<<63
	}
	return uint64(Truncate(number))
}

// ToNumber converts a number, or a string that spells one.
func ToNumber(value lua.LValue) (float64, bool) {
	switch value := value.(type) {
	case lua.LNumber:
		return float64(value), true
	case lua.LString:
		return ParseNumber(string(value))
	}
	return 0, false
}

// ToString converts a string or a number.
func ToString(value lua.LValue) (string, bool) {
	switch value := value.(type) {
	case lua.LString:
		return string(value), true
	case lua.LNumber:
		return FormatNumber(float64(value)), true
	}
	return "", false
}

// Describe is Lua's tostring without metamethods.
func Describe(value lua.LValue) string {
	if text, ok := ToString(value); ok {
		return text
	}
	if kind := value.Type(); kind != lua.LTNil && kind != lua.LTBool {
		if data, ok := value.(*lua.LUserData); ok && data.Value == nil {
			return "userdata: (nil)"
		}
		return fmt.Sprintf("%s: %p", kind, value)
	}
	return value.String()
}
