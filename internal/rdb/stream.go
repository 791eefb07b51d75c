package rdb

import "github.com/redpoll/redpoll/internal/keyspace"

type streamEncoder struct{}

// versionForStreams returns the oldest version that can hold some streams.
func versionForStreams(keyspace.StreamFeatures) int { return writtenVersion }

// versionForStream is that for the payload of one.
func versionForStream(*keyspace.Entry) int { return writtenVersion }

func (e *Encoder) streamType() byte { return typeStream2 }

func (e *Encoder) streamPiece(*keyspace.Piece) {}

// readStream reads into d.draft.
func (d *decoder) readStream(valueType byte) {
	d.skipStream(valueType)
	d.foreign = "a stream"
}

// readStreamAux reports whether a field belongs to the stream that was last loaded, under l.key in l.db.
func (l *loader) readStreamAux(Aux) bool { return false }

const streamIDBytes = 16

func (d *decoder) skipStream(valueType byte) {
	for range d.each {
		if len(d.text()) != streamIDBytes {
			d.fail("a stream's node has no id")
		}
		d.unpack(listpack, func([]byte) {})
	}
	d.skipNumbers(3) // the length and the last id
	if valueType >= typeStream2 {
		d.skipNumbers(5) // the first id, the highest deleted id, and how many were ever added
	}
	for range d.each {
		d.skipConsumerGroup(valueType)
	}
	if valueType >= typeStream4 {
		d.skipProducers()
	}
}

func (d *decoder) skipConsumerGroup(valueType byte) {
	d.skipText()
	d.skipNumbers(2) // the last id delivered
	if valueType >= typeStream2 {
		d.number() // how many were read
	}
	for range d.each { // pending entries
		d.take(streamIDBytes + 8)
		d.number()
	}
	for range d.each { // consumers
		d.skipText()
		if d.take(8); valueType >= typeStream3 {
			d.take(8)
		}
		d.skipStreamIDs()
	}
	if valueType >= typeStream5 {
		d.skipStreamIDs()
	}
}

func (d *decoder) skipStreamIDs() {
	for range d.each {
		d.take(streamIDBytes)
	}
}

// skipProducers passes over the tokens by which a stream knows repeated additions.
func (d *decoder) skipProducers() {
	d.skipNumbers(2)
	for range d.each {
		d.skipText()
		for range d.each {
			d.skipText()
			d.skipNumbers(2)
		}
	}
	d.skipNumbers(2)
}
