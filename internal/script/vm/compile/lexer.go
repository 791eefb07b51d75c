package compile

import (
	"fmt"
	"strings"
)

// The kind of a keyword or symbol is its own text.
const (
	tokenName   = "<name>"
	tokenNumber = "<number>"
	tokenString = "<string>"
	tokenEnd    = "<eof>"
)

type token struct {
	kind   string
	text   string // As an error quotes it.
	value  string // Of a name or string.
	number float64
}

type lexer struct {
	name, source string
	host         Host
	at           int
	line         int
	lastLine     int // Of the token before this one; instructions take it.
	token        token
}

func (l *lexer) fail(message string) {
	panic(syntaxError(fmt.Sprintf("%s:%d: %s", l.name, l.line, message)))
}

func (l *lexer) failNear(message, text string) {
	text, _, _ = strings.Cut(text, "\x00")
	l.fail(message + " near '" + text + "'")
}

func (l *lexer) failHere(message string) {
	if l.token.kind == "\x00" {
		l.fail(message)
	}
	l.failNear(message, l.token.text)
}

func (l *lexer) advance() {
	l.host.Tick()
	l.lastLine = l.line
	l.token = l.scan()
}

// following returns the kind of the next token.
func (l *lexer) following() string {
	ahead := *l
	return ahead.scan().kind
}

// peek returns a byte ahead, or 0 past the end.
func (l *lexer) peek(offset int) byte {
	if l.at+offset < len(l.source) {
		return l.source[l.at+offset]
	}
	return 0
}

func isDigit(c byte) bool   { return c-'0' < 10 }
func isWord(c byte) bool    { return isDigit(c) || c == '_' || (c|0x20)-'a' < 26 }
func isNewline(c byte) bool { return c == '\n' || c == '\r' }

func (l *lexer) skipWhile(matches func(byte) bool) {
	for l.at < len(l.source) && matches(l.source[l.at]) {
		l.at++
	}
}

func (l *lexer) newline() {
	if isNewline(l.peek(1)) && l.peek(1) != l.peek(0) {
		l.at++
	}
	l.at++
	l.line++
}

func (l *lexer) scan() token {
	for l.at < len(l.source) {
		switch c := l.peek(0); {
		case isNewline(c):
			l.newline()
		case c == ' ' || c == '\t' || c == '\v' || c == '\f':
			l.at++
		case c == '-' && l.peek(1) == '-':
			l.comment()
		case c == '"' || c == '\'':
			return l.quoted(c)
		case isDigit(c) || c == '.' && isDigit(l.peek(1)):
			return l.numeral()
		case isWord(c):
			return l.word()
		case c == '[' && (l.peek(1) == '[' || l.peek(1) == '='):
			level, ok := l.bracket()
			if !ok {
				l.failNear("invalid long string delimiter", l.source[l.at:l.at+level+1])
			}
			return l.long(level, "string")
		default:
			return l.symbol()
		}
	}
	return token{kind: tokenEnd, text: tokenEnd}
}

func (l *lexer) comment() {
	if l.at += 2; l.peek(0) == '[' {
		if level, ok := l.bracket(); ok {
			l.long(level, "comment")
			return
		}
	}
	l.skipWhile(func(c byte) bool { return !isNewline(c) })
}

func (l *lexer) symbol() token {
	size := 1
	switch c := l.peek(0); {
	case c == '.' && l.peek(1) == '.' && l.peek(2) == '.':
		size = 3
	case c == '.' && l.peek(1) == '.', l.peek(1) == '=' && strings.IndexByte("=<>~", c) >= 0:
		size = 2
	}
	kind := l.source[l.at : l.at+size]
	l.at += size
	if kind[0] < ' ' || kind[0] == 0x7f {
		return token{kind: kind, text: fmt.Sprintf("char(%d)", kind[0])}
	}
	return token{kind: kind, text: kind}
}

func (l *lexer) word() token {
	start := l.at
	l.skipWhile(isWord)
	word := l.source[start:l.at]
	switch word {
	case "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in",
		"local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while":
		return token{kind: word, text: word}
	}
	return token{kind: tokenName, text: word, value: strings.Clone(word)}
}

func (l *lexer) numeral() token {
	start := l.at
	l.skipWhile(func(c byte) bool { return isDigit(c) || c == '.' })
	if l.peek(0)|0x20 == 'e' {
		if l.at++; l.peek(0) == '+' || l.peek(0) == '-' {
			l.at++
		}
	}
	l.skipWhile(isWord)
	text := l.source[start:l.at]
	number, ok := l.host.ParseNumber(text)
	if !ok {
		l.failNear("malformed number", text)
	}
	return token{kind: tokenNumber, text: text, number: number}
}

func (l *lexer) quoted(quote byte) token {
	text := []byte{quote}
	for l.at++; l.peek(0) != quote; {
		switch c := l.peek(0); {
		case l.at >= len(l.source):
			l.failNear("unfinished string", tokenEnd)
		case isNewline(c):
			l.failNear("unfinished string", string(text))
		case c == '\\':
			l.at++
			text = l.escape(text)
		default:
			text = append(text, c)
			l.at++
		}
	}
	l.at++
	whole := string(append(text, quote))
	return token{kind: tokenString, text: whole, value: whole[1 : len(whole)-1]}
}

func (l *lexer) escape(text []byte) []byte {
	c := l.peek(0)
	if isNewline(c) {
		l.newline()
		return append(text, '\n')
	}
	if !isDigit(c) {
		if i := strings.IndexByte("abfnrtv", c); i >= 0 {
			c = "\a\b\f\n\r\t\v"[i]
		}
		l.at++
		return append(text, c)
	}
	code := 0
	for digits := 0; digits < 3 && isDigit(l.peek(0)); digits++ {
		code = code*10 + int(l.peek(0)-'0')
		l.at++
	}
	if code > 255 {
		l.failNear("escape sequence too large", string(text))
	}
	return append(text, byte(code))
}

// bracket counts the "=" after this square bracket, and says if its twin follows them.
func (l *lexer) bracket() (level int, ok bool) {
	for l.peek(level+1) == '=' {
		level++
	}
	return level, l.peek(level+1) == l.peek(0)
}

func (l *lexer) long(level int, what string) token {
	size := level + 2
	text := []byte(l.source[l.at : l.at+size])
	if l.at += size; isNewline(l.peek(0)) {
		l.newline()
	}
	for l.at < len(l.source) {
		c := l.peek(0)
		if isNewline(c) {
			l.newline()
			text = append(text, '\n')
			continue
		}
		if c == ']' {
			if found, ok := l.bracket(); ok && found == level {
				whole := string(text) + l.source[l.at:l.at+size]
				l.at += size
				return token{kind: tokenString, text: whole, value: whole[size:len(text)]}
			}
		}
		text = append(text, c)
		l.at++
	}
	l.failNear("unfinished long "+what, tokenEnd)
	return token{}
}
