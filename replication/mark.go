package replication

import (
	"fmt"
	"strconv"
	"strings"
)

// mark is where the data stands in replication, for the store to keep with it.
func (n *Node) mark() string {
	if !n.streaming && n.history == n.store.History() {
		return ""
	}
	id := ""
	if n.streaming {
		id = n.id
	}
	return fmt.Sprintf("%s,%s,%d,%d,%d,%d", n.history, id, n.backlog.end, n.streamDB, digit(n.ownWrites), digit(n.refusedEmpty))
}

func (n *Node) restore(mark string) {
	n.history = n.store.History()
	fields := strings.Split(mark, ",")
	if len(fields) < 6 {
		return
	}
	offset, _ := strconv.ParseInt(fields[2], 10, 64)
	db, _ := strconv.Atoi(fields[3])
	n.history, n.ownWrites, n.refusedEmpty = fields[0], fields[4] == "1", fields[5] == "1"
	if fields[1] != "" && db < n.engine.Keyspace.Databases() {
		n.id, n.streamDB = fields[1], db
		n.startStream(offset)
	}
}
