package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

const (
	byteOrderMark = "\uFEFF"
	// MaxTextBytes and maxFiles bound a configuration with all that it includes.
	MaxTextBytes = 16 << 20
	maxFiles     = 10_000
)

var plainName = regexp.MustCompile(`^[\w.-]+$`)

// parseLine returns a directive with no name for a blank line or a comment.
// Its errors quote nothing, since a mistyped line may hold a password anywhere.
func parseLine(line []byte) (directive, error) {
	line = bytes.Trim(bytes.TrimPrefix(line, []byte(byteOrderMark)), " \t\r\n\v\f")
	// Read as one line, a whole file would vanish into its opening comment.
	if bytes.ContainsRune(line, '\r') {
		return directive{}, errors.New("a line ends in CR alone: save the file with LF or CRLF endings")
	}
	if len(bytes.TrimSpace(line)) == 0 || line[0] == '#' {
		return directive{}, nil
	}
	words, ok := resp.SplitWords(line, nil)
	if !ok {
		return directive{}, errors.New("a quote is left open, or has no space after it")
	}
	d := directive{name: string(words[0])}
	if !plainName.MatchString(d.name) {
		return directive{}, errors.New(expectedLine)
	}
	if len(words) == 1 && find(d.name) == nil {
		return directive{}, fmt.Errorf("%s; the nearest name is %q", expectedLine, nearestName(d.name))
	}
	for i, word := range words[1:] {
		// Among a user's rules, # begins the hash of a password.
		if i > 0 && bytes.HasPrefix(word, []byte("#")) && !d.is(userDirective) && (i > 1 || !d.is(renameDirective)) {
			return directive{}, errors.New("a comment needs a line of its own")
		}
		d.words = append(d.words, string(word))
	}
	if d.is("save") && d.words == nil {
		d.words = []string{""}
	}
	return d, nil
}

const expectedLine = "expected a setting's name, a space and a value"

// A reader turns files into one list of directives, with each include replaced by what it names.
type reader struct {
	directives []directive
	lenient    bool // It passes over what it cannot read.
	// dir is where relative paths start. Redis changes into each dir as it meets it.
	dir          string
	open         []os.FileInfo // the files that are being read, outermost first
	files, bytes int
}

func (r *reader) readFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // It was only read.
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(r.open, func(outer os.FileInfo) bool { return os.SameFile(outer, info) }) {
		return fmt.Errorf("%s includes itself", path)
	}
	text, err := io.ReadAll(io.LimitReader(f, int64(MaxTextBytes-r.bytes+1)))
	if err != nil {
		return err
	}
	r.open = append(r.open, info)
	defer func() { r.open = r.open[:len(r.open)-1] }()
	return r.readText(path, text)
}

func (r *reader) readText(name string, text []byte) error {
	if r.files, r.bytes = r.files+1, r.bytes+len(text); r.exhausted() {
		return fmt.Errorf("%s takes the configuration past its limit of %d files or %d MiB", name, maxFiles, MaxTextBytes>>20)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("%s has zero bytes in it, as UTF-16 does: save it as UTF-8", name)
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		d, err := parseLine(line)
		if d.file, d.line = name, number; err == nil && d.name != "" {
			err = r.add(d)
		}
		if err != nil && (!r.lenient || r.exhausted()) {
			return d.blame(err)
		}
	}
	return nil
}

func (r *reader) exhausted() bool { return r.files > maxFiles || r.bytes > MaxTextBytes }

func (r *reader) add(d directive) error {
	switch {
	case d.is(includeDirective):
		pattern, err := freeText.join(d.words)
		if err != nil {
			return settingError(d.name, err)
		}
		return r.include(pattern)
	case d.is("dir") && len(d.words) == 1 && d.words[0] != "":
		r.dir = r.resolve(d.words[0])
		d.words = []string{r.dir}
	}
	r.directives = append(r.directives, d)
	return nil
}

// resolve does not clean the path, since ".." after a link is not where it seems.
func (r *reader) resolve(path string) string {
	if r.dir == "" || filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(r.dir, "/") + "/" + path
}

const wildcards = "*?["

var wildcardEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// include reads one file, or those that a pattern matches as it would in a shell, which may be none.
func (r *reader) include(pattern string) error {
	if !strings.ContainsAny(pattern, wildcards) {
		return r.readFile(r.resolve(pattern))
	}
	pattern = strings.ReplaceAll(pattern, "[!", "[^")
	if r.dir != "" && !filepath.IsAbs(pattern) {
		pattern = wildcardEscaper.Replace(r.dir) + "/" + pattern
	}
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return settingError(includeDirective, err)
	}
	isHidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() || isHidden(path) && !isHidden(pattern) {
			continue
		}
		if err := r.readFile(path); err != nil {
			return err
		}
	}
	return nil
}
