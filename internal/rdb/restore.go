package rdb

import (
	"encoding/binary"
	"errors"

	"github.com/redpoll/redpoll/internal/keyspace"
)

// ErrFooter is Restore's error for a payload with an unknown version or a wrong checksum.
var ErrFooter = errors.New("the payload's version or checksum is wrong")

func sealPayload(body []byte, version int) []byte {
	payload := binary.LittleEndian.AppendUint16(body, uint16(version))
	return binary.LittleEndian.AppendUint64(payload, Checksum(0, payload))
}

func openPayload(payload []byte) (*decoder, error) {
	const versionBytes, checksumBytes = 2, 8
	end := len(payload) - versionBytes - checksumBytes
	if end < 0 {
		return nil, ErrFooter
	}
	version, crc := int(binary.LittleEndian.Uint16(payload[end:])), binary.LittleEndian.Uint64(payload[end+versionBytes:])
	if version > newestVersion && version != valkeyVersion || crc != 0 && crc != Checksum(0, payload[:end+versionBytes]) {
		return nil, ErrFooter
	}
	return &decoder{input: input{buffer: payload[:end], size: int64(end)}, version: version}, nil
}

// Restore reads a payload of DUMP into an empty draft. On an error, which is
// ErrFooter or an *Error, the draft is left empty.
func Restore(payload []byte, draft *keyspace.Entry) error {
	d, err := openPayload(payload)
	if err != nil {
		return err
	}
	switch valueType := d.byte(); {
	case d.knowsType(valueType):
		d.value(valueType, draft)
	case valueType == opKeyMetadata && d.version != valkeyVersion:
		d.foreign = d.skipForeignRecord(valueType)
	default:
		d.failAt(0, unknownType(valueType))
	}
	if d.foreign != "" {
		d.stop(&Error{Cause: d.foreign + " is not supported", Unsupported: true})
	} else if draft.Empty() {
		d.fail("the collection is empty")
	}
	if d.err != nil {
		draft.Delete()
	}
	return d.err
}
