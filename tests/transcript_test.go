package tests

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

var record = flag.Bool("record", false, "rewrite the transcripts' replies from real Redis")

// TestTranscripts replays testdata/transcripts, whose notation is in the README there.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/transcripts/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			lines := readTranscript(t, path)
			if *record {
				recordTranscript(t, path, lines)
				return
			}
			harness.EachTransport(t, func(t *testing.T, transport harness.Transport) {
				replayTranscript(t, path, lines, transport)
			})
		})
	}
}

// transcriptLine is a line that an author wrote, with the reply recorded beneath it.
type transcriptLine struct {
	number int
	text   string
	reply  string
}

var (
	exchangeLine = regexp.MustCompile(`^([a-z]*)(>> |> |<$)(.*)`)
	commandWord  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)
)

const closedReply = "(closed)"

// looseMatches reduce a reply to the part of it that Redis promises.
var looseMatches = map[string]func(harness.Reply) harness.Reply{
	"unordered":       func(r harness.Reply) harness.Reply { return r.Sorted(1) },
	"unordered-pairs": func(r harness.Reply) harness.Reply { return r.Sorted(2) },
	"shape":           harness.Reply.Shape,
	"hello":           withoutServerIdentity,
}

// withoutServerIdentity blanks what differs between servers in HELLO's reply.
func withoutServerIdentity(r harness.Reply) harness.Reply {
	for i := 0; i+1 < len(r.Elems); i += 2 {
		switch value := &r.Elems[i+1]; r.Elems[i].Text {
		case "id", "version":
			*value = value.Shape()
		case "modules":
			value.Elems = nil
		}
	}
	return r
}

func readTranscript(t *testing.T, path string) []transcriptLine {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	var lines []transcriptLine
	for i, text := range strings.Split(strings.TrimSuffix(string(content), "\n"), "\n") {
		if text == "" || text[0] == '#' || text[0] == '!' || exchangeLine.MatchString(text) {
			lines = append(lines, transcriptLine{number: i + 1, text: text})
			continue
		}
		require.True(t, len(lines) > 0 && lines[len(lines)-1].reply == "", "%s:%d: a reply to nothing", path, i+1)
		lines[len(lines)-1].reply = text
	}
	return lines
}

func recordTranscript(t *testing.T, path string, lines []transcriptLine) {
	p := newPlayer(t, harness.StartRedis(t, nil), time.Sleep)
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(line.text + "\n")
		if reply := p.play(line); reply != "" {
			out.WriteString(reply + "\n")
		}
	}
	p.requireNothingUnread()
	require.NoError(t, os.WriteFile(path, []byte(out.String()), 0o644))
}

func replayTranscript(t *testing.T, path string, lines []transcriptLine, transport harness.Transport) {
	clock := harness.NewClock()
	p := newPlayer(t, harness.StartRedpoll(t, harness.Config{Transport: transport, Clock: clock}), clock.Advance)
	for _, line := range lines {
		if got := p.play(line); got != line.reply {
			t.Errorf("%s:%d: %s\nwant %s\n got %s", path, line.number, line.text, line.reply, got)
		}
	}
	p.requireNothingUnread()
}

// player acts out a transcript against one server.
type player struct {
	t        *testing.T
	server   harness.Server
	passTime func(time.Duration)
	clients  map[string]*harness.Client
	observer *harness.Client
	loosen   func(harness.Reply) harness.Reply // applies to the next reply only
}

func newPlayer(t *testing.T, server harness.Server, passTime func(time.Duration)) *player {
	return &player{t: t, server: server, passTime: passTime, clients: map[string]*harness.Client{}, observer: server.Dial(t)}
}

// play returns the reply that belongs beneath line, if any does.
func (p *player) play(line transcriptLine) string {
	if directive, ok := strings.CutPrefix(line.text, "!"); ok {
		p.obey(line.number, strings.TrimSpace(directive))
		return ""
	}
	parts := exchangeLine.FindStringSubmatch(line.text)
	if parts == nil {
		return ""
	}
	name, arrow, command := parts[1], parts[2], parts[3]
	if p.clients[name] == nil {
		p.clients[name] = p.server.Dial(p.t)
	}
	c := p.clients[name]
	if arrow != "<" {
		c.Send(p.words(line.number, command)...)
	}
	if arrow == ">> " {
		return ""
	}
	reply, err := c.TryRead()
	if harness.IsClosed(err) {
		delete(p.clients, name)
		return closedReply
	}
	require.NoError(p.t, err, "line %d: %s", line.number, line.text)
	if p.loosen != nil {
		reply, p.loosen = p.loosen(reply), nil
	}
	return reply.String()
}

func (p *player) words(number int, command string) []string {
	words := commandWord.FindAllString(command, -1)
	for i, word := range words {
		if word[0] == '"' {
			var err error
			words[i], err = strconv.Unquote(word)
			require.NoError(p.t, err, "line %d: %s", number, word)
		}
	}
	return words
}

func (p *player) obey(number int, directive string) {
	switch verb, arg, _ := strings.Cut(directive, " "); verb {
	case "clock":
		d, err := time.ParseDuration(arg)
		require.NoError(p.t, err, "line %d", number)
		p.passTime(d)
	case "blocked":
		n, err := strconv.Atoi(arg)
		require.NoError(p.t, err, "line %d", number)
		p.observer.WaitBlocked(n)
	case "close":
		require.Contains(p.t, p.clients, arg, "line %d", number)
		p.clients[arg].Close()
		delete(p.clients, arg)
	case "match":
		require.Contains(p.t, looseMatches, arg, "line %d", number)
		p.loosen = looseMatches[arg]
	default:
		p.t.Fatalf("line %d: unknown directive %q", number, directive)
	}
}

// requireNothingUnread catches a surplus reply or push, which no line would otherwise read.
func (p *player) requireNothingUnread() {
	const marker = "end of transcript"
	for name, c := range p.clients {
		require.Contains(p.t, c.Do("PING", marker).Texts(), marker, "connection %q has unread output", name)
	}
}
