package persistence

import (
	"strconv"
	"time"

	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/rdb"
)

// An origin says where the data in a file comes from.
type origin struct {
	// history is empty if another server wrote any of it, and position then means nothing.
	history  string
	mark     string
	position int64
	modified time.Time
}

// A snapshot keeps its origin in these fields.
const (
	auxHistory  = "redpoll-history"
	auxMark     = "redpoll-replication"
	auxPosition = "redpoll-position"
)

// headerOf returns the fields that a job's snapshot starts with.
func (m *Manager) headerOf(j *job) []rdb.Aux {
	isBase := "0"
	if j.kind == jobRewrite {
		isBase = "1"
	}
	return []rdb.Aux{
		{Name: "redis-ver", Value: commands.RedisVersion},
		{Name: "redis-bits", Value: "64"},
		{Name: "ctime", Value: strconv.FormatInt(j.started.Unix(), 10)},
		{Name: "aof-base", Value: isBase},
		{Name: auxHistory, Value: m.history},
		{Name: auxPosition, Value: strconv.FormatInt(j.position, 10)},
		{Name: auxMark, Value: j.mark},
	}
}

func originOf(header rdb.Info) origin {
	position, _ := strconv.ParseInt(header.Field(auxPosition), 10, 64)
	return origin{history: header.Field(auxHistory), position: position, mark: header.Field(auxMark)}
}
