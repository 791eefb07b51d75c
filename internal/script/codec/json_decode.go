package codec

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm"
)

// A token's kind is what an error says was found: one of these, or what is wrong with the text.
const (
	objectBegin = "T_OBJ_BEGIN"
	objectEnd   = "T_OBJ_END"
	arrayBegin  = "T_ARR_BEGIN"
	arrayEnd    = "T_ARR_END"
	colon       = "T_COLON"
	comma       = "T_COMMA"
	textEnd     = "T_END"
	aString     = "T_STRING"
	aNumber     = "T_NUMBER"
	aBoolean    = "T_BOOLEAN"
	aNull       = "T_NULL"
)

var punctuation = [256]string{'{': objectBegin, '}': objectEnd, '[': arrayBegin, ']': arrayEnd, ':': colon, ',': comma, 0: textEnd}

type token struct {
	kind  string
	start int
	value lua.LValue // nil unless it is a whole value
}

type jsonDecoder struct {
	*json
	state *lua.LState
	data  string
	at    int
}

func (j *json) decode(L *lua.LState) int {
	defer j.reset()
	checkOneArgument(L)
	d := jsonDecoder{json: j, state: L, data: vm.CheckString(L, 1)}
	if len(d.data) >= 2 && (d.data[0] == 0 || d.data[1] == 0) {
		vm.Errorf(L, "JSON parser does not support UTF-16 or UTF-32")
	}
	j.Charge(len(d.data))
	value := d.value(d.next(), 0)
	d.expect(d.next(), textEnd, "the end")
	return vm.Return(L, value)
}

func (d *jsonDecoder) expect(t token, kind, what string) {
	if t.kind != kind {
		vm.Errorf(d.state, "Expected %s but found %s at character %d", what, t.kind, t.start+1)
	}
}

func (d *jsonDecoder) value(t token, depth int) lua.LValue {
	if t.value != nil {
		return t.value
	}
	if t.kind != objectBegin {
		d.expect(t, arrayBegin, "value")
	}
	if depth++; depth > min(d.options.decodeDepth, maxJSONDepth) {
		vm.Errorf(d.state, "Found too many nested data structures (%d) at character %d", depth, d.at)
	}
	if t.kind == objectBegin {
		return d.object(depth)
	}
	return d.array(depth)
}

func (d *jsonDecoder) object(depth int) lua.LValue {
	object, key := BeginTable(d.VM, d.state, 0, 0), d.next()
	for more := key.kind != objectEnd; more; {
		d.expect(key, aString, "object key string")
		d.expect(d.next(), colon, "colon")
		d.Set(d.state, object, key.value, d.value(d.next(), depth))
		key, more = d.following(objectEnd, "comma or object end")
	}
	return EndTable(d.state)
}

func (d *jsonDecoder) array(depth int) lua.LValue {
	array, element := BeginTable(d.VM, d.state, 0, 0), d.next()
	if d.options.markArrays == on {
		d.Charge(2 * TableBytes)
		meta := d.L.CreateTable(0, 1)
		d.Set(d.state, meta, lua.LString(arrayMark), lua.LTrue)
		d.SetReadOnly(meta, true)
		d.SetMetatable(array, meta)
	}
	for i, more := 1, element.kind != arrayEnd; more; i++ {
		d.SetInt(d.state, array, i, d.value(element, depth))
		element, more = d.following(arrayEnd, "comma or array end")
	}
	return EndTable(d.state)
}

// following returns the token after a comma, or false at the end of an object or array.
func (d *jsonDecoder) following(end, what string) (token, bool) {
	t := d.next()
	if t.kind == end {
		return t, false
	}
	d.expect(t, comma, what)
	return d.next(), true
}

// peek gives NUL past the end, and a NUL before that ends the text too.
func (d *jsonDecoder) peek(at int) byte {
	if at < len(d.data) {
		return d.data[at]
	}
	return 0
}

func (d *jsonDecoder) next() token {
	c := d.peek(d.at)
	for ; c == ' ' || c == '\t' || c == '\n' || c == '\r'; c = d.peek(d.at) {
		d.at++
	}
	d.Tick()
	rest, lenient := d.data[d.at:], d.options.decodeInvalid == on
	switch {
	case punctuation[c] != "":
		return d.consume(punctuation[c], min(1, len(rest)), nil)
	case c == '"':
		return d.text()
	case (c == '-' || isDigit(c)) && !lenient && isIrregularNumber(rest):
		return token{kind: "invalid number", start: d.at}
	case c == '-' || isDigit(c):
		return d.number()
	case strings.HasPrefix(rest, "true"):
		return d.consume(aBoolean, len("true"), lua.LTrue)
	case strings.HasPrefix(rest, "false"):
		return d.consume(aBoolean, len("false"), lua.LFalse)
	case strings.HasPrefix(rest, "null"):
		return d.consume(aNull, len("null"), d.null)
	case lenient && isIrregularNumber(rest):
		return d.number()
	}
	return token{kind: "invalid token", start: d.at}
}

