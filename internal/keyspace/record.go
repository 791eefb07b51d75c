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
)

// String returns the name that TYPE gives.
func (k Kind) String() string { return [...]string{"none", "string", "list", "hash", "set", "zset"}[k] }

// A record is the block that holds a key, and runs on past its end:
//
//	flags       1 byte, the Kind and the bits below
//	used        3 bytes, the second of the last access
//	key size    1 byte, or longKey
//	payload size 1 byte
//	deadline    8 bytes, if flagDeadline is set
//	key size    4 bytes, if it is longKey above
//	key
//	payload     the value, or where to find it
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

	keySizeAt     = 4
	payloadSizeAt = 5
	headerBytes   = 6
	longKey       = 255
	clockMask     = 1<<24 - 1

	maxInlineBytes = 255
	externalBytes  = 12
	largeBytes     = 4
)

func (r record) kind() Kind         { return Kind(r[0] & kindMask) }
func (r record) has(flag byte) bool { return r[0]&flag != 0 }
func (r record) payloadSize() int   { return int(r[payloadSizeAt]) }

func (r record) keyBounds() (start, end int) {
	start = headerBytes + int(r[0]&flagDeadline) // the flag's value is the field's size
	if r[keySizeAt] == longKey {
		return start + 4, start + 4 + int(binary.LittleEndian.Uint32(r[start:]))
	}
	return start, start + int(r[keySizeAt])
}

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
	return int64(binary.LittleEndian.Uint64(r[headerBytes:]))
}

func (r record) expiredAt(now int64) bool { return r.has(flagDeadline) && r.deadline() < now }

func (r record) lastUsed() uint32 { return binary.LittleEndian.Uint32(r) >> 8 }

// touch writes only when the second has changed, so that hot keys stay clean in the cache.
func (r record) touch(second uint32) {
	if second != r.lastUsed() {
		binary.LittleEndian.PutUint32(r, second<<8|uint32(r[0]))
	}
}

// payloadOffset returns where the payload starts in a record with these flags and key.
func payloadOffset(flags byte, key []byte) int {
	offset := headerBytes + int(flags&flagDeadline) + len(key)
	if len(key) >= longKey {
		offset += 4
	}
	return offset
}

// init writes the flags and the key.
func (r record) init(flags byte, key []byte) {
	r[0], r[keySizeAt] = flags, byte(min(len(key), longKey))
	offset := payloadOffset(flags, key) - len(key)
	if len(key) >= longKey {
		binary.LittleEndian.PutUint32(r[offset-4:], uint32(len(key)))
	}
	copy(r[offset:], key)
}

func external(payload []byte) (ref memory.Ref, size int) {
	return memory.Ref(binary.LittleEndian.Uint64(payload)), int(binary.LittleEndian.Uint32(payload[8:]))
}

func putExternal(payload []byte, ref memory.Ref, size int) {
	binary.LittleEndian.PutUint64(payload, uint64(ref))
	binary.LittleEndian.PutUint32(payload[8:], uint32(size))
}
