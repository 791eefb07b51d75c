package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func tryLoad(sources Sources) (*Config, error) {
	stated, err := Read(sources)
	if err != nil {
		return nil, err
	}
	c := Default()
	return c, stated.Apply(c)
}

func load(t *testing.T, text string) *Config {
	t.Helper()
	c, err := tryLoad(Sources{Text: []byte(text)})
	require.NoError(t, err, "%q", text)
	return c
}

// inFolder writes files, given as names and texts in turn, in a new working directory.
func inFolder(t *testing.T, files ...string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Chdir(root)
	for file := range slices.Chunk(files, 2) {
		require.NoError(t, os.MkdirAll(filepath.Dir(file[0]), 0o700))
		require.NoError(t, os.WriteFile(file[0], []byte(file[1]), 0o600))
	}
	return root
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
		c := load(t, text)
		assert.Equal(t, 30, c.Timeout, name)
		assert.Equal(t, []SavePoint{{900, 1}, {300, 10}}, c.SavePoints, name)
		assert.Equal(t, FsyncNever, c.AppendFsync, name)
	}
}

func TestFileValuesAreRedisOwn(t *testing.T) {
	for text, want := range map[string]Pair{
		`requirepass "a\x41\n\"\q"`:               {"requirepass", "aA\n\"q"},
		`requirepass 'a\'b\n'`:                    {"requirepass", `a'b\n`},
		`requirepass a"b c"`:                      {"requirepass", "ab c"},
		`requirepass #a`:                          {"requirepass", "#a"},
		"requirepass a\nrequirepass \"\"":         {"requirepass", ""},
		"save 1 2\nsave \"\"\nsave \"3 4\"":       {"save", "3 4"},
		"save":                                    {"save", ""},
		"slaveof h 1":                             {"replicaof", "h 1"},
		"slaveof h 1\nreplicaof NO ONE":           {"replicaof", ""},
		"cluster-enabled yes\ncluster-enabled no": {"cluster-enabled", "no"},
		"masterauth a\nprimaryauth b":             {"masterauth", "b"},
		"masterauth a\u00a0":                      {"masterauth", "a\u00a0"},
		"list-max-ziplist-entries 512\nhz 5":      {"hz", "5"},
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
		"prot 1":                    `unknown setting "prot"; the nearest is "port"`,
		"max-memory 1":              `unknown setting "max-memory"; the nearest is "maxmemory"`,
		"INCLDUE f":                 `unknown setting "INCLDUE"; the nearest is "include"`,
		"include missing.conf":      "open missing.conf: no such file or directory",
		"include a b":               `setting "include": takes one value, but got 2`,
		"loadmodule m.so":           `setting "loadmodule": not supported, since Redpoll has no modules`,
		"cluster-enabled yes":       `setting "cluster-enabled": this value is not supported by Redpoll, which accepts only "no"`,
		"rename-command keys":       `setting "rename-command": takes a command and its new name, or "" for none`,
		"replicaof h x":             `setting "replicaof": Invalid master port`,
		"replicaof h 65536":         `setting "replicaof": Invalid master port`,
		"requirepass":               `setting "requirepass": needs a value`,
		"requirepass my secret":     `setting "requirepass": takes one value, but got 2`,
		`requirepass "secret`:       "a quote is left open, or has no space after it",
		"bind ::1 # local":          "a comment needs a line of its own",
		"# old\rrequirepass secret": "a line ends in CR alone: save the file with LF or CRLF endings",
		"requirepass=secret":        shape,
		"requirepass\u00a0secret x": shape,
		"secret-port":               shape + `; the nearest name is "cluster-port"`,
		`"" secret`:                 shape,
	} {
		_, err := Read(Sources{Text: []byte("# first\n\n" + line + "\nhz 5\n")})
		require.EqualError(t, err, "standard input, line 3: "+want)
	}
	_, err := Read(Sources{Text: []byte("\xff\xfeh\x00z\x00")})
	require.ErrorContains(t, err, "save it as UTF-8")
}

