package persistence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/rdb"
)

type loadProgress struct {
	started           time.Time
	done, total       int64
	keys, expiredKeys int64
}

// A contents says what to do with the two things that a file may hold.
type contents struct {
	snapshot func(r io.Reader, size int64) (rdb.Info, error)
	commands func(r *commandReader) error
	// watch may wrap the reader of a file.
	watch func(io.Reader) io.Reader
}

// read reads a source's files in order. A torn end of the last is no error: it is
// returned, and what precedes it has been read.
func (s *source) read(disk Disk, c contents) (torn *Damage, err error) {
	for _, f := range s.files {
		if torn != nil {
			torn.Torn, torn.Cause = false, torn.Cause+", yet other parts follow"
			return nil, torn
		}
		err = withFile(disk, f.path, func(r *io.SectionReader) error { return f.read(r, s.isLog, c) })
		if damage := (*Damage)(nil); errors.As(err, &damage) && damage.Torn {
			torn = damage
		} else if err != nil {
			return nil, err
		}
	}
	return torn, nil
}

func (f *dataFile) read(r *io.SectionReader, isLog bool, c contents) error {
	start, end, damage := int64(0), r.Size(), f.seals.damage
	if f.hasSnapshot {
		info, err := c.snapshot(c.watch(r), end)
		if start = info.Size; err != nil || !isLog {
			return asDamage(f.path, err)
		}
	}
	if damage != nil && !damage.Torn {
		return damage
	} else if damage != nil {
		end = damage.Offset
	}
	err := c.commands(&commandReader{path: f.path, in: c.watch(io.NewSectionReader(r, start, end-start)), offset: start, size: end})
	if err == nil && damage != nil {
		return damage
	}
	return err
}

// readerFunc lets a function stand as a reader.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// load adds a source's data to the keyspace.
func (m *Manager) load(ctx context.Context, s *source) (torn *Damage, err error) {
	e := m.engine
	e.Do(func() { m.loading = loadProgress{started: e.Now(), total: s.size()} })
	watch := func(r io.Reader) io.Reader {
		return readerFunc(func(p []byte) (int, error) {
			n, err := r.Read(p)
			var now loadProgress
			e.Do(func() {
				m.loading.done = min(m.loading.done+int64(n), m.loading.total)
				now = m.loading
			})
			if m.Progress != nil {
				m.Progress(now.done, now.total)
			}
			runtime.Gosched() // so that clients are told LOADING, even on one core
			return n, cmp.Or(ctx.Err(), err)
		})
	}
	snapshot := func(r io.Reader, size int64) (info rdb.Info, err error) {
		e.Do(func() {
			var options rdb.Options
			// Commands that follow a snapshot may depend on keys that have expired since.
			if !s.isLog {
				options.SkipExpiredBefore = m.began
			}
			info, err = rdb.Load(readerFunc(func(p []byte) (n int, err error) {
				e.Unlocked(func() { n, err = r.Read(p) })
				return n, err
			}), size, e.Keyspace, options)
			m.loading.keys, m.loading.expiredKeys = int64(info.Keys), int64(info.Expired)
		})
		return info, err
	}
	torn, err = s.read(m.Disk, contents{snapshot, m.replay, watch})
	return torn, cmp.Or(ctx.Err(), err)
}

// replay runs the commands of one file.
func (m *Manager) replay(r *commandReader) error {
	e := m.engine
	var fatal error
	failures := 0
	replayer := e.NewReplayer(func(args [][]byte, err error) {
		// Redis passes over a command that fails. One that fails only here would lose data.
		if text := err.Error(); strings.Contains(text, "not supported") || strings.Contains(text, "DB index") || engine.Is(args[0], "restore") {
			fatal = cmp.Or(fatal, fmt.Errorf("%s: cannot run %s: %w", r.path, describe(args), err))
		} else if failures++; failures <= 10 {
			e.Logger.Warn("a command in the AOF failed", "file", r.path, "command", describe(args), "error", err)
		}
	})
	defer replayer.Close()
	r.vet = func(args [][]byte) error {
		if c := e.Commands.Resolve(args); c != nil && (c.Flags&engine.Write != 0 && c.Name != "migrate" || slices.Contains(harmless, c.Name)) {
			return nil
		}
		return fmt.Errorf("cannot run %s%s", describe(args), needsOf(args[0]))
	}
	r.run = func(commands []byte) error {
		replayer.Run(commands)
		return fatal
	}
	return r.readAll()
}

// harmless are the commands besides writes that a log may hold.
var harmless = []string{"select", "multi", "exec", "ping", "publish"}

// describe shows a command and its first argument, which is usually its key.
func describe(args [][]byte) string {
	if len(args) == 1 {
		return fmt.Sprintf("%.64q", args[0])
	}
	key := args[1]
	if engine.Is(args[0], "xgroup") && len(args) > 2 {
		key = args[2]
	}
	return fmt.Sprintf("%.64q on %.200q", args[0], key)
}

// needsOf names the type of data that a command of Redis's works on.
func needsOf(command []byte) string {
	name := strings.ToLower(string(command))
	for prefix, what := range map[string]string{
		"x": "streams", "function": "functions", "eval": "scripts", "script": "scripts", "hpexpire": "hash-field deadlines",
		"hexpire": "hash-field deadlines", "hpersist": "hash-field deadlines", "pf": "HyperLogLogs", "ar": "arrays", "v": "vector sets",
	} {
		if strings.HasPrefix(name, prefix) {
			return ", since Redpoll has no " + what
		}
	}
	return ""
}
