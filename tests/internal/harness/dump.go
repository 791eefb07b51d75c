package harness

import (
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
	case "set":
		e.Value = c.Must("SMEMBERS", key).Sorted(1)
	case "zset":
		e.Value = c.Must("ZRANGE", key, "0", "-1", "WITHSCORES").UnsignedZeros()
	default:
		c.t.Fatalf("cannot dump key %q of type %s", key, e.Type)
	}
	return e
}
