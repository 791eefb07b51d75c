package keyspace

import (
	"encoding/binary"
	"slices"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/skiplist"
)

// A Piece is a key with its value, or a part of a long value.
type Piece struct {
	Kind Kind
	// Body is bytes of a string, or a run of a collection.
	Body datatypes.Run
	// Trailer is set if Body is that of a datatypes.Trailed, which follows its nodes.
	Trailer bool
	// First is set on a key's first piece, and only then are the fields below.
	First    bool
	DB       int
	Key      []byte
	Deadline int64
	// Len is the bytes of the whole string, or the length of the whole collection.
	Len int
	// FieldDeadline is a time before which no field expires, or NoDeadline if none has one.
	FieldDeadline int64
}

// Pieces visits the value of a key that exists.
func (e *Entry) Pieces(visit func(*Piece)) {
	bytes, large := e.Contents()
	p := Piece{Kind: e.kind, First: true, DB: e.db.Index, Key: e.name, Deadline: e.Deadline()}
	if large == nil {
		p.fill(bytes)
		visit(&p)
		return
	}
	p.Len, p.FieldDeadline = large.Len(), e.db.ks.nextFieldDeadline(e.record)
	visit(&p) // As in a snapshot, the head has no body.
	p.First = false
	for nodes, id := large.Nodes(), large.Nodes().First; id != 0; id = nodes.Node(id).Next {
		p.Body.Bytes = nodes.Bytes(id)
		visit(&p)
	}
	if trailed, ok := large.(datatypes.Trailed); ok {
		p.Body.Bytes, p.Trailer = trailed.AppendTrailer(nil), true
		visit(&p)
	}
}

// fill makes the piece a whole string or packed collection.
func (p *Piece) fill(value []byte) {
	if p.Body, p.Len = (datatypes.Run{Bytes: value, Packed: true}), len(value); p.Kind != String {
		p.Len = datatypes.PackedLen(value)
	}
	if p.FieldDeadline = NoDeadline; p.Kind == Hash {
		p.FieldDeadline = p.Body.NextDeadline()
	}
}

// A Batch is copies of pieces, end to end, to be read without the lock. Each is:
//
//	form and kind, 1 byte each; database, 2; key size and body size, 4 each;
//	deadline, 8; the key; for the head of a long value its Len and FieldDeadline,
//	8 each; the body
type Batch []byte

const (
	formWhole = iota
	formHead
	formMore
	formTrailer

	pieceHeaderBytes = 20
)

// begin adds a piece up to its body, and returns where it starts.
func (b *Batch) begin(form byte, kind Kind, db int, key []byte, deadline int64) (start int) {
	start = len(*b)
	out := binary.LittleEndian.AppendUint32(*b, uint32(form)|uint32(kind)<<8|uint32(db)<<16)
	out = binary.LittleEndian.AppendUint64(out, uint64(len(key)))
	out = binary.LittleEndian.AppendUint64(out, uint64(deadline))
	*b = append(out, key...)
	return start
}

// describe completes the head of a long value.
func (b *Batch) describe(length int, fieldDeadline int64) {
	*b = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(*b, uint64(length)), uint64(fieldDeadline))
}

// end says that the piece at start has a body of some size.
func (b Batch) end(start, bodySize int) { binary.LittleEndian.PutUint32(b[start+8:], uint32(bodySize)) }

// Pieces visits the pieces in order.
func (b *Batch) Pieces(visit func(*Piece)) {
	*b = slices.Grow(*b, skiplist.Overread)
	var p Piece
	for rest := *b; len(rest) > 0; {
		form, header := rest[0], rest[:pieceHeaderBytes]
		keySize, bodySize := binary.LittleEndian.Uint32(header[4:]), binary.LittleEndian.Uint32(header[8:])
		p.Kind, p.First, p.DB = Kind(header[1]), form < formMore, int(binary.LittleEndian.Uint16(header[2:]))
		p.Trailer, p.Deadline = form == formTrailer, int64(binary.LittleEndian.Uint64(header[12:]))
		p.Key, rest = rest[pieceHeaderBytes:][:keySize], rest[pieceHeaderBytes:][keySize:]
		if form == formHead {
			p.Len, p.FieldDeadline, rest = int(binary.LittleEndian.Uint64(rest)), int64(binary.LittleEndian.Uint64(rest[8:])), rest[16:]
		}
		if form == formWhole {
			p.fill(rest[:bodySize])
		} else {
			p.Body = datatypes.Run{Bytes: rest[:bodySize]}
		}
		visit(&p)
		rest = rest[bodySize:]
	}
}
