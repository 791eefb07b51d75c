// Package pattern matches Lua 5.1's patterns against bytes. As in Lua, a pattern
// is read as it is matched, so a fault in it counts only if the match gets that far.
package pattern

import "strings"

const (
	maxCaptures = 32
	// Each repeated or optional item that is passed takes a Go frame.
	maxDepth       = 20000
	stepsPerReport = 1024

	// Position is the End of a capture "()".
	Position = -2
	// Unfinished is the End of a capture that was never closed.
	Unfinished = -1
	// NoMatch is the end of a failed match.
	NoMatch = -1
)

// Host is told of work done and of faults. It stops a match by panicking; Fail must.
type Host interface {
	Work(steps int)
	Fail(message string)
}

// Capture is a span of the subject.
type Capture struct{ Start, End int }

// Matcher tries one pattern, without its anchor, at places in one subject.
type Matcher struct {
	Subject, Pattern string
	Host             Host

	captures            [maxCaptures]Capture
	count, depth, steps int
}

// At returns the end of the match that begins at start, or NoMatch.
func (m *Matcher) At(start int) int {
	m.count, m.depth = 0, 0
	return m.descend(start, 0)
}

// Captures are those of the last match.
func (m *Matcher) Captures() []Capture { return m.captures[:m.count] }

// Flush reports the work that is still unreported.
func (m *Matcher) Flush() {
	m.Host.Work(m.steps)
	m.steps = 0
}

func (m *Matcher) work(steps int) {
	if m.steps += steps; m.steps > stepsPerReport {
		m.Flush()
	}
}

// patternAt returns 0 past the end.
func (m *Matcher) patternAt(p int) byte {
	if p < len(m.Pattern) {
		return m.Pattern[p]
	}
	return 0
}

func (m *Matcher) descend(s, p int) int {
	if m.depth++; m.depth > maxDepth {
		m.Host.Fail("pattern too complex")
	}
	end := m.match(s, p)
	m.depth--
	return end
}

// match takes s as a place in the subject and p as one in the pattern.
func (m *Matcher) match(s, p int) int {
	for s != NoMatch && p < len(m.Pattern) {
		m.work(1)
		switch c, next := m.Pattern[p], m.patternAt(p+1); {
		case c == '(' && next == ')':
			return m.open(s, p+2, Position)
		case c == '(':
			return m.open(s, p+1, Unfinished)
		case c == ')':
			return m.close(s, p+1)
		case c == '$' && p+1 == len(m.Pattern):
			if s != len(m.Subject) {
				return NoMatch
			}
			return s
		case c == '%' && next == 'b':
			s, p = m.balanced(s, p+2), p+4
		case c == '%' && next == 'f':
			s, p = m.frontier(s, p+2)
		case c == '%' && next-'0' < 10:
			s, p = m.repeated(s, int(next)-'1'), p+2
		default:
			item := m.item(p)
			p += len(item)
			switch m.patternAt(p) {
			case '?':
				if m.accepts(item, s) {
					if end := m.descend(s+1, p+1); end != NoMatch {
						return end
					}
				}
				p++
			case '*':
				return m.longest(item, s, s, p+1)
			case '+':
				return m.longest(item, s, s+1, p+1)
			case '-':
				return m.shortest(item, s, p+1)
			default:
				if !m.accepts(item, s) {
					return NoMatch
				}
				s++
			}
		}
	}
	return s
}

func (m *Matcher) longest(item string, s, least, p int) int {
	if item == "." {
		s = len(m.Subject)
	}
	for m.accepts(item, s) {
		s++
	}
	for ; s >= least; s-- {
		if end := m.descend(s, p); end != NoMatch {
			return end
		}
	}
	return NoMatch
}

func (m *Matcher) shortest(item string, s, p int) int {
	for ; ; s++ {
		if end := m.descend(s, p); end != NoMatch || !m.accepts(item, s) {
			return end
		}
	}
}

func (m *Matcher) open(s, p, kind int) int {
	if m.count == maxCaptures {
		m.Host.Fail("too many captures")
	}
	m.captures[m.count] = Capture{s, kind}
	m.count++
	end := m.descend(s, p)
	if end == NoMatch {
		m.count--
	}
	return end
}

func (m *Matcher) close(s, p int) int {
	i := m.count - 1
	for i >= 0 && m.captures[i].End != Unfinished {
		i--
	}
	if i < 0 {
		m.Host.Fail("invalid pattern capture")
	}
	m.captures[i].End = s
	end := m.descend(s, p)
	if end == NoMatch {
		m.captures[i].End = Unfinished
	}
	return end
}

func (m *Matcher) repeated(s, i int) int {
	if i < 0 || i >= m.count || m.captures[i].End == Unfinished {
		m.Host.Fail("invalid capture index")
	}
	capture := m.captures[i]
	if capture.End == Position {
		return NoMatch
	}
	text := m.Subject[capture.Start:capture.End]
	if m.work(len(text) / 64); !strings.HasPrefix(m.Subject[s:], text) {
		return NoMatch
	}
	return s + len(text)
}

func (m *Matcher) balanced(s, p int) int {
	if p+2 > len(m.Pattern) {
		m.Host.Fail("unbalanced pattern")
	}
	opener, closer := m.Pattern[p], m.Pattern[p+1]
	if s == len(m.Subject) || m.Subject[s] != opener {
		return NoMatch
	}
	for depth, i := 1, s+1; i < len(m.Subject); i++ {
		switch m.work(1); m.Subject[i] {
		case closer:
			if depth--; depth == 0 {
				return i + 1
			}
		case opener:
			depth++
		}
	}
	return NoMatch
}

func (m *Matcher) frontier(s, p int) (nextS, nextP int) {
	if m.patternAt(p) != '[' {
		m.Host.Fail("missing '[' after '%f' in pattern")
	}
	set := m.item(p)
	var before, after byte
	if s > 0 {
		before = m.Subject[s-1]
	}
	if s < len(m.Subject) {
		after = m.Subject[s]
	}
	if inSet(set, before) || !inSet(set, after) {
		s = NoMatch
	}
	return s, p + len(set)
}

// item returns the byte, class or set that starts at p.
func (m *Matcher) item(p int) string {
	end := p + 1
	switch m.Pattern[p] {
	case '%':
		if end++; end > len(m.Pattern) {
			m.Host.Fail("malformed pattern (ends with '%')")
		}
	case '[':
		if m.patternAt(end) == '^' {
			end++
		}
		for first := true; first || m.patternAt(end) != ']'; first = false {
			if end >= len(m.Pattern) {
				m.Host.Fail("malformed pattern (missing ']')")
			}
			if m.Pattern[end] == '%' {
				end++
			}
			end++
		}
		end++
		m.work((end - p) / 4)
	}
	return m.Pattern[p:end]
}

func (m *Matcher) accepts(item string, s int) bool {
	if s >= len(m.Subject) {
		return false
	}
	m.work(1 + len(item)/4)
	switch c := m.Subject[s]; item[0] {
	case '.':
		return true
	case '%':
		return inClass(item[1], c)
	case '[':
		return inSet(item, c)
	default:
		return item[0] == c
	}
}
