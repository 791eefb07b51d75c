package rdb

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/pack"
)

// An Aux is a named value in a file's header. Servers pass over names that they do not know.
type Aux struct{ Name, Value string }

// An Encoder turns pieces into a file.
type Encoder struct {
	bytes   []byte
	crc     uint64
	db      int
	version int
	payload bool           // of DUMP, which has no place for an AUX field
	node    listpackWriter // of a stream
	scratch pack.Scratch

	dialect  Dialect
	untimed  bool  // field deadlines are left out
	hash     byte  // the type of the hash that is being written
	earliest int64 // from which its deadlines count
}

// A Dialect is whose form a file takes where Redis and Valkey share none.
type Dialect uint8

// The dialects.
const (
	Redis Dialect = iota
	Valkey
)

func versionFor(outline keyspace.Outline) int {
	version := versionForStreams(outline.Streams)
	if len(outline.Libraries) > 0 {
		version = max(version, functionsVersion)
	}
	if outline.TimedHashes > 0 {
		version = max(version, timedHashVersion)
	}
	return version
}

// NewEncoder starts a file, in the oldest version that can hold what the outline says.
func NewEncoder(fields []Aux, outline keyspace.Outline, dialect Dialect) *Encoder {
	e := &Encoder{db: -1, version: versionFor(outline), dialect: dialect}
	if dialect == Valkey && outline.TimedHashes > 0 {
		e.bytes = fmt.Appendf(nil, "VALKEY%03d", valkeyVersion)
	} else {
		e.bytes = fmt.Appendf(nil, "REDIS%04d", e.version)
	}
	for _, field := range fields {
		e.bytes = append(e.bytes, opAux)
		e.text([]byte(field.Name))
		e.text([]byte(field.Value))
	}
	e.libraries(outline.Libraries)
	// The sizes all come first, since writes may hand over keys of any database at any time.
	for db, size := range outline.Sizes {
		if size.Keys > 0 {
			e.selectDB(db)
			e.bytes = appendLength(appendLength(append(e.bytes, opResizeDB), size.Keys), size.Deadlines)
		}
	}
	return e
}

func (e *Encoder) selectDB(db int) { e.bytes, e.db = appendLength(append(e.bytes, opSelectDB), db), db }

// Add encodes a piece.
func (e *Encoder) Add(p *keyspace.Piece) {
	if p.First {
		if p.DB != e.db {
			e.selectDB(p.DB)
		}
		if p.Deadline != keyspace.NoDeadline {
			e.bytes = binary.LittleEndian.AppendUint64(append(e.bytes, opExpireMs), uint64(p.Deadline))
		}
		e.bytes = append(e.bytes, e.typeOf(p))
		e.text(p.Key)
	}
	e.value(p)
}

func (e *Encoder) typeOf(p *keyspace.Piece) byte {
	switch p.Kind {
	case keyspace.Stream:
		return e.streamType()
	case keyspace.Hash:
		return e.hashType(p)
	}
	return [...]byte{keyspace.String: typeString, keyspace.List: typeList, keyspace.Set: typeSet, keyspace.SortedSet: typeSortedSet}[p.Kind]
}

func (e *Encoder) value(p *keyspace.Piece) {
	if p.First && p.Kind != keyspace.Stream && p.Kind != keyspace.Hash {
		e.bytes = appendLength(e.bytes, p.Len)
	}
	switch p.Kind {
	case keyspace.Stream:
		e.streamPiece(p)
	case keyspace.Hash:
		e.hashPiece(p)
	case keyspace.String:
		e.bytes = append(e.bytes, p.Body.Bytes...)
	case keyspace.SortedSet:
		p.Body.Scored(func(s datatypes.Scored) {
			e.text(s.Member)
			e.bytes = binary.LittleEndian.AppendUint64(e.bytes, math.Float64bits(s.Score))
		})
	default:
		p.Body.Items(&e.scratch, e.text)
		e.scratch.Reset()
	}
}

func (e *Encoder) text(b []byte) { e.bytes = append(appendLength(e.bytes, len(b)), b...) }

func appendLength(dst []byte, n int) []byte {
	switch {
	case n < 1<<6:
		return append(dst, byte(n))
	case n < 1<<14:
		return binary.BigEndian.AppendUint16(dst, uint16(n)|0x4000)
	case n < 1<<32:
		return binary.BigEndian.AppendUint32(append(dst, 0x80), uint32(n))
	}
	return binary.BigEndian.AppendUint64(append(dst, 0x81), uint64(n))
}

// Take returns what was encoded since the last call, valid until the next Add.
// If last is set, that ends the file.
func (e *Encoder) Take(last bool) []byte {
	if last {
		e.bytes = append(e.bytes, opEnd)
	}
	if e.crc = Checksum(e.crc, e.bytes); last {
		e.bytes = binary.LittleEndian.AppendUint64(e.bytes, e.crc)
	}
	taken := e.bytes
	e.bytes = e.bytes[:0]
	return taken
}

// Dump returns the payload that DUMP gives for a key that exists.
func Dump(entry *keyspace.Entry) []byte { return dump(entry, false) }

// DumpUntimed is Dump without the deadlines of fields, so that Valkey takes it too.
func DumpUntimed(entry *keyspace.Entry) []byte { return dump(entry, true) }

func dump(entry *keyspace.Entry, untimed bool) []byte {
	e := Encoder{version: writtenVersion, payload: true, untimed: untimed}
	if entry.Kind() == keyspace.Stream {
		e.version = versionForStream(entry)
	} else if entry.Timed() && !untimed {
		e.version = timedHashVersion
	}
	entry.Pieces(func(p *keyspace.Piece) {
		if p.First {
			e.bytes = append(e.bytes, e.typeOf(p))
		}
		e.value(p)
	})
	return sealPayload(e.bytes, e.version)
}
