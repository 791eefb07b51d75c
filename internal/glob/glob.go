// Package glob matches bytes against the patterns of KEYS, PSUBSCRIBE and CONFIG GET.
//
// A star matches any run of bytes, ? any one byte, and [a-cx] or [^a-cx] one
// byte in or out of a set. A backslash makes the next byte literal. No pattern
// is an error, and odd ones mean what they mean to Redis on x86-64 Linux.
//
// Invariant: matching never allocates and takes at most pattern × text steps.
package glob

import "bytes"

// maxStars is how many runs of stars Redis follows before it reports no match.
// A run that ends the pattern does not count.
const maxStars = 1000

// Match reports whether pattern matches all of text.
//
// Empty text matches only the empty pattern. Commands such as KEYS and SCAN,
// which return the empty key for "*", must test for that pattern themselves.
func Match(pattern, text []byte) bool { return match(pattern, text, false) }

// MatchFold is like Match but ignores ASCII case, except for an escaped byte in a set.
func MatchFold(pattern, text []byte) bool { return match(pattern, text, true) }

func match(pattern, text []byte, fold bool) bool {
	if len(text) == 0 {
		return len(pattern) == 0
	}
	// Only the latest star is ever retried: whatever an earlier one could take, it can too.
	var p, t, retryP, retryT, stars int
	for t < len(text) {
		if p < len(pattern) {
			c, width, ok := text[t], 1, true
			switch want := pattern[p]; want {
			case '*':
				if p = skipStars(pattern, p); p == len(pattern) {
					return true
				}
				if stars++; stars > maxStars {
					return false
				}
				if tail := pattern[p:]; !fold && isLiteral(tail) {
					return bytes.HasSuffix(text[t:], tail)
				}
				retryP, retryT = p, t
				continue
			case '?':
			case '[':
				width, ok = matchSet(pattern[p:], c, fold)
			default:
				if want == '\\' && p+1 < len(pattern) {
					want, width = pattern[p+1], 2
				}
				ok = equal(want, c, fold)
			}
			if ok {
				p, t = p+width, t+1
				continue
			}
		}
		if stars == 0 {
			return false
		}
		retryT++
		p, t = retryP, retryT
	}
	return skipStars(pattern, p) == len(pattern)
}

func isLiteral(pattern []byte) bool {
	for _, c := range pattern {
		if c == '*' || c == '?' || c == '[' || c == '\\' {
			return false
		}
	}
	return true
}

func skipStars(pattern []byte, p int) int {
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p
}

// matchSet tests c against the set that opens pattern, and returns the set's
// length. A set left unclosed runs to the end of the pattern.
func matchSet(pattern []byte, c byte, fold bool) (width int, ok bool) {
	rest := pattern[1:]
	negated := len(rest) > 0 && rest[0] == '^'
	if negated {
		rest = rest[1:]
	}
	found := false
	for len(rest) > 0 && rest[0] != ']' {
		switch {
		case rest[0] == '\\' && len(rest) >= 2:
			found = found || rest[1] == c
			rest = rest[2:]
		case len(rest) >= 3 && rest[1] == '-': // Even ] or \ can end a range.
			found = found || inRange(rest[0], rest[2], c, fold)
			rest = rest[3:]
		default:
			found = found || equal(rest[0], c, fold)
			rest = rest[1:]
		}
	}
	if len(rest) > 0 {
		rest = rest[1:]
	}
	return len(pattern) - len(rest), found != negated
}

// inRange orders bytes as signed, like C's char, so those above 127 come before
// ASCII. The ends are put in order before folding, which can leave the range empty.
func inRange(from, to, c byte, fold bool) bool {
	low, high := min(int8(from), int8(to)), max(int8(from), int8(to))
	if fold {
		return foldedRank(byte(low)) <= foldedRank(c) && foldedRank(c) <= foldedRank(byte(high))
	}
	return low <= int8(c) && int8(c) <= high
}

// foldedRank is glibc's tolower of a signed char. That makes bytes unsigned
// again, except for 0xff, which it takes for EOF.
func foldedRank(c byte) int {
	if c == 0xff {
		return -1
	}
	return int(lower(c))
}

func equal(a, b byte, fold bool) bool {
	return a == b || fold && lower(a) == lower(b)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + ('a' - 'A')
	}
	return c
}
