package persistence

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

const (
	roleBase      = 'b'
	roleIncrement = 'i'
	roleObsolete  = 'h'

	manifestSuffix = ".manifest"
	tempPrefix     = "temp-"
)

// A part is one file of the AOF.
type part struct {
	name     string
	sequence int64
	role     byte
}

// A manifest lists the parts of the AOF, in Redis's format. Replacing it is the
// one step that commits a change to them.
type manifest []part

// live returns the parts to load, in order.
func (m manifest) live() manifest { return append(m.with(roleBase), m.with(roleIncrement)...) }

func (m manifest) with(role byte) (parts manifest) {
	for _, p := range m {
		if p.role == role {
			parts = append(parts, p)
		}
	}
	return parts
}

// next names a new base or increment.
func (m manifest) next(stem string, role byte) part {
	p, pattern := part{sequence: 1, role: role}, "%s.%d.incr.aof"
	if role == roleBase {
		pattern = "%s.%d.base.rdb"
	}
	for _, old := range m.with(role) {
		p.sequence = max(p.sequence, old.sequence+1)
	}
	// An obsolete part may still hold the name, and is yet to be removed.
	for ; ; p.sequence++ {
		if p.name = fmt.Sprintf(pattern, stem, p.sequence); !m.has(p.name) {
			return p
		}
	}
}

func (m manifest) has(name string) bool {
	return slices.ContainsFunc(m, func(p part) bool { return p.name == name })
}

func readManifest(disk Disk, path string) (m manifest, err error) {
	const maxBytes = 16 << 20
	var text []byte
	err = withFile(disk, path, func(r *io.SectionReader) (err error) {
		text, err = io.ReadAll(io.LimitReader(r, maxBytes))
		return err
	})
	if err != nil {
		return nil, err
	}
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\uFEFF"))) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '#' {
			continue
		}
		p, ok := parsePart(line)
		if !ok || p.role == roleBase && len(m.with(roleBase)) > 0 || m.has(p.name) {
			return nil, fmt.Errorf("%s, line %d: expected \"file NAME seq N type b|i|h\", with one base and each name once, but found %.80q", path, number, line)
		}
		m = append(m, p)
	}
	if len(m.live()) == 0 {
		return nil, fmt.Errorf("%s lists no files", path)
	}
	return m, nil
}

func parsePart(line []byte) (p part, ok bool) {
	words, ok := resp.SplitWords(line, nil)
	if !ok || len(words)%2 != 0 {
		return p, false
	}
	values := map[string]string{}
	for i := 0; i < len(words); i += 2 {
		values[strings.ToLower(string(words[i]))] = string(words[i+1])
	}
	sequence, err := strconv.ParseInt(values["seq"], 10, 64)
	name, role := values["file"], values["type"]
	if err != nil || 2*len(values) != len(words) || name != filepath.Base(name) || !filepath.IsLocal(name) || len(role) != 1 || !strings.Contains("bih", role) {
		return p, false
	}
	return part{name, sequence, role[0]}, true
}

// prepare writes the manifest under a temporary name, for publish.
func (m manifest) prepare(disk Disk, path string) error {
	var text bytes.Buffer
	for _, p := range m {
		fmt.Fprintf(&text, "file %s seq %d type %c\n", resp.QuoteWord(p.name), p.sequence, p.role)
	}
	return writeFile(disk, tempPath(path), &text)
}
