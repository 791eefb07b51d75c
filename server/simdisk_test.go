package server

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redpoll/redpoll/persistence"
)

// A simDisk keeps what is synced apart from what is not, so that it can show what
// a power cut would leave. It promises no more than persistence.Disk asks.
type simDisk struct {
	// hook is called before each step, and may hold it up or fail it.
	hook atomic.Pointer[func(op, path string) error]

	mu             sync.Mutex
	names, durable map[string]*simNode
	links          []simLink // not yet synced
	clock          int64
	// observe is called before each step that changes anything, with mu held.
	observe func(op, path string)
}

type simNode struct {
	dir          bool
	data, synced []byte
	edits        []simEdit // not yet synced
	editsSynced  int
	modified     int64
}

// A simEdit is a write, or with no data a truncation.
type simEdit struct {
	offset int
	data   []byte
}

// A simLink is a creation, a removal or a rename.
type simLink struct {
	from, to string
	node     *simNode
}

func newSimDisk() *simDisk {
	return &simDisk{names: map[string]*simNode{}, durable: map[string]*simNode{}}
}

func (e simEdit) apply(file []byte) []byte {
	end := e.offset + len(e.data)
	file = append(file, make([]byte, max(0, end-len(file)))...)
	if copy(file[e.offset:], e.data); e.data == nil {
		return file[:end]
	}
	return file
}

func (l simLink) apply(names map[string]*simNode) {
	if names[l.from] == l.node {
		delete(names, l.from)
	}
	if l.to != "" {
		names[l.to] = l.node
	}
}

// afterCrash returns the disk as the death of the process would leave it. mu is held.
func (d *simDisk) afterCrash() *simDisk {
	copies := map[*simNode]*simNode{}
	clone := func(n *simNode) *simNode {
		if copies[n] == nil {
			copies[n] = &simNode{dir: n.dir, data: bytes.Clone(n.data), synced: bytes.Clone(n.synced), edits: slices.Clone(n.edits), modified: n.modified}
		}
		return copies[n]
	}
	c := newSimDisk()
	c.clock = d.clock
	for path, n := range d.names {
		c.names[path] = clone(n)
	}
	for path, n := range d.durable {
		c.durable[path] = clone(n)
	}
	for _, l := range d.links {
		c.links = append(c.links, simLink{l.from, l.to, clone(l.node)})
	}
	return c
}

// afterPowerCut keeps any subset of what was not synced, sector by sector. Seed 0
// keeps none of it. mu is held.
func (d *simDisk) afterPowerCut(seed uint64) *simDisk {
	const sectorBytes = 32
	random := rand.New(rand.NewPCG(seed, 0))
	keep := func(share float64) bool { return seed != 0 && random.Float64() < share }
	names := maps.Clone(d.durable)
	for _, l := range d.links {
		if keep(0.5) {
			l.apply(names)
		}
	}
	c := newSimDisk()
	c.clock = d.clock
	for _, path := range slices.Sorted(maps.Keys(names)) {
		if parent := filepath.Dir(path); d.names[parent] != nil && names[parent] == nil {
			continue
		}
		n := names[path]
		data := bytes.Clone(n.synced)
		for _, e := range n.edits {
			if e.data == nil && keep(0.5) {
				data = e.apply(data)
			}
			share := []float64{0, 0.7, 1, 1}[random.IntN(4)]
			for at := 0; at < len(e.data); at += sectorBytes {
				if keep(share) {
					data = simEdit{e.offset + at, e.data[at:min(at+sectorBytes, len(e.data))]}.apply(data)
				}
			}
		}
		c.names[path] = &simNode{dir: n.dir, data: data, synced: bytes.Clone(data), modified: n.modified}
	}
	c.durable = maps.Clone(c.names)
	return c
}

func (d *simDisk) cutPower(seed uint64) *simDisk {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.afterPowerCut(seed)
}

func (d *simDisk) setHook(hook func(op, path string) error) { d.hook.Store(&hook) }

func (d *simDisk) ask(op, path string) error {
	if hook := d.hook.Load(); hook != nil && *hook != nil {
		if err := (*hook)(op, path); err != nil {
			return &fs.PathError{Op: op, Path: path, Err: err}
		}
	}
	return nil
}

func (d *simDisk) step(op, path string, change func() error) error {
	if err := d.ask(op, path); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.clock++; d.observe != nil {
		d.observe(op, path)
	}
	return change()
}

