package glob

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The results were recorded from KEYS in Redis 8.8.
func TestMatchAgreesWithRedis(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"", "", true},
		{"", "a", false},
		{"**", "", false},
		{"?", "", false},
		{"a*", "a", true},
		{"a**", "a", true},
		{"*?", "a", true},
		{"h?llo", "hello", true},
		{"h*o", "hello", true},
		{"h*l", "hello", false},
		{"*ab", "aab", true},
		{"A", "a", false},
		{"[ab]", "b", true},
		{"[^ab]", "b", false},
		{"[^ab]", "c", true},
		{"[!a]", "b", false},
		{"[a-c]", "b", true},
		{"[c-a]", "b", true},
		{"[ab", "b", true},
		{"[a*", "ab", false},
		{"[", "[", false},
		{"[^", "x", true},
		{"[]", "]", false},
		{"[]a]", "a", false},
		{"[^]", "x", true},
		{"[a-]", "^", true},
		{"[a-]", "-", false},
		{"[a-", "-", true},
		{"[-a]", "-", true},
		{`[\]]`, "]", true},
		{`[\a-c]`, "b", false},
		{`[A-\]`, "B", true},
		{`[\`, `\`, true},
		{`\*`, "*", true},
		{`\*`, "a", false},
		{`a\`, `a\`, true},
		{`a\`, "a", false},
		{"?", "\xc3\xa9", false},
		{"??", "\xc3\xa9", true},
		{"[a-\xff]", "\x80", false},
		{"[a-\xff]", "A", true},
		{"[\x80-\xff]", "\xc3", true},
		{"a?b", "a\x00b", true},
	} {
		assert.Equal(t, c.want, Match([]byte(c.pattern), []byte(c.text)), "%q on %q", c.pattern, c.text)
	}
}

// The results were recorded from COMMAND LIST FILTERBY PATTERN in Redis 8.8.
func TestMatchFoldAgreesWithRedis(t *testing.T) {
	for _, c := range []struct {
		pattern string
		want    bool
	}{
		{"GET", true},
		{"G*", true},
		{`\Get`, true},
		{"[G]et", true},
		{`[\G]et`, false},
		{`[\g]et`, true},
		{"[^G]et", false},
		{"[F-H]et", true},
		{"[H-F]et", true},
		{"[Z-a]et", false},
		{"[A-z]et", true},
		{"[\x80-z]et", false},
		{"[\xff-z]et", true},
	} {
		assert.Equal(t, c.want, MatchFold([]byte(c.pattern), []byte("get")), "%q", c.pattern)
	}
}

func TestMatchAgreesWithRegexp(t *testing.T) {
	parts := []struct{ glob, regexp string }{
		{"a", "a"}, {"b", "b"}, {"*", ".*"}, {"*", ".*"}, {"?", "."},
		{`\*`, `\*`}, {"[ab]", "[ab]"}, {"[^a]", "[^a]"}, {"[c-b]", "[b-c]"},
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var pattern, expr []byte
		for range r.IntN(7) {
			part := parts[r.IntN(len(parts))]
			pattern, expr = append(pattern, part.glob...), append(expr, part.regexp...)
		}
		model := regexp.MustCompile("^" + string(expr) + "$")
		for range 20 {
			text := make([]byte, 1+r.IntN(8))
			for i := range text {
				text[i] = "aabc*"[r.IntN(5)]
			}
			want := model.Match(text)
			require.Equal(t, want, Match(pattern, text), "%q on %q", pattern, text)
			require.Equal(t, want, MatchFold(pattern, bytes.ToUpper(text)), "%q on %q", pattern, text)
		}
	}
}

func TestManyStars(t *testing.T) {
	text := bytes.Repeat([]byte("a"), 1100)
	assert.True(t, Match([]byte(strings.Repeat("*a", 1000)+"*"), text))
	assert.False(t, Match([]byte(strings.Repeat("*a", 1001)), text))
	// A matcher that retried every star would never finish this one.
	assert.False(t, Match([]byte(strings.Repeat("a*", 500)+"b"), text))
}

func TestMatchDoesNotAllocate(t *testing.T) {
	pattern, text := []byte("user:*:[a-f]?*x"), []byte("user:1000:cart")
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		Match(pattern, text)
		MatchFold(pattern, text)
	}))
}
