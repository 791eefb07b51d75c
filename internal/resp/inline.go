package resp

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
)

func (p *Parser) parseInline(data []byte, args [][]byte) ([][]byte, int, error) {
	line := data[:min(len(data), maxLineBytes+1)]
	end := bytes.IndexByte(line[p.checked:], '\n')
	if end < 0 {
		if p.checked = len(line); len(line) > maxLineBytes {
			return args, 0, protocolError + "too big inline request"
		}
		return args, 0, nil
	}
	end += p.checked
	p.Reset()
	p.Verbatim = false
	words, ok := SplitWords(bytes.TrimSuffix(line[:end], []byte("\r")), args)
	if !ok {
		return args, 0, protocolError + "unbalanced quotes in request"
	}
	return words, end + 1, nil
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// SplitWords appends the words of a line as a person types it, with single and
// double quotes. It reports false if a quote is left open or does not end a word.
func SplitWords(line []byte, words [][]byte) (_ [][]byte, ok bool) {
	for {
		for len(line) > 0 && isSpace(line[0]) {
			line = line[1:]
		}
		if len(line) == 0 {
			return words, true
		}
		end := 0
		for end < len(line) && (line[end] > '\'' || strings.IndexByte(" \t\r\n\"'", line[end]) < 0) {
			end++
		}
		word := line[:end:end]
		if line = line[end:]; len(line) > 0 && !isSpace(line[0]) {
			if word, line, ok = appendQuoted(word, line); !ok {
				return words, false
			}
		}
		words = append(words, word)
	}
}

// QuoteWord returns a word in a form that SplitWords reads back.
func QuoteWord(word string) string {
	plain := func(c byte) bool { return c > ' ' && c <= '~' && c != '"' && c != '\'' && c != '\\' }
	if word != "" && !slices.ContainsFunc([]byte(word), func(c byte) bool { return !plain(c) }) {
		return word
	}
	quoted := []byte{'"'}
	for _, c := range []byte(word) {
		if plain(c) || c == ' ' {
			quoted = append(quoted, c)
		} else {
			quoted = hex.AppendEncode(append(quoted, `\x`...), []byte{c})
		}
	}
	return string(append(quoted, '"'))
}

// appendQuoted reads the quoted text that line starts with.
func appendQuoted(word, line []byte) (_, rest []byte, ok bool) {
	quote := line[0]
	for line = line[1:]; len(line) > 0; {
		c, size := line[0], 1
		switch {
		case c == quote:
			return word, line[1:], len(line) == 1 || isSpace(line[1])
		case c == '\\' && len(line) > 1 && quote == '"':
			c, size = unescape(line)
		case c == '\\' && len(line) > 1 && line[1] == quote:
			c, size = quote, 2
		}
		word, line = append(word, c), line[size:]
	}
	return word, nil, false
}

func unescape(escape []byte) (c byte, size int) {
	if escape[1] == 'x' && len(escape) >= 4 {
		var decoded [1]byte
		if _, err := hex.Decode(decoded[:], escape[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", escape[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return escape[1], 2
}
