package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// requireSettles starts Redpoll on data, then twice more with writes in between: after a kill and after a shutdown.
func requireSettles(t *testing.T, dir string, first harness.Settings, want dataSet) {
	t.Helper()
	p := harness.Redpoll.Start(t, dir, first)
	requireData(t, want, p.Server, "at the first start")
	fillSample(p.Dial(t), "first")
	want = p.Dump(t)
	p.Kill()

	p = harness.Redpoll.Start(t, dir, nil)
	requireData(t, want, p.Server, "after a kill")
	p.Dial(t).Must("INCR", "count")
	want = p.Dump(t)
	p.Shutdown()
	requireLoads(t, harness.Redpoll, dir, withLog, want)
}

// writeParts leaves an AOF whose base and increment both hold data.
func writeParts(t *testing.T, program harness.Program, dir string, settings harness.Settings, saving string) dataSet {
	t.Helper()
	p := program.Start(t, dir, withLog.With(settings))
	c := p.Dial(t)
	fillSample(c, "base")
	c.Must("BGREWRITEAOF")
	c.WaitSaved()
	fillSample(c, "increment")
	data := p.Dump(t)
	p.Shutdown(saving)
	return data
}

// writeSingleLog joins the parts into the one file that Redis kept before 7.0.
func writeSingleLog(t *testing.T, peer harness.Program, dir, preamble string) dataSet {
	t.Helper()
	from := t.TempDir()
	data := writeParts(t, peer, from, harness.Settings{"aof-use-rdb-preamble": preamble}, "NOSAVE")
	base, increment := onlyMatch(t, from, "*/*.base.*"), onlyMatch(t, from, "*/*.incr.aof")
	writeFile(t, filepath.Join(dir, "appendonly.aof"), readFile(t, base)+readFile(t, increment))
	return data
}

func TestMovingIn(t *testing.T) {
	t.Parallel()
	harness.EachPeer(t, func(t *testing.T, peer harness.Program) {
		for name, leave := range map[string]func(*testing.T, string) dataSet{
			"dump":                     func(t *testing.T, dir string) dataSet { return writeSample(t, peer, dir, withoutLog, "a", "SAVE") },
			"AOF":                      func(t *testing.T, dir string) dataSet { return writeParts(t, peer, dir, nil, "NOSAVE") },
			"both":                     func(t *testing.T, dir string) dataSet { return writeParts(t, peer, dir, nil, "SAVE") },
			"single AOF":               func(t *testing.T, dir string) dataSet { return writeSingleLog(t, peer, dir, "no") },
			"single AOF with preamble": func(t *testing.T, dir string) dataSet { return writeSingleLog(t, peer, dir, "yes") },
			"stale dump": func(t *testing.T, dir string) dataSet {
				writeSample(t, peer, dir, withLog, "a", "SAVE")
				age(t, dir)
				return writeSample(t, peer, dir, withLog, "b", "NOSAVE")
			},
			"our AOF, appended to": func(t *testing.T, dir string) dataSet {
				writeSample(t, harness.Redpoll, dir, nil, "a", "SAVE")
				age(t, dir)
				data := writeSample(t, peer, dir, withLog, "b", "NOSAVE")
				require.Contains(t, data, harness.Key{Name: "a:list3"})
				return data
			},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				want := leave(t, dir)
				age(t, dir)
				requireSettles(t, dir, nil, want)
			})
		}
	})
}

func TestDoubtfulFilesNeedAChoice(t *testing.T) {
	t.Parallel()
	for _, program := range append([]harness.Program{harness.Redpoll}, harness.Peers...) {
		t.Run(string(program), func(t *testing.T) {
			t.Parallel()
			t.Run("unrelated dump", func(t *testing.T) {
				dir, elsewhere := t.TempDir(), t.TempDir()
				logged := writeSample(t, program, dir, withLog, "a", "NOSAVE")
				age(t, dir)
				dumped := writeSample(t, program, elsewhere, withoutLog, "b", "SAVE")
				require.NoError(t, os.Rename(filepath.Join(elsewhere, dumpName), filepath.Join(dir, dumpName)))
				requireChoice(t, dir, withLog, dumped, logged)
			})
			t.Run("spell with the AOF off", func(t *testing.T) {
				dir := t.TempDir()
				logged := writeSample(t, program, dir, withLog, "a", "SAVE")
				age(t, dir)
				requireChoice(t, dir, withLog, writeSample(t, program, dir, withoutLog, "b", "SAVE"), logged)
			})
			t.Run("appendonly no beside a newer AOF", func(t *testing.T) {
				dir := t.TempDir()
				dumped := writeSample(t, program, dir, withLog, "a", "SAVE")
				age(t, dir)
				requireChoice(t, dir, withoutLog, dumped, writeSample(t, program, dir, withLog, "b", "NOSAVE"))
			})
		})
	}
}