func (d *simDisk) link(from, to string, n *simNode) error {
	if n == nil {
		return fs.ErrNotExist
	}
	l := simLink{from, to, n}
	l.apply(d.names)
	d.links = append(d.links, l)
	return nil
}

func (d *simDisk) edit(n *simNode, e simEdit) error {
	n.data, n.edits, n.modified = e.apply(n.data), append(n.edits, e), d.clock
	return nil
}

// contents returns nil if there is no such file.
func (d *simDisk) contents(path string) []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	if n := d.names[path]; n != nil {
		return append([]byte{}, n.data...)
	}
	return nil
}

// put places a synced file on a disk that is not in use.
func (d *simDisk) put(path string, data []byte) {
	d.clock++
	n := &simNode{data: bytes.Clone(data), synced: bytes.Clone(data), modified: d.clock}
	d.names[path], d.durable[path] = n, n
}

func (d *simDisk) Open(path string) (persistence.File, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.names[path] == nil {
		return nil, fs.ErrNotExist
	}
	return simFile{d, d.names[path], path}, nil
}

func (d *simDisk) Edit(path string) (persistence.File, error) { return d.Open(path) }

func (d *simDisk) Create(path string) (persistence.File, error) {
	err := d.step("create", path, func() error {
		if n := d.names[path]; n != nil {
			return d.edit(n, simEdit{})
		}
		return d.link("", path, &simNode{modified: d.clock})
	})
	if err != nil {
		return nil, err
	}
	return d.Open(path)
}

type simInfo struct {
	fs.FileInfo
	size, modified int64
}

func (i simInfo) Size() int64        { return i.size }
func (i simInfo) ModTime() time.Time { return time.Unix(i.modified, 0) }

func (d *simDisk) Stat(path string) (fs.FileInfo, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if n := d.names[path]; n != nil {
		return simInfo{size: int64(len(n.data)), modified: n.modified}, nil
	}
	return nil, fs.ErrNotExist
}

func (d *simDisk) List(dir string) (names []string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for path := range d.names {
		if filepath.Dir(path) == dir {
			names = append(names, filepath.Base(path))
		}
	}
	return names, nil
}

func (d *simDisk) Rename(from, to string) error {
	return d.step("rename", to, func() error { return d.link(from, to, d.names[from]) })
}

func (d *simDisk) Remove(path string) error {
	return d.step("remove", path, func() error { return d.link(path, "", d.names[path]) })
}

func (d *simDisk) Mkdir(path string) error {
	return d.step("mkdir", path, func() error {
		if d.names[path] != nil {
			return fs.ErrExist
		}
		return d.link("", path, &simNode{dir: true})
	})
}

func (d *simDisk) SyncDir(dir string) error {
	return d.step("syncdir", dir, func() error {
		d.links = slices.DeleteFunc(d.links, func(l simLink) bool {
			inside := filepath.Dir(l.from) == dir || filepath.Dir(l.to) == dir
			if inside {
				l.apply(d.durable)
			}
			return inside
		})
		return nil
	})
}

func (d *simDisk) Lock(string) (io.Closer, error) { return simFile{}, nil }

type simFile struct {
	disk *simDisk
	node *simNode
	path string
}

func (simFile) Close() error { return nil }

func (f simFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.disk.ask("read", f.path); err != nil {
		return 0, err
	}
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	return bytes.NewReader(f.node.data).ReadAt(p, offset)
}

// WriteAt leaves half of a write that fails, as a full disk may.
func (f simFile) WriteAt(p []byte, offset int64) (int, error) {
	write := func() error {
		if len(p) == 0 {
			return nil
		}
		return f.disk.edit(f.node, simEdit{int(offset), bytes.Clone(p)})
	}
	err := f.disk.step("write", f.path, write)
	if err != nil {
		f.disk.mu.Lock()
		defer f.disk.mu.Unlock()
		p = p[:len(p)/2]
		_ = write()
	}
	return len(p), err
}

func (f simFile) Truncate(size int64) error {
	return f.disk.step("truncate", f.path, func() error { return f.disk.edit(f.node, simEdit{offset: int(size)}) })
}

func (simFile) StartSync() {}

// Sync covers only what was written before it was called.
func (f simFile) Sync() error {
	n := f.node
	f.disk.mu.Lock()
	target := n.editsSynced + len(n.edits)
	f.disk.mu.Unlock()
	return f.disk.step("sync", f.path, func() error {
		for ; n.editsSynced < target; n.editsSynced++ {
			n.synced, n.edits = n.edits[0].apply(n.synced), n.edits[1:]
		}
		return nil
	})
}
