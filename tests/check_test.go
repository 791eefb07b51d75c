package tests

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

var keepFiles = flag.String("keep-files", "", "add the files that this version writes to testdata/files, under this `name`")

func TestFilesOfEveryVersionOpen(t *testing.T) {
	t.Parallel()
	const root = "testdata/files"
	dir := t.TempDir()
	want := writeParts(t, harness.Redpoll, dir, nil, "SAVE")
	if *keepFiles != "" {
		require.NoError(t, os.CopyFS(filepath.Join(root, *keepFiles), os.DirFS(dir)))
	}
	versions, err := os.ReadDir(root)
	require.NoError(t, err)
	require.NotEmpty(t, versions)
	for _, version := range versions {
		for _, files := range []string{dumpName, logDirName, ""} {
			requireSettles(t, copyOf(t, filepath.Join(root, version.Name()), files), nil, want)
		}
	}
}

func requireCheck(t *testing.T, wantCode int, phrase string, args ...string) {
	t.Helper()
	code, said := harness.Run(t, harness.Redpoll.Require(t), append([]string{"check"}, args...)...)
	require.Contains(t, said, phrase)
	require.Equal(t, wantCode, code, said)
}

func TestCheck(t *testing.T) {
	t.Parallel()
	sound := t.TempDir()
	p := harness.Redpoll.Start(t, sound, nil)
	c := p.Dial(t)
	c.Must("SET", "a", "in the base")
	c.Must("BGREWRITEAOF")
	c.WaitSaved()
	c.Must("SET", "b", "early")
	early := p.Dump(t)
	c.Must("SET", "c", "middle")
	c.Must("SET", "d", "late")
	all := p.Dump(t)
	p.Shutdown()

	// damage returns a copy of the directory in which one file is changed.
	damage := func(t *testing.T, pattern string, change func(string) string) (dir, path, before string) {
		dir = copyOf(t, sound, "")
		path = onlyMatch(t, dir, pattern)
		before = readFile(t, path)
		writeFile(t, path, change(before))
		return dir, path, before
	}
	const increment, base = "*/*.incr.aof", "*/*.base.rdb"

	t.Run("sound", func(t *testing.T) {
		before := filesIn(t, sound)
		for _, pattern := range []string{dumpName, logDirName, manifestName, base, increment} {
			requireCheck(t, 0, "is sound", onlyMatch(t, sound, pattern))
			requireCheck(t, 0, "is sound", "--fix", onlyMatch(t, sound, pattern))
		}
		require.Equal(t, before, filesIn(t, sound))
		requireCheck(t, 1, "usage")
		requireCheck(t, 1, "no such file", filepath.Join(sound, "missing"))
	})
	t.Run("changed value", func(t *testing.T) {
		dir, path, before := damage(t, increment, strings.NewReplacer("middle", "muddle").Replace)
		damaged, offset := readFile(t, path), strings.Index(before, encodeAll(command{"SET", "c", "middle"}))
		place := fmt.Sprintf("%s, offset %d:", path, offset)
		requireCheck(t, 1, place, filepath.Join(dir, logDirName))
		requireRefusal(t, dir, nil, place, "check --fix")
		requireCheck(t, 0, path+".cut-1", filepath.Join(dir, logDirName), "--fix")
		require.Equal(t, damaged[:offset], readFile(t, path))
		require.Equal(t, damaged[offset:], readFile(t, path+".cut-1"))
		requireRefusal(t, dir, nil, "has later writes")
		requireSettles(t, dir, harness.Settings{"load-from": "aof"}, early)
	})
	t.Run("torn end", func(t *testing.T) {
		const half = "*3\r\n$3\r\nSET\r\n$1"
		dir, path, before := damage(t, increment, func(text string) string { return text + half })
		requireCheck(t, 1, fmt.Sprintf("offset %d:", len(before)), path)
		requireRefusal(t, dir, harness.Settings{"aof-load-truncated": "no"}, "aof-load-truncated")
		requireLoads(t, harness.Redpoll, dir, withLog, all)
		require.Equal(t, half, readFile(t, path+".cut-1"))
	})
	t.Run("in use", func(t *testing.T) {
		dir := t.TempDir()
		harness.Redpoll.Start(t, dir, nil)
		path := onlyMatch(t, dir, increment)
		writeFile(t, path, readFile(t, path)+"*1")
		requireCheck(t, 1, "another server", "--fix", path)
	})
	for name, change := range map[string]func(string) string{
		"changed":     strings.NewReplacer("the base", "the vase").Replace,
		"short":       func(text string) string { return text[:len(text)-12] },
		"empty":       func(string) string { return "" },
		"wrong magic": func(text string) string { return "X" + text[1:] },
	} {
		for pattern, checked := range map[string]string{dumpName: dumpName, base: logDirName} {
			t.Run(name+" snapshot in "+checked, func(t *testing.T) {
				dir, _, _ := damage(t, pattern, change)
				dir = copyOf(t, dir, checked)
				before, place := filesIn(t, dir), onlyMatch(t, dir, pattern)+", offset "
				require.NotContains(t, requireRefusal(t, dir, nil, place), "--fix")
				requireCheck(t, 1, place, "--fix", filepath.Join(dir, checked))
				require.Equal(t, before, filesIn(t, dir))
			})
		}
	}
}

func TestEditedManifest(t *testing.T) {
	t.Parallel()
	original := t.TempDir()
	want := writeParts(t, harness.Redpoll, original, nil, "NOSAVE")
	text := readFile(t, filepath.Join(original, manifestName))
	_, withoutBase, _ := strings.Cut(text, "\n")
	for name, test := range map[string]struct{ text, refusal string }{
		"saved on Windows": {text: "\uFEFF# a note\r\n\r\n" + strings.ReplaceAll(text, "\n", "\r\n")},
		"no last line end": {text: strings.TrimSpace(text)},
		"CR line ends":     {strings.ReplaceAll(text, "\n", "\r"), "line 1"},
		"joined lines":     {strings.ReplaceAll(text, "\n", " "), "line 1"},
		"base left out":    {withoutBase, "lists no base"},
		"part missing":     {strings.ReplaceAll(text, ".incr.", ".other."), "no such file"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyOf(t, original, "")
			writeFile(t, filepath.Join(dir, manifestName), test.text)
			if test.refusal == "" {
				requireLoads(t, harness.Redpoll, dir, withLog, want)
			} else {
				requireRefusal(t, dir, nil, test.refusal)
			}
		})
	}
}
