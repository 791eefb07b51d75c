package rdb

import "github.com/redpoll/redpoll/internal/keyspace"

const (
	batchKeys       = 256
	maxBatchedBytes = 512 // a longer value costs more to copy twice than its key's cache miss
)

// A stringBatch is keys with short strings that wait to be stored, so that their
// misses in the index overlap. It has its own copies, since it outlives reads.
type stringBatch struct {
	bytes      []byte
	keys       []batchedKey
	prefetcher keyspace.Prefetcher
}

type batchedKey struct {
	keyEnd, valueEnd int
	start, deadline  int64
}

func (l *loader) readString(start, deadline int64) {
	b := &l.batch
	keyAt := len(b.bytes)
	b.bytes = append(b.bytes, l.text()...)
	key := b.bytes[keyAt:]
	var value []byte
	if l.KeysOnly {
		l.skipText()
	} else {
		value = l.text()
	}
	switch {
	case l.err != nil:
		l.blame(key)
	case len(key)+len(value) > maxBatchedBytes:
		l.storeBatch()
		if e := l.newKey(l.db, key, nil, start); e != nil {
			e.SetString(value, deadline)
			e.Done()
		}
	default:
		b.prefetcher.Add(l.db, 0, l.ks.Store.Hash(key))
		b.bytes = append(b.bytes, value...)
		if b.keys = append(b.keys, batchedKey{keyAt + len(key), len(b.bytes), start, deadline}); len(b.keys) == batchKeys {
			l.storeBatch()
		}
	}
}

func (l *loader) storeBatch() {
	b, at := &l.batch, 0
	for i := range b.keys {
		b.prefetcher.Prepare(l.ks, i+1)
		k, hint := &b.keys[i], &b.prefetcher.Hints[i]
		e := l.newKey(hint.DB, b.bytes[at:k.keyEnd], hint, k.start)
		if e == nil {
			break
		}
		e.SetString(b.bytes[k.keyEnd:k.valueEnd], k.deadline)
		e.Done()
		at = k.valueEnd
	}
	b.bytes, b.keys = b.bytes[:0], b.keys[:0]
	b.prefetcher.Reset()
	l.ks.EndCommand()
}
