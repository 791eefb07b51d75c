package harness

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

const databases = 16

// Key names a key across databases.
type Key struct {
	DB   int
	Name string
}

// Entry is what a key holds. Sets and hashes are sorted, so equal data gives equal entries.
type Entry struct {
	Type       string
	DeadlineMs int64 // -1 for none
	Value      Reply
	// FieldDeadlines has those fields of a hash that have one.
	FieldDeadlines map[string]string
}

// Dump reads every key of every database through ordinary commands.
func (s Server) Dump(t testing.TB) map[Key]Entry {
	t.Helper()
	c := s.Dial(t)
	defer c.Close()
	data := map[Key]Entry{}
	for db := range databases {
		c.Must("SELECT", strconv.Itoa(db))
		for _, name := range c.Must("KEYS", "*").Texts() {
			key := Key{DB: db, Name: name}
			_, seen := data[key]
			require.False(t, seen, "KEYS named %q twice", name)
			data[key] = c.entry(name)
		}
	}
	return data
}

func (c *Client) entry(key string) Entry {
	c.t.Helper()
	deadline, err := strconv.ParseInt(c.Must("PEXPIRETIME", key).Text, 10, 64)
	require.NoError(c.t, err)
	e := Entry{Type: c.Must("TYPE", key).Text, DeadlineMs: deadline}
	switch e.Type {
	case "string":
		e.Value = c.Must("GET", key)
	case "list":
		e.Value = c.Must("LRANGE", key, "0", "-1")
	case "hash":
		e.Value = c.Must("HGETALL", key).Sorted(2)
		e.FieldDeadlines = c.fieldDeadlines(key, e.Value)
	case "stream":
		e.Value = c.stream(key)
	case "set":
		e.Value = c.Must("SMEMBERS", key).Sorted(1)
	case "zset":
		e.Value = c.Must("ZRANGE", key, "0", "-1", "WITHSCORES").UnsignedZeros()
	default:
		c.t.Fatalf("cannot dump key %q of type %s", key, e.Type)
	}
	return e
}

// fieldDeadlines is nil if there are none, as on a server that does not know of them.
func (c *Client) fieldDeadlines(key string, pairs Reply) (deadlines map[string]string) {
	c.t.Helper()
	const fieldsAtOnce = 1000
	for pairs := range slices.Chunk(pairs.Elems, 2*fieldsAtOnce) {
		args := []string{"HPEXPIRETIME", key, "FIELDS", strconv.Itoa(len(pairs) / 2)}
		for i := 0; i < len(pairs); i += 2 {
			args = append(args, pairs[i].Text)
		}
		reply := c.Do(args...)
		if reply.Kind == Error {
			require.Contains(c.t, reply.Text, "unknown command")
		}
		for i, deadline := range reply.Elems {
			if deadline.Text == "-1" {
				continue
			} else if deadlines == nil {
				deadlines = map[string]string{}
			}
			deadlines[pairs[2*i].Text] = deadline.Text
		}
	}
	return deadlines
}

// stream keeps what every server reports alike and every log carries. Logs do not carry a consumer's times.
func (c *Client) stream(key string) Reply {
	c.t.Helper()
	info := c.Must("XINFO", "STREAM", key, "FULL", "COUNT", "0")
	kept := pick(info, "length", "last-generated-id", "max-deleted-entry-id", "entries-added", "entries")
	for _, group := range info.Field("groups").Elems {
		kept.Elems = append(kept.Elems, pick(group, "name", "last-delivered-id", "pending"))
		for _, consumer := range group.Field("consumers").Elems {
			kept.Elems = append(kept.Elems, pick(consumer, "name", "pel-count"))
		}
	}
	return kept
}

func pick(from Reply, names ...string) Reply {
	picked := Reply{Kind: Array}
	for _, name := range names {
		picked.Elems = append(picked.Elems, Reply{Kind: Bulk, Text: name}, from.Field(name))
	}
	return picked
}
