package config

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/resp"
)

func rewrite(t *testing.T, c *Config, text string) string {
	t.Helper()
	return rewriteWith(t, c, text, Accounts{})
}

func rewriteWith(t *testing.T, c *Config, text string, accounts Accounts) string {
	t.Helper()
	out, err := c.Rewrite("main.conf", []byte(text), accounts)
	require.NoError(t, err)
	return string(out)
}

func TestRewrite(t *testing.T) {
	dir := "dir " + resp.QuoteWord(Default().Dir) + "\n"
	for _, test := range []struct {
		name, before, after string
		changes             []string
	}{
		{"untouched", "# a\n\nHZ\t5\nsave 1 2\nsave 3 4\nrepl-backlog-size 2mb\n", "# a\n\nHZ\t5\nsave 1 2\nsave 3 4\nrepl-backlog-size 2mb\n", nil},
		{"in place", "# a\nhz 5\n# b\nhz 6\ntimeout 1\n", "# a\nhz 7\n# b\ntimeout 1\n", []string{"hz", "7"}},
		{"appended", "# a", "# a\ntimeout 2\n", []string{"timeout", "2"}},
		{"cleared", "save 1 2\nsave 3 4\n", "save \"\"\n", []string{"save", ""}},
		{"older name", "slave-priority 1\n", "replica-priority 2\n", []string{"replica-priority", "2"}},
		{"promoted", "slaveof h 1\n# a\n", "# a\n", []string{"replicaof", "no one"}},
		{"one start only", "", "", []string{"load-from", "rdb"}},
	} {
		c := load(t, test.before)
		for i := 0; i < len(test.changes); i += 2 {
			require.NoError(t, c.Set(test.changes[i], test.changes[i+1]))
		}
		for _, ending := range []string{"\n", "\r\n"} {
			before, after := strings.ReplaceAll(dir+test.before, "\n", ending), strings.ReplaceAll(dir+test.after, "\n", ending)
			assert.Equal(t, after, rewrite(t, c, before), test.name)
			assert.Equal(t, after, rewrite(t, c, after), "%s, again", test.name)
		}
	}
}

func TestRewriteMendsOnlyWhatIsWrong(t *testing.T) {
	root := inFolder(t)
	got := rewrite(t, Default(), "dir ./\nHZ 10\ndaemonize yes\ntimeout x\ntimeout 0\nprot 1\n")
	assert.Equal(t, "dir "+resp.QuoteWord(root)+"\nHZ 10\ndaemonize no\ntimeout 0\nprot 1\n", got)
}

func TestRewrittenValuesReadBack(t *testing.T) {
	values := []string{
		"", " a  b ", "a\nport 1", "a\rb", "#a", "a #b", `"'\`, "\x00\xff\u00a0é", "yes", "no", "0", "7", "2mb",
		"60 1 5 100", "pubsub 1 2 3", "KEA", "nosave now", "1.5 99",
	}
	for _, value := range values {
		c := Default()
		for _, s := range settings {
			if s.change == live {
				_ = c.Set(s.name, value) // Each setting takes the values that suit it.
			}
		}
		all := []string{"*"}
		assert.Equal(t, c.Get(all), load(t, rewrite(t, c, "")).Get(all), "%q", value)
	}
}

func TestRewriteOverridesIncludedFiles(t *testing.T) {
	const included = "timeout 2\nsave 1 1\nreplicaof h 1\nrequirepass old\nmaxclients 9\nbind ::1\n"
	root := inFolder(t, "data/part.conf", included, "other/f", "")
	before := "timeout 1\nhz 1\ndir " + resp.QuoteWord(root+"/data") + "\ninclude part.conf\n# end\n"
	c := load(t, before)
	assert.Equal(t, before, rewrite(t, c, before))

	for name, value := range map[string]string{"timeout": "3", "hz": "2", "save": "2 2", "replicaof": "no one", "requirepass": "", "dir": "other"} {
		require.NoError(t, c.Set(name, value))
	}
	after := rewrite(t, c, before)
	assert.Regexp(t, "^hz 2\ndir .*\ninclude part.conf\n# end\n", after)
	assert.NotContains(t, after, "maxclients")
	assert.Equal(t, c.Get([]string{"*"}), load(t, after).Get([]string{"*"}))
	assert.Equal(t, after, rewrite(t, c, after))
	text, err := os.ReadFile("data/part.conf")
	require.NoError(t, err)
	assert.Equal(t, included, string(text))
}

func TestRewriteUsers(t *testing.T) {
	inFolder(t, "users.conf", "user same on\nuser changed on\nuser deleted on\n")
	dir := "dir " + resp.QuoteWord(Default().Dir) + "\n"
	accounts := Accounts{
		AtStart: [][]string{{"same", "on"}, {"changed", "on"}, {"deleted", "on"}, {"own", "on"}, {"gone", "on"}},
		Now:     [][]string{{"changed", "off"}, {"new", "(+get ~a)"}, {"own", "on", "#00"}, {"same", "on"}},
	}
	after := rewriteWith(t, Default(), dir+"user own on >secret\nuser gone on\ninclude users.conf\n", accounts)
	assert.Equal(t, dir+"user own on #00\ninclude users.conf\nuser changed off\nuser new \"(+get ~a)\"\nuser deleted reset\n", after)
	assert.Equal(t, after, rewriteWith(t, Default(), after, accounts))
	assert.Len(t, load(t, after).Users, 5, "no user is declared twice")
}

func TestRewriteOpensNoPort(t *testing.T) {
	bindAfter := func(c *Config, guarded bool) bool {
		return load(t, rewriteWith(t, c, "", Accounts{Guarded: guarded})).BindGiven
	}
	assert.False(t, bindAfter(Default(), false))
	assert.True(t, bindAfter(Default(), true), "it got a password while on loopback")
	assert.True(t, bindAfter(load(t, "bind 127.0.0.1 -::1"), false), "the default was stated")
	widened := load(t, "requirepass p")
	widened.Bind = []string{"*", "-::*"}
	assert.False(t, bindAfter(widened, true), "it started with a password")
}
