//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Every number is base plus an offset, so it is always eight digits wide and a
// request is rendered by patching digits into a copy of its template.
const (
	base      = 10_000_000
	digits    = 8
	maxScores = 1_000_000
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
}

func newTemplate(r row, commands ...string) *template {
	t := &template{commands: len(commands), keys: r.keys, members: max(1, r.members)}
	size := r.value
	if size == 0 {
		size = *valSize
	}
	// Random letters after the number keep a value from compressing away.
	letters := rand.New(rand.NewPCG(1, 2))
	value := []byte("v{s}")
	for range size - digits - 1 {
		value = append(value, byte('a'+letters.IntN(26)))
	}
	for _, command := range commands {
		args := strings.Split(strings.ReplaceAll(command, "{v}", string(value)), " ")
		t.wire = fmt.Appendf(t.wire, "*%d\r\n", len(args))
		for _, arg := range args {
			t.addArg(arg)
		}
	}
	return t
}

func (t *template) addArg(arg string) {
	t.wire = fmt.Appendf(t.wire, "$%d\r\n", len(arg)+strings.Count(arg, "{")*(digits-len("{k}")))
	for {
		before, after, found := strings.Cut(arg, "{")
		t.wire = append(t.wire, before...)
		if !found {
			break
		}
		t.holes = append(t.holes, hole{len(t.wire), after[0]})
		t.wire = append(t.wire, make([]byte, digits)...)
		arg = after[len("k}"):]
	}
	t.wire = append(t.wire, "\r\n"...)
}

// render appends one copy. A negative index draws keys and members at random.
func (t *template) render(dst []byte, rng *rand.PCG, index int) []byte {
	start := len(dst)
	dst = append(dst, t.wire...)
	for _, h := range t.holes {
		limit, n := maxScores, 0
		switch h.kind {
		case 'k':
			limit, n = t.keys, index%t.keys
		case 'm':
			limit, n = t.members, index/t.keys
		}
		if index < 0 || h.kind == 's' {
			n = int((rng.Uint64() >> 32) * uint64(limit) >> 32)
		}
		putDigits(dst[start+h.at:], base+n)
	}
	return dst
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
