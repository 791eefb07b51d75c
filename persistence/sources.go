package persistence

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/rdb"
)

// A dataFile is a snapshot or a part of an AOF. It may start with a snapshot.
type dataFile struct {
	path        string
	size        int64
	hasSnapshot bool
	origin      origin
	seals       sealing
}

// A source is a snapshot, or all the parts of an AOF.
type source struct {
	path  string // that the user knows it by
	isLog bool
	files []dataFile
	origin
}

// examine learns what a file is, and verifies its seals if it has any.
func examine(disk Disk, path string) (f dataFile, err error) {
	info, err := disk.Stat(path)
	if err != nil {
		return f, err
	}
	f = dataFile{path: path, size: info.Size()}
	err = withFile(disk, path, func(r *io.SectionReader) (err error) {
		magic := make([]byte, len("VALKEY"))
		n, _ := r.ReadAt(magic, 0) // An error comes again below.
		if f.hasSnapshot = strings.HasPrefix(string(magic[:n]), "REDIS") || string(magic) == "VALKEY"; f.hasSnapshot {
			header, err := rdb.ReadHeader(r, r.Size())
			f.origin = originOf(header)
			return asDamage(path, err)
		}
		if f.seals, err = readSeals(path, r); !f.seals.foreign {
			f.origin = origin{history: f.seals.history, position: f.seals.position, mark: f.seals.mark}
		}
		return err
	})
	f.origin.modified = info.ModTime()
	return f, err
}

func examineAll(disk Disk, name string, isLog bool, paths ...string) (*source, error) {
	s := &source{path: name, isLog: isLog}
	for _, path := range paths {
		f, err := examine(disk, path)
		if err != nil {
			return nil, err
		}
		// An emptied base would otherwise pass for one that holds no commands.
		if !f.hasSnapshot && (!isLog || strings.HasSuffix(path, ".base.rdb")) {
			return nil, &Damage{Path: path, Cause: "it is not a snapshot", inSnapshot: true}
		}
		// The last file that holds anything speaks for all, as each goes on from the one before.
		if s.files = append(s.files, f); f.size > 0 {
			s.origin = f.origin
		}
	}
	return s, nil
}

func examineManifest(disk Disk, path string) (*source, manifest, error) {
	parts, err := readManifest(disk, path)
	if err != nil {
		return nil, nil, err
	}
	var paths []string
	for _, p := range parts.live() {
		paths = append(paths, filepath.Join(filepath.Dir(path), p.name))
	}
	s, err := examineAll(disk, filepath.Dir(path), true, paths...)
	// An increment of ours always follows something, so a line has been lost.
	if err == nil && len(parts.with(roleBase)) == 0 && s.files[0].seals.history != "" {
		return nil, nil, fmt.Errorf("%s lists no base for %s to follow: put that line back", path, s.files[0].path)
	}
	return s, parts, err
}

func (s *source) size() (size int64) {
	for _, f := range s.files {
		size += f.size
	}
	return size
}

// findSnapshot returns nil if there is none.
func (m *Manager) findSnapshot() (*source, error) {
	path := m.snapshotPath()
	if _, found, err := exists(m.Disk, path); !found {
		return nil, err
	}
	return examineAll(m.Disk, path, false, path)
}

// findLog returns nil if there is no AOF.
func (m *Manager) findLog() (s *source, err error) {
	single, hasSingle, err := exists(m.Disk, m.paths.singleLog)
	if err != nil {
		return nil, err
	}
	_, hasManifest, err := exists(m.Disk, m.paths.manifest)
	switch {
	case err != nil:
		return nil, err
	case hasManifest:
		s, m.manifest, err = examineManifest(m.Disk, m.paths.manifest)
		if err == nil && hasSingle && single.ModTime().After(s.modified) {
			err = fmt.Errorf("%s is newer than the AOF in %s: move away the one that is not wanted", m.paths.singleLog, s.path)
		}
		return s, err
	case hasSingle:
		return examineAll(m.Disk, m.paths.singleLog, true, m.paths.singleLog)
	}
	names, err := m.Disk.List(m.paths.logDir)
	if errors.Is(err, fs.ErrNotExist) || slices.Contains(names, filepath.Base(tempPath(m.paths.manifest))) {
		return nil, nil
	}
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, m.paths.stem+".") }) {
		err = fmt.Errorf("%s has parts of an AOF but no manifest: put that back, or move the directory away", m.paths.logDir)
	}
	return nil, err
}
