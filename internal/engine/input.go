package engine

import "github.com/redpoll/redpoll/internal/resp"

// An inputBuffer keeps what a client has sent and the engine has not run: the
// start of a request, or requests behind one that blocked.
type inputBuffer struct {
	bytes []byte
	start int
}

func (b *inputBuffer) len() int { return len(b.bytes) - b.start }

// append adds data and returns all that is held. expected is how long the sender
// says that will get. It only ever curbs growth, which follows the bytes that came.
func (b *inputBuffer) append(pool *resp.Pool, data []byte, expected int) []byte {
	if len(b.bytes)+len(data) > cap(b.bytes) {
		size := b.len() + len(data)
		capacity := 2 * size
		if expected >= size {
			capacity = max(min(4*size, expected+MaxFeedBytes), b.len()+b.len()/4)
		}
		grown := append(pool.Get(capacity), b.bytes[b.start:]...)
		pool.Put(b.bytes)
		b.bytes, b.start = grown, 0
	}
	b.bytes = append(b.bytes, data...)
	return b.bytes[b.start:]
}

// drop forgets the first size bytes.
func (b *inputBuffer) drop(pool *resp.Pool, size int) {
	if b.start += size; b.len() > 0 && (b.start <= maxTurnBytes || b.len() > MaxFeedBytes) {
		return
	}
	// A large request's buffer is not worth keeping for the start of the next.
	old := *b
	*b = inputBuffer{}
	b.append(pool, old.bytes[old.start:], 0)
	pool.Put(old.bytes)
}
