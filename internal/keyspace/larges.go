package keyspace

import (
	"encoding/binary"

	"github.com/redpoll/redpoll/datatypes"
)

// largeValues numbers the large collections, since a record cannot hold a pointer.
type largeValues struct {
	values []datatypes.Large
	unused []uint32
}

func (l *largeValues) get(payload []byte) datatypes.Large {
	return l.values[binary.LittleEndian.Uint32(payload)]
}

func (l *largeValues) add(payload []byte, value datatypes.Large) {
	number := uint32(len(l.values))
	if last := len(l.unused) - 1; last >= 0 {
		number, l.unused = l.unused[last], l.unused[:last]
		l.values[number] = value
	} else {
		l.values = append(l.values, value)
	}
	binary.LittleEndian.PutUint32(payload, number)
}

func (l *largeValues) remove(payload []byte) datatypes.Large {
	number := binary.LittleEndian.Uint32(payload)
	value := l.values[number]
	l.values[number], l.unused = nil, append(l.unused, number)
	return value
}
