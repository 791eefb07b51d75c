package tests

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

const (
	dumpName     = "dump.rdb"
	logDirName   = "appendonlydir"
	manifestName = logDirName + "/appendonly.aof.manifest"
)

var (
	withLog    = harness.Settings{"appendonly": "yes"}
	withoutLog = harness.Settings{"appendonly": "no"}
)

type dataSet = map[harness.Key]harness.Entry

// fillSample writes each type, small and large, with a deadline and a second
// database. The kept files hold it, so it must not change.
func fillSample(c *harness.Client, prefix string) {
	for _, size := range []int{3, 600} {
		list, set, hash, zset := command{"RPUSH", "list"}, command{"SADD", "set"}, command{"HSET", "hash"}, command{"ZADD", "zset"}
		for i := range size {
			n := strconv.Itoa(i - 1)
			list, set, hash, zset = append(list, "i"+n), append(set, n), append(hash, "f"+n, n), append(zset, n+".25", "m"+n)
		}
		for _, cmd := range []command{{"SET", "string", strings.Repeat("\x00\xff\r\n", size)}, list, set, hash, zset} {
			cmd[1] = prefix + ":" + cmd[1] + strconv.Itoa(size)
			c.Must(cmd...)
		}
	}
	for _, cmd := range []command{
		{"MULTI"}, {"INCR", "count"}, {"SELECT", "9"}, {"SET", prefix, "v", "PXAT", "99999999999999"}, {"SELECT", "0"}, {"EXEC"},
	} {
		c.Must(cmd...)
	}
}

func requireData(t *testing.T, want dataSet, server harness.Server, what string) {
	t.Helper()
	got := server.Dump(t)
	for key, w := range want {
		if g := got[key]; w.Type != g.Type || w.DeadlineMs != g.DeadlineMs || !sameValue(w, g) {
			t.Fatalf("%s: key %q in database %d was a %q with deadline %d, and is a %q with %d\n  was: %.500s\n  is:  %.500s",
				what, key.Name, key.DB, w.Type, w.DeadlineMs, g.Type, g.DeadlineMs, w.Value, g.Value)
		}
		require.Equal(t, w.FieldDeadlines, got[key].FieldDeadlines, "%s: the field deadlines of %q in database %d", what, key.Name, key.DB)
	}
	for key := range got {
		_, wanted := want[key]
		require.True(t, wanted, "%s: key %q in database %d has appeared", what, key.Name, key.DB)
	}
}

// sameValue compares scores as numbers, since Redis 7.0 prints more digits.
func sameValue(want, got harness.Entry) bool {
	if want.Type != "zset" {
		return want.Value.Equal(got.Value)
	}
	return slices.EqualFunc(slices.Collect(slices.Chunk(want.Value.Elems, 2)), slices.Collect(slices.Chunk(got.Value.Elems, 2)),
		func(w, g []harness.Reply) bool {
			a, errA := strconv.ParseFloat(w[1].Text, 64)
			b, errB := strconv.ParseFloat(g[1].Text, 64)
			return w[0].Equal(g[0]) && errA == nil && errB == nil && a == b
		})
}

// requireLoads requires that a program finds the data in a directory.
func requireLoads(t *testing.T, program harness.Program, dir string, settings harness.Settings, want dataSet) {
	t.Helper()
	p := program.Start(t, dir, settings)
	defer p.Kill()
	requireData(t, want, p.Server, string(program)+" with appendonly "+settings["appendonly"])
}

// writeSample runs a server that adds the sample and shuts down. It returns all that the server held.
func writeSample(t *testing.T, program harness.Program, dir string, settings harness.Settings, prefix, saving string) dataSet {
	t.Helper()
	p := program.Start(t, dir, settings)
	c := p.Dial(t)
	fillSample(c, prefix)
	c.WaitSaved()
	data := p.Dump(t)
	p.Shutdown(saving)
	return data
}

// filesIn returns the contents of every file under a directory, by relative path.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = readFile(t, filepath.Join(dir, path))
		}
		return err
	}))
	return files
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// copyOf returns a new directory with the files whose path starts with a prefix.
func copyOf(t *testing.T, dir, prefix string) string {
	t.Helper()
	to := t.TempDir()
	for path, text := range filesIn(t, dir) {
		if strings.HasPrefix(path, prefix) {
			writeFile(t, filepath.Join(to, path), text)
		}
	}
	return to
}

// age makes the files an hour older, since a file system's clock is too coarse to order a test's steps.
func age(t *testing.T, dir string) {
	t.Helper()
	for name := range filesIn(t, dir) {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.NoError(t, os.Chtimes(path, time.Time{}, info.ModTime().Add(-time.Hour)))
	}
}

func onlyMatch(t *testing.T, dir, pattern string) string {
	t.Helper()
	names, err := fs.Glob(os.DirFS(dir), pattern)
	require.NoError(t, err)
	require.Len(t, names, 1, pattern)
	return filepath.Join(dir, names[0])
}

// requireRefusal requires that Redpoll will not start, says why, and changes nothing.
func requireRefusal(t *testing.T, dir string, settings harness.Settings, phrases ...string) string {
	t.Helper()
	before := filesIn(t, dir)
	said := harness.Redpoll.Refusal(t, dir, settings)
	for _, phrase := range phrases {
		require.Contains(t, said, phrase)
	}
	require.Equal(t, before, filesIn(t, dir))
	return said
}
