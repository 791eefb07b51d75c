package pubsub

import (
	"strconv"

	"github.com/tidwall/redcon"

	"github.com/redpoll/redpoll/internal/glob"
)

// A message up to this size is copied behind its head, so that each subscriber is pushed one piece.
const maxCopiedBytes = 4 << 10

// publish returns the number of deliveries.
func (h *Hub) publish(channel, message []byte) int {
	deliveries := h.deliver(&h.channels, h.channels.topics[string(channel)], channel, message)
	for _, t := range h.patterns.list {
		if glob.Match(t.name, channel) {
			deliveries += h.deliver(&h.patterns, t, channel, message)
		}
	}
	return deliveries
}

// deliver encodes a message once for all the subscribers of a topic, which may be nil.
func (h *Hub) deliver(s *space, t *topic, channel, message []byte) (deliveries int) {
	if t == nil {
		return 0
	}
	head := redcon.AppendBulk(s.appendOpening(h.head[:0], t), channel)
	parts := [][]byte{nil, message, []byte("\r\n")}
	if len(message) <= maxCopiedBytes {
		head, parts = redcon.AppendBulk(head, message), parts[:1]
	} else {
		head = append(strconv.AppendInt(append(head, '$'), int64(len(message)), 10), "\r\n"...)
	}
	if parts[0] = head; cap(head) <= 4*maxCopiedBytes {
		h.head = head
	}
	for _, c := range t.subscribers {
		if c.Closing() {
			continue
		}
		if head[0] = '*'; c.Reply.RESP3 {
			head[0] = '>'
		}
		c.Push(parts...)
		deliveries++
	}
	return deliveries
}

// appendOpening appends what comes before the channel in a topic's messages.
func (s *space) appendOpening(dst []byte, t *topic) []byte {
	switch s.kind {
	case patternKind:
		return redcon.AppendBulk(append(dst, "*4\r\n$8\r\npmessage\r\n"...), t.name)
	case shardKind:
		return append(dst, "*3\r\n$8\r\nsmessage\r\n"...)
	}
	return append(dst, "*3\r\n$7\r\nmessage\r\n"...)
}