func TestInclude(t *testing.T) {
	root := inFolder(t,
		"etc/main.conf", "hz 1\ninclude first.conf\ntimeout 3\ndir d[1]\ninclude parts/*.conf\ninclude none/*\ndir inner\n",
		"first.conf", "hz 2\ntimeout 2\nsave 1 1\n",
		"etc/first.conf", "not read",
		"d[1]/parts/b.conf", "save 3 3\n",
		"d[1]/parts/a.conf", "save 2 2\n",
		"d[1]/parts/.hidden.conf", "not read",
		"d[1]/parts/folder.conf/f", "not read",
		"d[1]/inner/last.conf", "save 5 5\n",
	)
	c, err := tryLoad(Sources{File: "etc/main.conf", Text: []byte("save 4 4"), Directives: [][]string{{"include", "last.conf"}}})
	require.NoError(t, err)
	for name, want := range map[string]string{"hz": "2", "timeout": "3", "save": "1 1 2 2 3 3 4 4 5 5", "dir": root + "/d[1]/inner"} {
		assert.Equal(t, want, c.Value(name), name)
	}
}

func TestIncludeEnds(t *testing.T) {
	files := []string{
		"a", "include b", "b", "\ninclude ./a", "twice", "include empty\ninclude empty", "empty", "", "typo", "include bad", "bad", "\nhz x",
		"most", strings.Repeat("include empty\n", maxFiles-2), "large", "#" + strings.Repeat(" ", MaxTextBytes-1), "larger", "include large",
	}
	// Each level doubles the number of files to read.
	for level := range 40 {
		files = append(files, fmt.Sprint("level", level), strings.Repeat(fmt.Sprintln("include", fmt.Sprint("level", level+1)), 2))
	}
	inFolder(t, append(files, "level40", "")...)
	for file, want := range map[string]string{
		"a": "a, line 1: b, line 2: ./a includes itself", "typo": `bad, line 2: setting "hz"`,
		"level0": "past its limit", "larger": "past its limit", "twice": "", "most": "", "large": "",
	} {
		if _, err := Read(Sources{File: file}); want == "" {
			require.NoError(t, err, file)
		} else {
			require.ErrorContains(t, err, want, file)
		}
	}
}

func TestOnlyTheLastDirHasToExist(t *testing.T) {
	root := inFolder(t, "f", "dir /missing/here")
	_, err := Read(Sources{File: "f"})
	require.ErrorContains(t, err, `f, line 1: setting "dir"`)
	for _, sources := range []Sources{{File: "f", Directives: [][]string{{"dir", root}}}, {File: "f", Settings: map[string]string{"dir": root}}} {
		c, err := tryLoad(sources)
		require.NoError(t, err)
		assert.Equal(t, root, c.Dir)
	}
}

func TestUsersAndRenames(t *testing.T) {
	inFolder(t, "f", "USER a on #00ff\nuser b off\nrename-command FLUSHALL \"\"\n")
	c, err := tryLoad(Sources{File: "f", Directives: [][]string{{"user", "b on >p"}, {"rename-command", "Keys", "K"}}})
	require.NoError(t, err)
	assert.Equal(t, []UserDirective{{[]string{"a", "on", "#00ff"}, "f, line 1"}, {[]string{"b", "on", ">p"}, "the arguments"}}, c.Users)
	assert.Equal(t, []Rename{{"flushall", "", "f, line 3"}, {"keys", "k", "the arguments"}}, c.Renames)
}

// FuzzFile requires that whatever is accepted can be rewritten and read back the same.
func FuzzFile(f *testing.F) {
	for _, seed := range []string{
		"port 1\r\nsave 1 2\nsave 3 4", byteOrderMark + "requirepass \"a\\x00\\n\"", "user a on #00 '>b c'\nrename-command a ''",
		"bind ::1\t-*\nslaveof h 1", "client-output-buffer-limit replica 1mb 2K 3\nnotify-keyspace-events KEA", "prot 1", "hz '",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for line := range strings.Lines(text) {
			if d, _ := parseLine([]byte(line)); d.is(includeDirective) || d.is("dir") {
				t.Skip("it would read this machine's files")
			}
		}
		c, err := tryLoad(Sources{Text: []byte(text)})
		if err != nil {
			return
		}
		c.LoadFrom = LoadAuto
		for _, before := range []string{"", text} {
			back := load(t, rewrite(t, c, before))
			back.LoadFrom = LoadAuto
			require.Equal(t, c.Get([]string{"*"}), back.Get([]string{"*"}))
		}
	})
}
