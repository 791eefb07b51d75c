package vm

import (
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A directive is one "%" conversion of C's printf.
type directive struct {
	flags            string
	width, precision int // The precision is -1 if absent.
	verb             byte
}

func (d directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

func (v *VM) stringFormat(L *lua.LState) int {
	format, out := CheckString(L, 1), buffer{vm: v}
	for n := 1; ; {
		plain, rest, found := strings.Cut(format, "%")
		if out.add(plain); !found {
			return Return(L, lua.LString(out.finish()))
		}
		if format, found = strings.CutPrefix(rest, "%"); found {
			out.add("%")
			continue
		}
		if n++; n > L.GetTop() {
			ArgError(L, n, "no value")
		}
		var d directive
		d, format = parseDirective(L, rest)
		v.Tick()
		switch d.verb {
		case 'c':
			out.add(BeforeNUL(d.pad("", string([]byte{byte(CheckInteger(L, n))}), false)))
		case 'd', 'i', 'o', 'u', 'x', 'X':
			out.add(d.integer(CheckNumber(L, n)))
		case 'e', 'E', 'f', 'g', 'G':
			out.add(d.float(CheckNumber(L, n)))
		case 'q':
			quote(&out, CheckString(L, n))
		case 's':
			out.add(d.text(CheckString(L, n)))
		default:
			Errorf(L, "invalid option '%%%s' to 'format'", BeforeNUL(string([]byte{d.verb})))
		}
	}
}

func parseDirective(L *lua.LState, format string) (d directive, rest string) {
	const flags = "-+ #0"
	rest = strings.TrimLeft(format, flags)
	if d.flags = format[:len(format)-len(rest)]; len(d.flags) > len(flags) {
		Errorf(L, "invalid format (repeated flags)")
	}
	number := func() (n int) {
		for digits := 0; rest != "" && rest[0]-'0' < 10; digits++ {
			if digits == 2 {
				Errorf(L, "invalid format (width or precision too long)")
			}
			n, rest = n*10+int(rest[0]-'0'), rest[1:]
		}
		return n
	}
	d.width, d.precision = number(), -1
	if strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		d.precision = number()
	}
	if rest != "" {
		d.verb, rest = rest[0], rest[1:]
	}
	return d, rest
}

func (d directive) pad(prefix, body string, allowZeros bool) string {
	switch missing := max(d.width-len(prefix)-len(body), 0); {
	case d.has('-'):
		return prefix + body + strings.Repeat(" ", missing)
	case allowZeros && d.has('0'):
		return prefix + strings.Repeat("0", missing) + body
	default:
		return strings.Repeat(" ", missing) + prefix + body
	}
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

func (d directive) text(text string) string {
	const tooLongForC = 100
	if d.precision < 0 && len(text) >= tooLongForC {
		return text
	}
	if d.precision >= 0 {
		text = text[:min(len(text), d.precision)]
	}
	return d.pad("", BeforeNUL(text), false)
}

func (d directive) integer(number float64) string {
	whole, prefix, base := uint64(Truncate(number)), "", 10
	if d.verb == 'd' || d.verb == 'i' {
		if prefix = d.sign(int64(whole) < 0); prefix == "-" {
			whole = -whole
		}
	} else {
		whole = TruncateUnsigned(number)
	}
	switch d.verb {
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; d.has('#') && whole != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(whole, base)
	if whole == 0 && d.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
	if d.verb == 'o' && d.has('#') && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return d.inCase(d.pad(prefix, digits, d.precision < 0))
}

func (d directive) inCase(text string) string {
	if d.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (d directive) float(number float64) string {
	sign := d.sign(math.Signbit(number))
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return d.inCase(d.pad(sign, nonFinite(number), false))
	}
	number = math.Abs(number)
	style, precision := d.verb|0x20, d.precision
	if precision < 0 {
		precision = 6
	}
	trim := style == 'g' && !d.has('#')
	if style == 'g' {
		style, precision = 'e', max(precision, 1)-1
		_, suffix, _ := strings.Cut(strconv.FormatFloat(number, 'e', precision, 64), "e")
		if exponent, _ := strconv.Atoi(suffix); exponent >= -4 && exponent <= precision {
			style, precision = 'f', precision-exponent
		}
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(number, style, precision, 64), "e")
	if precision > 0 && trim {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	} else if precision == 0 && d.has('#') {
		digits += "."
	}
	if scientific {
		digits += "e" + exponent
	}
	return d.inCase(d.pad(sign, digits, true))
}

func quote(out *buffer, text string) {
	const special = "\"\\\n\r\x00"
	escaped := [len(special)]string{`\"`, `\\`, "\\\n", `\r`, `\000`}
	out.add(`"`)
	for i := strings.IndexAny(text, special); i >= 0; i = strings.IndexAny(text, special) {
		out.add(text[:i])
		out.add(escaped[strings.IndexByte(special, text[i])])
		text = text[i+1:]
	}
	out.add(text)
	out.add(`"`)
}
