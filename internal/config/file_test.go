package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/resp"
)

func load(t *testing.T, text string) *Config {
	t.Helper()
	values, err := ParseFile("f", []byte(text), nil)
	require.NoError(t, err, "%q", text)
	c := Default()
	for name, value := range values {
		require.NoError(t, c.Set(name, value))
	}
	return c
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "# Jo's café\ntimeout 30\n\nsave 900 1\nsave 300 10\nappendfsync no\n"
	for name, text := range map[string]string{
		"clean":          clean,
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":            byteOrderMark + clean,
		"tabs":           strings.ReplaceAll(clean, " ", "\t"),
		"padded":         strings.ReplaceAll(clean, "\n", " \n  "),
		"capitals":       strings.ToUpper(clean),
		"no last ending": strings.TrimSpace(clean),
		"Latin-1":        strings.ReplaceAll(clean, "é", "\xe9"),
	} {
		values, err := ParseFile("f", []byte(text), nil)
		require.NoError(t, err, name)
		assert.Len(t, values, 3, name)
		c := load(t, text)
		assert.Equal(t, 30, c.Timeout, name)
		assert.Equal(t, []SavePoint{{900, 1}, {300, 10}}, c.SavePoints, name)
		assert.Equal(t, FsyncNever, c.AppendFsync, name)
	}
}

func TestFileValuesAreRedisOwn(t *testing.T) {
	for text, want := range map[string]Pair{
		`requirepass "a\x41\n\"\q"`:         {"requirepass", "aA\n\"q"},
		`requirepass 'a\'b\n'`:              {"requirepass", `a'b\n`},
		`requirepass a"b c"`:                {"requirepass", "ab c"},
		`requirepass #a`:                    {"requirepass", "#a"},
		"requirepass a\nrequirepass \"\"":   {"requirepass", ""},
		"save 1 2\nsave \"\"\nsave \"3 4\"": {"save", "3 4"},
		"save":                              {"save", ""},
		"slaveof h 1":                       {"replicaof", "h 1"},
		"slaveof h 1\nreplicaof NO ONE":     {"replicaof", ""},
		"daemonize yes\ndaemonize no":       {"daemonize", "no"},
		"client-output-buffer-limit normal 1 2 3\nclient-output-buffer-limit replica 4 5 6": {
			"client-output-buffer-limit", "normal 1 2 3 slave 4 5 6 pubsub 33554432 8388608 60",
		},
	} {
		assert.Equal(t, want.Value, valueOf(t, load(t, text), want.Name), "%q", text)
	}
}

func TestFileErrorsNameTheLineAndNoPassword(t *testing.T) {
	const shape = "expected a setting's name, a space and a value"
	for line, want := range map[string]string{
		"prot 1":                    `unknown setting "prot"`,
		"include other.conf":        `setting "include": not supported`,
		"user default on >secret":   `setting "user": not supported`,
		"daemonize yes":             `setting "daemonize": this value is not supported by Redpoll, which accepts only "no"`,
		"replicaof h x":             `setting "replicaof": Invalid master port`,
		"replicaof h 65536":         `setting "replicaof": Invalid master port`,
		"requirepass":               `setting "requirepass": needs a value`,
		"requirepass my secret":     `setting "requirepass": takes one value, but got 2`,
		`requirepass "secret`:       "a quote is left open, or has no space after it",
		"bind ::1 # local":          "a comment needs a line of its own",
		"# old\rrequirepass secret": "a line ends in CR alone: save the file with LF or CRLF endings",
		"requirepass=secret":        shape,
		"requirepass\u00a0secret x": shape,
		"secret":                    shape,
		`"" secret`:                 shape,
	} {
		_, err := ParseFile("f", []byte("# first\n\n"+line+"\nhz 5\n"), nil)
		require.EqualError(t, err, "f, line 3: "+want)
	}
	_, err := ParseFile("f", []byte("\xff\xfeh\x00z\x00"), nil)
	require.ErrorContains(t, err, "save it as UTF-8")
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
			assert.Equal(t, after, string(c.Rewrite([]byte(before))), test.name)
			assert.Equal(t, after, string(c.Rewrite([]byte(after))), "%s, again", test.name)
		}
	}
}

func TestRewriteMendsOnlyWhatIsWrong(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Chdir(root)
	got := Default().Rewrite([]byte("dir ./\nHZ 10\ndaemonize yes\ntimeout x\ntimeout 0\nprot 1\n"))
	assert.Equal(t, "dir "+resp.QuoteWord(root)+"\nHZ 10\ndaemonize no\ntimeout 0\nprot 1\n", string(got))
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
		assert.Equal(t, c.Get(all), load(t, string(c.Rewrite(nil))).Get(all), "%q", value)
	}
}
