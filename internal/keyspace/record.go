package keyspace

import (
	"encoding/binary"

	"github.com/redpoll/redpoll/internal/memory"
)

// A Kind is the type of a value.
type Kind uint8

// The kinds. None is that of a key that does not exist.
const (
	None Kind = iota
	String
	List
	Hash
	Set
	SortedSet
	Stream
)

// String returns the name that TYPE gives.
func (k Kind) String() string {
	return [...]string{"none", "string", "list", "hash", "set", "zset", "stream"}[k]
}

// A record is the block that holds a key, and runs on past its end:
//
//	flags         1 byte, the Kind and the bits below
//	used          3 bytes, the second of the last access
//	key size      1 byte, or wide
//	payload size  1 byte
//	deadline      6 bytes, if flagDeadline is set
//	wide part     if wide: 2 more bytes of the deadline, and 4 of key size
//	key
//	payload       the value, or where to find it
//
// So a short key with a short value costs six bytes more than they do, and is
// read with one cache miss.
type record []byte

const (
	kindMask     = 0b111
	flagDeadline = 1 << 3
	flagExternal = 1 << 4 // the payload is the Ref and size of a block that holds the value
	flagLarge    = 1 << 5 // the payload is the number of a datatypes.Large
	flagEdited   = 1 << 6 // a string that was changed in place, which OBJECT ENCODING shows
	flagTimed    = 1 << 6 // a hash in which some field has a deadline
	flagStamp    = 1 << 7 // see Snapshot

	keySizeAt     = 4
	payloadSizeAt = 5
	headerBytes   = 6
	deadlineBytes = 6
	wideBytes     = 6
	wide          = 255
	clockMask     = 1<<24 - 1

	maxNarrowDeadline = 1<<(8*deadlineBytes) - 1

	maxInlineBytes = 255
	externalBytes  = 12
	largeBytes     = 4
)

func (r record) kind() Kind         { return Kind(r[0] & kindMask) }
func (r record) has(flag byte) bool { return r[0]&flag != 0 }
func (r record) payloadSize() int   { return int(r[payloadSizeAt]) }

func keyOffset(flags byte) int {
	if flags&flagDeadline != 0 {
		return headerBytes + deadlineBytes
	}
	return headerBytes
}

func (r record) keyBounds() (start, end int) {
	start = keyOffset(r[0])
	if r[keySizeAt] == wide {
		return start + wideBytes, start + wideBytes + int(binary.LittleEndian.Uint32(r[start+2:]))
	}
	return start, start + int(r[keySizeAt])
}

// narrowSize is the record's size unless it is wide, and never more than memory.GlimpseBytes.
func (r record) narrowSize() int { return keyOffset(r[0]) + int(r[keySizeAt]) + r.payloadSize() }

func (r record) key() []byte {
	start, end := r.keyBounds()
	return r[start:end]
}

func (r record) payload() []byte {
	_, end := r.keyBounds()
	return r[end:][:r.payloadSize()]
}

// deadline returns 0 if there is none.
func (r record) deadline() int64 {
	if !r.has(flagDeadline) {
		return 0
	}
	deadline := int64(binary.LittleEndian.Uint64(r[headerBytes:]))
	if r[keySizeAt] != wide {
		deadline &= maxNarrowDeadline
	}
	return deadline
}

func (r record) putDeadline(deadline int64) {
	binary.LittleEndian.PutUint32(r[headerBytes:], uint32(deadline))
	binary.LittleEndian.PutUint16(r[headerBytes+4:], uint16(deadline>>32))
	if r[keySizeAt] == wide {
		binary.LittleEndian.PutUint16(r[headerBytes+deadlineBytes:], uint16(deadline>>48))
	}
}

func (r record) expiredAt(now int64) bool { return r.has(flagDeadline) && r.deadline() < now }

func (r record) lastUsed() uint32 { return binary.LittleEndian.Uint32(r) >> 8 }

// touch writes only when the second has changed, so that hot keys stay clean in the cache.
func (r record) touch(second uint32) {
	if second != r.lastUsed() {
		binary.LittleEndian.PutUint32(r, second<<8|uint32(r[0]))
	}
}

func needsWide(key []byte, deadline int64) bool {
	return len(key) >= wide || deadline > maxNarrowDeadline
}

// payloadOffset returns where the payload starts in a record with these flags, key and deadline.
func payloadOffset(flags byte, key []byte, deadline int64) int {
	if needsWide(key, deadline) {
		return keyOffset(flags) + wideBytes + len(key)
	}
	return keyOffset(flags) + len(key)
}

// init writes the flags and the key, which ends at payloadAt.
func (r record) init(flags byte, key []byte, payloadAt int) {
	start := payloadAt - len(key)
	if r[0], r[keySizeAt] = flags, byte(len(key)); start > keyOffset(flags) {
		r[keySizeAt] = wide
		binary.LittleEndian.PutUint32(r[start-4:], uint32(len(key)))
	}
	copy(r[start:], key)
}

func external(payload []byte) (ref memory.Ref, size int) {
	return memory.Ref(binary.LittleEndian.Uint64(payload)), int(binary.LittleEndian.Uint32(payload[8:]))
}

func putExternal(payload []byte, ref memory.Ref, size int) {
	binary.LittleEndian.PutUint64(payload, uint64(ref))
	binary.LittleEndian.PutUint32(payload[8:], uint32(size))
}
