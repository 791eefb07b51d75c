//go:build linux

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
)

// Every number is eight digits wide, so a request is rendered by patching digits
// into a copy of its template. Integers are base plus an offset.
const (
	base      = 10_000_000
	digits    = 8
	maxScores = 1_000_000
)

var (
	argumentPattern = regexp.MustCompile(`"[^"]*"|\S+`)
	holePattern     = regexp.MustCompile(`\{[kKmMrsfci]\}`)
)

type hole struct {
	at   int
	kind byte
}

// A template is one or more commands in wire form, with holes for numbers.
type template struct {
	wire          []byte
	holes         []hole
	commands      int
	keys, members int
	zipf          bool
}

// newTemplate takes commands separated by "; ", whose arguments may be in double quotes.
//
//	{k} {m}  a key's and a member's number: each in turn in a fill, otherwise at random
//	{K} {M}  the last {k} or {m} again
//	{r}      a member's number at random, even in a fill
//	{s}      a score
//	{f}      eight random digits
//	{c}      the connection's number
//	{i}      a number that rises with each copy
//	{v}      a value
func newTemplate(commands string, d data) *template {
	t := &template{keys: d.keys, members: d.members}
	// Random letters after the number keep a value from compressing away.
	letters := rand.New(rand.NewPCG(1, 2))
	value := []byte("v{s}")
	if strings.Contains(commands, "{v}") {
		for range d.value - digits - 1 {
			value = append(value, byte('a'+letters.IntN(26)))
		}
	}
	for command := range strings.SplitSeq(commands, "; ") {
		args := argumentPattern.FindAllString(command, -1)
		t.wire = fmt.Appendf(t.wire, "*%d\r\n", len(args))
		for _, arg := range args {
			t.addArg(strings.ReplaceAll(strings.Trim(arg, `"`), "{v}", string(value)))
		}
		t.commands++
	}
	return t
}

func (t *template) addArg(arg string) {
	places, done := holePattern.FindAllStringIndex(arg, -1), 0
	t.wire = fmt.Appendf(t.wire, "$%d\r\n", len(arg)+len(places)*(digits-len("{k}")))
	for _, place := range places {
		t.wire = append(t.wire, arg[done:place[0]]...)
		t.holes = append(t.holes, hole{len(t.wire), arg[place[0]+1]})
		t.wire = append(t.wire, make([]byte, digits)...)
		done = place[1]
	}
	t.wire = append(append(t.wire, arg[done:]...), "\r\n"...)
}

// A place says which copy of a template is rendered.
type place struct {
	index, conn int
	filling     bool
}

// render appends one copy.
func (t *template) render(dst []byte, rng *rand.PCG, p place) []byte {
	start, key, member := len(dst), 0, 0
	dst = append(dst, t.wire...)
	for _, h := range t.holes {
		var n int
		switch h.kind {
		case 'k':
			switch {
			case p.filling:
				key = p.index % t.keys
			case t.zipf:
				key = zipfBelow(rng, t.keys)
			default:
				key = below(rng, t.keys)
			}
			n = key
		case 'm':
			if p.filling {
				member = p.index / t.keys
			} else {
				member = below(rng, t.members)
			}
			n = member
		case 'K':
			n = key
		case 'M':
			n = member
		case 'r':
			n = below(rng, t.members)
		case 's':
			n = below(rng, maxScores)
		case 'f':
			n = below(rng, 10*base) - base
		case 'c':
			n = p.conn
		case 'i':
			n = p.index % (9 * base)
		}
		putDigits(dst[start+h.at:], base+n)
	}
	return dst
}

func below(rng *rand.PCG, limit int) int { return int((rng.Uint64() >> 32) * uint64(limit) >> 32) }

// zipfBelow draws the nth commonest number about 1/n as often as the first. Ranks
// are scattered, or the hot keys would be those that were stored side by side.
func zipfBelow(rng *rand.PCG, limit int) int {
	const prime = 2_654_435_761
	rank := math.Exp(float64(rng.Uint64()>>11) / (1 << 53) * math.Log(float64(limit+1)))
	return int(uint64(rank) * prime % uint64(limit))
}

var fourDigits = func() (table [10_000][4]byte) {
	for i := range table {
		copy(table[i][:], fmt.Sprintf("%04d", i))
	}
	return table
}()

func putDigits(dst []byte, n int) {
	*(*[4]byte)(dst) = fourDigits[n/10_000]
	*(*[4]byte)(dst[4:]) = fourDigits[n%10_000]
}
