package acl

import (
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/engine"
)

const (
	// A denial is added to a like one among the latest few, if that is recent.
	groupedEntries = 10
	groupedMillis  = 60_000
	// maxLoggedBytes keeps a refused client from filling memory with long names.
	maxLoggedBytes = 4 << 10
)

func (r reason) String() string {
	return [...]string{badCommand: "command", badKey: "key", badChannel: "channel", badPassword: "auth", badCertificate: "tls-cert"}[r]
}

type denialLog struct {
	entries []logEntry // oldest first
	nextID  int64
	counts  [badCertificate + 1]int64
}

// A denialKind is what the denials in one entry have in common.
type denialKind struct {
	reason           reason
	context          engine.Context
	object, username string
}

type logEntry struct {
	denialKind
	id, count        int64
	created, updated int64 // in Unix milliseconds
	client           string
}

// Denials counts refusals by their reason.
type Denials struct{ Auth, Command, Key, Channel, Certificate int64 }

// Denials returns the counts since the start, or since ResetStats.
func (r *Registry) Denials() Denials {
	n := &r.log.counts
	return Denials{Auth: n[badPassword], Command: n[badCommand], Key: n[badKey], Channel: n[badChannel], Certificate: n[badCertificate]}
}

// ResetStats is CONFIG RESETSTAT.
func (r *Registry) ResetStats() { clear(r.log.counts[:]) }

func clip(text []byte) string { return string(text[:min(len(text), maxLoggedBytes)]) }

func (r *Registry) record(c *engine.Client, kind denialKind) {
	l, limit, now := &r.log, r.engine.Config().ACLLogMaxLen, r.engine.Now().UnixMilli()
	l.counts[kind.reason]++
	if limit > 0 {
		entry := l.take(kind, now)
		entry.count, entry.updated, entry.client = entry.count+1, now, strings.TrimSuffix(commands.DescribeClient(c), "\n")
		l.entries = append(l.entries, entry)
	}
	if excess := int64(len(l.entries)) - limit; excess > 0 {
		clear(l.entries[:excess])
		l.entries = l.entries[excess:]
	}
}

// take removes and returns the entry that a denial belongs to, or returns a new one.
func (l *denialLog) take(kind denialKind, now int64) logEntry {
	for i := len(l.entries) - 1; i >= max(len(l.entries)-groupedEntries, 0); i-- {
		if entry := l.entries[i]; entry.denialKind == kind && now-entry.updated <= groupedMillis {
			l.entries = slices.Delete(l.entries, i, i+1)
			return entry
		}
	}
	l.nextID++
	return logEntry{denialKind: kind, id: l.nextID - 1, created: now}
}

func (r *Registry) showLog(c *engine.Call) (err error) {
	count := int64(10)
	switch {
	case len(c.Args) > 3:
		return c.SubcommandError()
	case len(c.Args) == 2:
	case c.Is(2, "reset"):
		r.log.entries = nil
		c.Reply.OK()
		return nil
	default:
		if count, err = c.Int(2); err != nil {
			return err
		}
	}
	total := int64(len(r.log.entries))
	shown := r.log.entries[total-min(max(count, 0), total):]
	c.Reply.Array(len(shown))
	for _, entry := range slices.Backward(shown) {
		entry.reply(c)
	}
	return nil
}

func (e *logEntry) reply(c *engine.Call) {
	number := func(name string, n int64) {
		c.Reply.String(name)
		c.Reply.Int(n)
	}
	c.Reply.Map(10)
	number("count", e.count)
	c.Reply.Strings("reason", e.reason.String(), "context", string(e.context), "object", e.object, "username", e.username, "age-seconds")
	c.Reply.Double(float64(c.Engine.Now().UnixMilli()-e.updated) / 1000)
	c.Reply.Strings("client-info", e.client)
	number("entry-id", e.id)
	number("timestamp-created", e.created)
	number("timestamp-last-updated", e.updated)
}
