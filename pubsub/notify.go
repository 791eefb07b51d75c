package pubsub

import (
	"bytes"
	"strconv"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/keyspace"
)

// notify publishes a keyspace event on each kind of channel that is switched on.
func (h *Hub) notify(db int, key []byte, event keyspace.Event, fields [][]byte) {
	if len(h.channels.list)+len(h.patterns.list) == 0 {
		return
	}
	enabled, name := h.engine.Config().KeyspaceEvents, []byte(event.Name)
	send := func(kind config.Events, prefix string, message []byte, subject ...[]byte) {
		if enabled&kind == 0 {
			return
		}
		channel := append(strconv.AppendInt(append(h.channel[:0], prefix...), int64(db), 10), "__:"...)
		for _, part := range subject {
			channel = append(channel, part...)
		}
		h.publish(channel, message)
	}
	send(config.EventsKeyspace, "__keyspace@", name, key)
	send(config.EventsKeyevent, "__keyevent@", key, name)
	if len(fields) == 0 {
		return
	}

	list := appendSized(nil, fields...)
	send(config.EventsSubkeyspace, "__subkeyspace@", append([]byte(event.Name+"|"), list...), key)
	send(config.EventsSubkeyevent, "__subkeyevent@", append(append(appendSized(nil, key), '|'), list...), name)
	// A line break in the key would make this channel's name ambiguous.
	if !bytes.ContainsRune(key, '\n') {
		for _, field := range fields {
			send(config.EventsSubkeyspaceItem, "__subkeyspaceitem@", name, key, []byte("\n"), field)
		}
	}
	send(config.EventsSubkeyspaceEvent, "__subkeyspaceevent@", list, name, []byte("|"), key)
}

// appendSized appends items as "length:item", with commas between.
func appendSized(dst []byte, items ...[]byte) []byte {
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(strconv.AppendInt(dst, int64(len(item)), 10), ':'), item...)
	}
	return dst
}
