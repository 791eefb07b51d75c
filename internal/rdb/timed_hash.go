package rdb

import (
	"encoding/binary"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

// Redis and Valkey each have their own form for a hash with field deadlines, and
// neither reads the other's.

const (
	timedHashVersion = 12
	valkeyNoDeadline = -1
)

func (e *Encoder) hashType(p *keyspace.Piece) byte {
	switch {
	case p.FieldDeadline == keyspace.NoDeadline || e.untimed:
		return typeHash
	case e.dialect == Valkey:
		return typeEarlyTimedHash
	}
	return typeTimedHash
}

func (e *Encoder) hashPiece(p *keyspace.Piece) {
	if p.First {
		if e.hash, e.earliest = e.hashType(p), p.FieldDeadline; e.hash == typeTimedHash {
			e.bytes = binary.LittleEndian.AppendUint64(e.bytes, uint64(e.earliest))
		}
		e.bytes = appendLength(e.bytes, p.Len)
	}
	p.Body.Fields(&e.scratch, e.field)
	e.scratch.Reset()
}

func (e *Encoder) field(name, value []byte, deadline int64) {
	if e.hash == typeTimedHash {
		if deadline != keyspace.NoDeadline {
			deadline -= e.earliest - 1
		}
		e.bytes = appendLength(e.bytes, int(deadline))
	}
	e.text(name)
	if e.text(value); e.hash == typeEarlyTimedHash {
		if deadline == keyspace.NoDeadline {
			deadline = valkeyNoDeadline
		}
		e.bytes = binary.LittleEndian.AppendUint64(e.bytes, uint64(deadline))
	}
}

// readTimedHash keeps the fields that have expired too. They go as any others do,
// so that the log and the replicas learn of it.
func (d *decoder) readTimedHash(valueType byte) {
	earliest := uint64(1)
	if valueType >= typeTimedHash {
		earliest = uint64(d.integer(8))
	}
	switch {
	case d.version == valkeyVersion:
		for range d.each {
			d.readValkeyField()
		}
	case valueType == typeEarlyTimedHash || valueType == typeTimedHash:
		for range d.each {
			deadline := d.number()
			if deadline != keyspace.NoDeadline {
				const beyond = datatypes.MaxFieldDeadline << 2 // keeps the sum from overflowing
				deadline = max(min(deadline, beyond)+min(earliest, beyond)-1, 1)
			}
			d.hold(d.text())
			d.addTimed(d.text(), int64(deadline))
		}
	default:
		d.unpackGroups(listpack, 3, func(place int, item []byte) {
			if place == 1 {
				d.heldValue = append(d.heldValue[:0], item...)
			} else if deadline, ok := numeric.ParseInt(item); ok {
				d.addTimed(d.heldValue, deadline)
			} else {
				d.fail("a field's deadline is not a number")
			}
		})
	}
	d.hash.AllowDeadlines()
}

func (d *decoder) readValkeyField() {
	d.hold(d.text())
	d.heldValue = append(d.heldValue[:0], d.text()...)
	switch deadline := d.integer(8); deadline {
	case valkeyNoDeadline:
		d.addTimed(d.heldValue, keyspace.NoDeadline)
	case 0:
		d.addTimed(d.heldValue, 1)
	default: // Valkey takes later ones than Redis does.
		d.addTimed(d.heldValue, min(deadline, datatypes.MaxFieldDeadline))
	}
}

// addTimed adds the held field.
func (d *decoder) addTimed(value []byte, deadline int64) {
	var f datatypes.Field
	switch d.hash.Find(&f, d.held); {
	case deadline < 0 || deadline > datatypes.MaxFieldDeadline:
		d.fail("a field's deadline is out of range")
	case f.Exists():
		d.failRepeated("field", d.held)
	case d.keeps():
		d.hash.Append(&f, value, deadline)
	}
}
