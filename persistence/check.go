package persistence

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
)

// Check verifies a snapshot, one AOF file, a manifest, or the directory that holds
// one, and says what it finds. If fix is set it cuts an AOF at its first damage and
// keeps what it cuts. It returns an error if the files are left damaged.
func Check(disk Disk, path string, fix bool, report io.Writer) error {
	say := func(line string) { _, _ = fmt.Fprintln(report, line) } // The result does not depend on it.
	s, parts, manifestPath, err := examinePath(disk, path)
	if err != nil {
		return err
	}
	var commands commandCount
	torn, err := s.read(disk, contents{
		watch: func(r io.Reader) io.Reader { return r },
		snapshot: func(r io.Reader, size int64) (rdb.Info, error) {
			const maxDatabases = 1 << 16
			ks := keyspace.New(maxDatabases, nil)
			defer ks.Close()
			ks.SetLoading(true)
			info, err := rdb.Load(r, size, ks, rdb.Options{KeysOnly: true})
			if err == nil {
				say(fmt.Sprintf("snapshot of version %d with %d keys", info.Version, info.Keys))
			}
			for _, what := range info.Unsupported {
				say("Redpoll cannot load " + what)
			}
			return info, err
		},
		commands: func(r *commandReader) error { return r.readAll(&commands) },
	})
	damage := torn
	switch {
	case err == nil && torn == nil:
		if s.isLog {
			say(fmt.Sprintf("%d commands", commands))
		}
		say(path + " is sound")
		return nil
	case err != nil && !errors.As(err, &damage):
		return err
	case damage.inSnapshot:
		return fmt.Errorf("%w; a snapshot cannot be mended by cutting it", damage)
	case !fix:
		return fmt.Errorf("%w; --fix cuts it there", damage)
	}
	say(damage.Error())
	return mend(disk, damage, parts, manifestPath, say)
}

// A commandCount is a commandSink that runs nothing.
type commandCount int

func (c *commandCount) Add([]byte, [][]byte) error {
	*c++
	return nil
}

func (*commandCount) Full() bool       { return false }
func (*commandCount) Run(func()) error { return nil }

// examinePath also returns the manifest, if the path leads to one.
func examinePath(disk Disk, path string) (s *source, parts manifest, manifestPath string, err error) {
	info, err := disk.Stat(path)
	switch {
	case err != nil:
		return nil, nil, "", err
	case info.IsDir():
		names, err := disk.List(path)
		names = slices.DeleteFunc(names, func(name string) bool {
			return !strings.HasSuffix(name, manifestSuffix) || strings.HasPrefix(name, tempPrefix)
		})
		if err != nil || len(names) != 1 {
			return nil, nil, "", errors.Join(err, fmt.Errorf("%s does not hold one manifest: name a snapshot, an AOF or its directory", path))
		}
		path = filepath.Join(path, names[0])
	case !strings.HasSuffix(path, manifestSuffix):
		s, err = examineAll(disk, path, !strings.HasSuffix(path, ".rdb"), path)
		return s, nil, "", err
	}
	s, parts, err = examineManifest(disk, path)
	return s, parts, path, err
}

func mend(disk Disk, damage *Damage, parts manifest, manifestPath string, say func(string)) (err error) {
	// A server's directory holds either its single AOF or the directory of its parts.
	dir := filepath.Dir(damage.Path)
	if manifestPath != "" || strings.Contains(filepath.Base(damage.Path), ".incr.") {
		dir = filepath.Join(dir, "..")
	}
	lock, err := disk.Lock(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()

	// Later parts would apply to data that is no longer there.
	live := parts.live()
	if end := 1 + slices.IndexFunc(live, func(p part) bool { return p.name == filepath.Base(damage.Path) }); end < len(live) {
		if err := live[:end].prepare(disk, manifestPath); err != nil {
			return err
		}
		if err := publish(disk, tempPath(manifestPath), manifestPath); err != nil {
			return err
		}
		for _, p := range live[end:] {
			path := filepath.Join(filepath.Dir(manifestPath), p.name)
			kept, err := setAside(disk, path, "cut")
			if err != nil {
				return err
			}
			say("moved the later part " + path + " to " + kept)
		}
	}
	kept, err := cutFile(disk, damage.Path, damage.Offset)
	if err == nil {
		say(fmt.Sprintf("cut %s at offset %d, and kept the rest in %s", damage.Path, damage.Offset, kept))
	}
	return err
}