func (d *jsonDecoder) consume(kind string, size int, value lua.LValue) token {
	d.at += size
	return token{kind, d.at - size, value}
}

func startsWith(text, word string) bool {
	return len(text) >= len(word) && strings.EqualFold(text[:len(word)], word)
}

// isIrregularNumber reports whether a text starts like a number that C reads and JSON does not.
func isIrregularNumber(text string) bool {
	unsigned := strings.TrimPrefix(text, "-")
	return text[0] == '+' || startsWith(unsigned, "0x") || startsWith(unsigned, "inf") || startsWith(unsigned, "nan") ||
		len(unsigned) > 1 && unsigned[0] == '0' && isDigit(unsigned[1])
}

func (d *jsonDecoder) number() token {
	text := d.data[d.at:d.numberEnd()]
	number, ok := vm.ParseNumber(text)
	if !ok {
		return token{kind: "invalid number", start: d.at}
	}
	return d.consume(aNumber, len(text), lua.LNumber(number))
}

// numberEnd returns where C's strtod would stop.
func (d *jsonDecoder) numberEnd() int {
	at, isPart, exponent := d.pastSign(d.at), isDigit, byte('e')
	if isLetter(d.peek(at)) {
		for _, word := range [...]string{"infinity", "inf", "nan"} {
			if startsWith(d.data[at:], word) {
				return at + len(word)
			}
		}
	}
	if d.peek(at) == '0' && d.peek(at+1)|0x20 == 'x' && (isHexDigit(d.peek(at+2)) || d.peek(at+2) == '.' && isHexDigit(d.peek(at+3))) {
		at, isPart, exponent = at+2, isHexDigit, 'p'
	}
	if at = d.past(at, isPart); d.peek(at) == '.' {
		at = d.past(at+1, isPart)
	}
	if digits := d.pastSign(at + 1); d.peek(at)|0x20 == exponent && isDigit(d.peek(digits)) {
		at = d.past(digits, isDigit)
	}
	return at
}

func isHexDigit(c byte) bool { return isDigit(c) || c|0x20-'a' < 6 }

func (d *jsonDecoder) pastSign(at int) int {
	if c := d.peek(at); c == '+' || c == '-' {
		return at + 1
	}
	return at
}

func (d *jsonDecoder) past(at int, skip func(byte) bool) int {
	for skip(d.peek(at)) {
		at++
	}
	return at
}

func (d *jsonDecoder) text() token {
	start := d.at
	for d.at++; ; {
		plain := d.at
		for c := d.peek(d.at); c != '"' && c != '\\' && c != 0; c = d.peek(d.at) {
			d.at++
		}
		d.write(d.data[plain:d.at])
		switch letter := strings.IndexByte(escapeLetters, d.peek(d.at+1)); {
		case d.peek(d.at) == '"':
			d.at++
			return token{aString, start, d.take()}
		case d.peek(d.at) == 0:
			return token{kind: "unexpected end of string", start: d.at}
		case letter >= 0:
			d.write(escapedBytes[letter : letter+1])
			d.at += 2
		case d.peek(d.at+1) != 'u':
			return token{kind: "invalid escape code", start: d.at}
		case !d.unicodeEscape():
			return token{kind: "invalid unicode escape code", start: d.at}
		}
	}
}

const unicodeEscapeBytes = len(`\u0000`)

func (d *jsonDecoder) unicodeEscape() bool {
	r, size := d.codeUnit(d.at), unicodeEscapeBytes
	if utf16.IsSurrogate(r) {
		if r, size = utf16.DecodeRune(r, d.codeUnit(d.at+size)), 2*size; r == utf8.RuneError {
			return false
		}
	}
	if r < 0 {
		return false
	}
	d.bytes = utf8.AppendRune(d.bytes, r)
	d.at += size
	return true
}

// codeUnit returns -1 if there is no \u escape at a position.
func (d *jsonDecoder) codeUnit(at int) rune {
	if at+unicodeEscapeBytes > len(d.data) || !strings.HasPrefix(d.data[at:], `\u`) {
		return -1
	}
	unit, err := strconv.ParseUint(d.data[at+2:at+unicodeEscapeBytes], 16, 16)
	if err != nil {
		return -1
	}
	return rune(unit)
}
