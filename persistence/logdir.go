package persistence

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
)

// This file changes the AOF's directory: its parts, and the manifest that lists them.

// prepareLogDir makes the AOF's directory, if there is no AOF yet. Until there is
// a manifest, a temporary one shows that any parts there are only a false start.
func (m *Manager) prepareLogDir() error {
	if err := m.lockDir(); err != nil {
		return err
	}
	if _, found, err := exists(m.Disk, m.paths.manifest); found || err != nil {
		if found {
			m.manifest, err = readManifest(m.Disk, m.paths.manifest)
		}
		return err
	}
	if err := m.Disk.Mkdir(m.paths.logDir); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := writeFile(m.Disk, tempPath(m.paths.manifest), strings.NewReader("")); err != nil {
		return err
	}
	return errors.Join(m.Disk.SyncDir(m.paths.logDir), m.Disk.SyncDir(m.paths.dir))
}

func (m *Manager) addIncrement(position int64, mark string, list bool) (*increment, error) {
	p := m.manifest.next(m.paths.stem, roleIncrement)
	inc, err := createIncrement(m.Disk, m.paths.part(p.name), p, m.history, position, mark)
	if err != nil {
		return nil, errors.New(err.Error()) // Even a failed sync is harmless in a file that is dropped.
	}
	if err = m.Disk.SyncDir(m.paths.logDir); err == nil && list {
		err = m.setManifest(append(slices.Clone(m.manifest), p))
	}
	if err != nil {
		return nil, errors.Join(err, inc.file.Close())
	}
	return inc, nil
}

func (m *Manager) setManifest(parts manifest) error {
	path := m.paths.manifest
	if err := parts.prepare(m.Disk, path); err != nil {
		return err
	}
	if err := m.Disk.Rename(tempPath(path), path); err != nil {
		return err
	}
	m.manifest = parts
	// Neither list could be relied on, and the log may soon be in a file that only one has.
	if err := m.Disk.SyncDir(m.paths.logDir); err != nil {
		return syncError{err}
	}
	return nil
}

func (m *Manager) removeObsolete() error {
	obsolete := m.manifest.with(roleObsolete)
	if len(obsolete) == 0 {
		return nil
	}
	for _, p := range obsolete {
		if err := m.Disk.Remove(m.paths.part(p.name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return m.setManifest(m.manifest.live())
}

func (m *Manager) sizeOf(parts manifest) (size int64, err error) {
	for _, p := range parts.live() {
		info, err := m.Disk.Stat(m.paths.part(p.name))
		if err != nil {
			return size, err
		}
		size += info.Size()
	}
	return size, nil
}