// requireChoice requires a refusal, and that either choice loads its data and keeps the other's files.
func requireChoice(t *testing.T, dir string, settings harness.Settings, dumped, logged dataSet) {
	t.Helper()
	requireRefusal(t, dir, settings, "--load-from rdb", "--load-from aof")
	before, twin := filesIn(t, dir), copyOf(t, dir, "")
	requireSettles(t, dir, harness.Settings{"load-from": "rdb"}, dumped)
	require.Equal(t, before[manifestName], readFile(t, onlyMatch(t, dir, logDirName+".unused-1/*.manifest")))
	requireSettles(t, twin, harness.Settings{"load-from": "aof"}, logged)
	require.Equal(t, before[dumpName], readFile(t, filepath.Join(twin, dumpName+".unused-1")))
}

func TestDataThatCannotBeHeldStopsTheStart(t *testing.T) {
	t.Parallel()
	for kind, write := range map[string]command{
		"array":  {"ARSET", "culprit", "0", "v"},
		"vector": {"VADD", "culprit", "VALUES", "1", "1", "e"},
	} {
		t.Run(kind, func(t *testing.T) {
			dir := t.TempDir()
			p := harness.Redis.Start(t, dir, withLog)
			p.Dial(t).Must(write...)
			p.Shutdown("SAVE")
			for files, what := range map[string]string{dumpName: kind, logDirName: write[0]} {
				only := copyOf(t, dir, files)
				// The test's name is in the path, where it must not count.
				said := strings.ReplaceAll(requireRefusal(t, only, nil), only, "")
				require.Contains(t, said, what)
				require.Contains(t, said, "culprit")
			}
		})
	}
}

func sampleLibrary(result string) string {
	return "#!lua name=sample\nredis.register_function('sample', function() return " + result + " end)"
}

// Redis's files say nothing of each other, so only their data can show whether they agree.
func TestLibrariesAndFieldDeadlinesTellFilesApart(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]command{
		"nothing":  {"PING"},
		"library":  {"FUNCTION", "LOAD", "REPLACE", sampleLibrary("2")},
		"deadline": {"HPEXPIRE", "h", "99999999", "FIELDS", "1", "f"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			p := harness.Redis.Start(t, dir, withLog)
			c := p.Dial(t)
			c.Must("FUNCTION", "LOAD", sampleLibrary("1"))
			c.Must("HSETEX", "h", "EX", "9999", "FIELDS", "1", "f", "v")
			c.Must("XADD", "events", "*", "f", "v")
			want := p.Dump(t)
			p.Shutdown("SAVE")
			age(t, dir)
			p = harness.Redis.Start(t, dir, withoutLog)
			p.Dial(t).Must(change...)
			p.Shutdown("SAVE")
			if name != "nothing" {
				requireRefusal(t, dir, withLog, "--load-from")
				return
			}
			p = harness.Redpoll.Start(t, dir, withLog)
			requireData(t, want, p.Server, "from files that agree")
			p.Dial(t).Expect("(integer) 1", "FCALL", "sample", "0")
		})
	}
}

func TestMovingOut(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	want := writeParts(t, harness.Redpoll, dir, nil, "SAVE")
	harness.EachPeer(t, func(t *testing.T, peer harness.Program) {
		own := copyOf(t, dir, "")
		for format, name := range map[string]string{"rdb": dumpName, "aof": manifestName} {
			code, said := harness.Run(t, peer.CheckTool(t, format), filepath.Join(own, name))
			require.Zero(t, code, said)
		}
		requireLoads(t, peer, own, withoutLog, want)
		requireLoads(t, peer, own, withLog, want)
	})
}
