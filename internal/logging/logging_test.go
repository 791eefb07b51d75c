package logging

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/config"
)

func TestStyleChangesUnderALogger(t *testing.T) {
	var out strings.Builder
	log := New(&out)
	logger := log.Logger().With("a", 1)
	logger.Log(t.Context(), config.LevelVerbose, "hello", "text", "two\nlines")
	assert.Contains(t, out.String(), `level=VERBOSE msg=hello a=1 text="two\nlines"`)

	out.Reset()
	log.Direct(&out, nil, Style{JSON: true, UnixMillis: true})
	logger.Warn("again", "took", time.Second)
	var line map[string]any
	require.NoError(t, json.Unmarshal([]byte(out.String()), &line))
	assert.InDelta(t, time.Now().UnixMilli(), line["time"], 60_000)
	delete(line, "time")
	assert.Equal(t, map[string]any{"level": "WARN", "msg": "again", "a": 1.0, "took": "1s"}, line)
}

func TestUserDataIsHidden(t *testing.T) {
	var out strings.Builder
	logger := Redacting(New(&out).Logger(), func() bool { return true })
	logger.Warn("failed", "command", "SET secret", "error", fmt.Errorf("the master's %q failed: no key 'it's secret'", `a" secret`))
	logger.Warn("failed", "error", errors.New(`cut short: "secret`))
	assert.NotContains(t, out.String(), "secret")
	assert.Contains(t, out.String(), "the master's *redacted* failed")
}

type fakeSyslog []string

func (f *fakeSyslog) add(line string) error     { *f = append(*f, line); return nil }
func (f *fakeSyslog) Debug(line string) error   { return f.add("debug " + line) }
func (f *fakeSyslog) Info(line string) error    { return f.add("info " + line) }
func (f *fakeSyslog) Notice(line string) error  { return f.add("notice " + line) }
func (f *fakeSyslog) Warning(line string) error { return f.add("warning " + line) }
func (f *fakeSyslog) Err(line string) error     { return f.add("err " + line) }

func TestSyslogSeverities(t *testing.T) {
	var system fakeSyslog
	log := New(io.Discard)
	log.Direct(io.Discard, &system, Style{})
	logger := log.Logger()
	logger.Debug("a")
	logger.Log(t.Context(), config.LevelVerbose, "b")
	logger.Info("c")
	logger.Warn("d")
	logger.Error("e")
	assert.Equal(t, fakeSyslog{
		"debug level=DEBUG msg=a\n", "info level=VERBOSE msg=b\n", "notice level=INFO msg=c\n", "warning level=WARN msg=d\n", "err level=ERROR msg=e\n",
	}, system)
}

func TestFileFollowsRotation(t *testing.T) {
	for name, rotate := range map[string]func(path string) error{
		"rename": func(path string) error { return os.Rename(path, path+".1") },
		"create": func(path string) error {
			return errors.Join(os.Rename(path, path+".1"), os.WriteFile(path, nil, 0o600))
		},
		"copytruncate": func(path string) error { return os.Truncate(path, 0) },
	} {
		path := filepath.Join(t.TempDir(), "log")
		f, err := OpenFile(path, func(*os.File) {})
		require.NoError(t, err)
		_, before := io.WriteString(f, "before\n")
		require.NoError(t, rotate(path))
		_, after := io.WriteString(f, "after\n")
		text, err := os.ReadFile(path)
		require.NoError(t, errors.Join(before, after, err, f.Close()))
		assert.Equal(t, "after\n", string(text), name)
	}
}
