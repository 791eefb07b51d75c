package rdb

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/redpoll/redpoll/internal/keyspace"
)

// Info describes a file.
type Info struct {
	Version int
	Aux     []Aux
	// Size counts the bytes up to and including the checksum. Commands may follow.
	Size int64
	// Keys were kept, and Expired were dropped.
	Keys, Expired int
	// Unsupported describes the first few things that Options.KeysOnly passed
	// over, and that would stop a full load. A last line counts the rest.
	Unsupported []string
}

// Field returns the value of an AUX field, or "".
func (i Info) Field(name string) string {
	for _, field := range i.Aux {
		if field.Name == name {
			return field.Value
		}
	}
	return ""
}

// Options say what Load keeps.
type Options struct {
	// SkipExpiredBefore drops the keys whose deadline is earlier. 0 keeps all.
	SkipExpiredBefore int64
	// KeysOnly verifies everything but keeps only names, each as an empty string.
	// What Redpoll cannot hold is then listed in Info.Unsupported and is no error.
	KeysOnly bool
	// MostElements, unless 0, bounds the memory that KeysOnly needs. Later elements
	// of a value are read, but not searched for repeats.
	MostElements int
}

type loader struct {
	decoder
	Options
	info        Info
	ks          *keyspace.Keyspace
	db          *keyspace.DB
	batch       stringBatch
	key         []byte
	reserved    int64 // keys, in all databases
	unsupported int

	// These come before the key that they belong to.
	deadline int64
	metadata string
}

// Load adds the keys in the first size bytes of r to a keyspace that is loading.
// Its error is an *Error unless r failed, and leaves some of the keys in place.
//
// It may read past Info.Size. Whenever it calls r, commands that touch no key may run.
func Load(r io.Reader, size int64, ks *keyspace.Keyspace, o Options) (Info, error) {
	l := &loader{Options: o, ks: ks, db: ks.DB(0)}
	l.input, l.store, l.draft = newInput(r, size, readBytes), ks.Store, l.db.NewDraft()
	l.mostElements = o.MostElements
	for l.readVersion(); l.err == nil; {
		if opcode := l.byte(); opcode == opEnd {
			break
		} else if l.knowsType(opcode) {
			l.readKey(opcode)
		} else {
			l.readRecord(opcode)
		}
	}
	l.storeBatch()
	l.verifyChecksum()
	if more := l.unsupported - len(l.info.Unsupported); more > 0 {
		l.info.Unsupported = append(l.info.Unsupported, fmt.Sprintf("and %d more", more))
	}
	l.info.Size = l.offset()
	return l.info, l.err
}

// ReadHeader returns only the version, and the AUX fields that start a file.
func ReadHeader(r io.Reader, size int64) (Info, error) {
	const headerBytes = 4 << 10
	l := &loader{decoder: decoder{input: newInput(r, size, headerBytes)}}
	for l.readVersion(); l.byte() == opAux; {
		l.readAux()
	}
	return l.info, l.err
}

func (l *loader) readVersion() {
	header := string(l.take(9))
	if l.err != nil {
		return
	}
	family, digits := header[:5], header[5:]
	if header[:6] == "VALKEY" {
		family, digits = header[:6], header[6:]
	}
	version, err := strconv.ParseUint(digits, 10, 16)
	switch {
	case err != nil || version == 0 || family != "REDIS" && family != "VALKEY":
		l.failAt(0, "this is not an RDB file")
	case family == "REDIS" && version > newestVersion || family == "VALKEY" && version != valkeyVersion:
		l.stop(&Error{Cause: "the format " + header + " is not supported", Unsupported: true})
	}
	l.version, l.info.Version = int(version), int(version)
}

func (l *loader) verifyChecksum() {
	const firstVersionWithChecksum = 5
	if l.version < firstVersionWithChecksum {
		return
	}
	start, computed := l.offset(), l.checksum()
	if stated := uint64(l.integer(8)); stated != 0 && stated != computed {
		l.failAt(start, fmt.Sprintf("the checksum is %016x, but the data before it gives %016x", stated, computed))
	}
}

func unknownType(valueType byte) string { return fmt.Sprintf("unknown type or opcode %d", valueType) }

// readRecord reads what is not a key.
func (l *loader) readRecord(opcode byte) {
	switch start := l.offset() - 1; opcode {
	case opExpireMs:
		l.setDeadline(l.integer(8))
	case opExpireSeconds:
		l.setDeadline(l.integer(4) * 1000)
	case opSelectDB:
		if index := l.number(); index < uint64(l.ks.Databases()) {
			l.db = l.ks.DB(int(index))
		} else {
			l.failAt(start, fmt.Sprintf("database %d is beyond the %d that the setting \"databases\" allows", index, l.ks.Databases()))
		}
	case opResizeDB:
		l.reserve(l.number())
		l.number()
	case opAux:
		l.readAux()
	case opFrequency:
		l.byte()
	case opIdle:
		l.number()
	case opSlotSizes:
		l.skipNumbers(3)
	case opKeyMetadata:
		l.metadata = l.skipForeignRecord(opcode)
	case opFunction:
		l.readLibrary(start)
	case opEarlyFunction, opModuleAux:
		if lost := l.skipForeignRecord(opcode); lost != "" {
			l.cannotHold(start, "the file holds "+lost)
		}
	default:
		l.failAt(start, unknownType(opcode))
	}
}

func (l *loader) setDeadline(ms int64) {
	// To Redis only -1 is no deadline, and 0 is one long past.
	if l.deadline = max(ms, 1); ms == -1 {
		l.deadline = keyspace.NoDeadline
	}
}

// reserve believes a size only so far that the indexes take about as much memory as the file has bytes.
func (l *loader) reserve(stated uint64) {
	const slotBytes = 10
	keys := min(stated, uint64(max(0, l.remaining()/slotBytes-l.reserved)))
	if keys > 0 {
		l.db.Reserve(int(keys))
		l.reserved += int64(keys)
	}
}

func (l *loader) readAux() {
	// Old files have a field for each script, and Valkey's for each slot. A stream's is none of the file's.
	const maxFields = 1 << 16
	field := Aux{Name: string(l.text())}
	if field.Value = string(l.text()); l.err == nil && field.Name != streamAuxName && len(l.info.Aux) < maxFields {
		l.info.Aux = append(l.info.Aux, field)
	}
}

func (l *loader) cannotHold(start int64, what string) {
	const maxListed = 10
	if !l.KeysOnly {
		l.stop(&Error{start, what + ", which is not supported", true})
	} else if l.unsupported++; l.unsupported <= maxListed {
		l.info.Unsupported = append(l.info.Unsupported, what)
	}
}

func (l *loader) readKey(valueType byte) {
	start, deadline := l.offset()-1, l.deadline
	l.deadline = keyspace.NoDeadline
	expired := deadline != keyspace.NoDeadline && deadline < l.SkipExpiredBefore
	if valueType == typeString && !expired && l.metadata == "" {
		l.readString(start, deadline)
		return
	}
	l.storeBatch()
	l.key = append(l.key[:0], l.text()...)
	if l.value(valueType, l.draft); l.metadata != "" {
		l.foreign, l.metadata = l.metadata, ""
	}
	switch {
	case l.err != nil:
		l.blame(l.key)
	case expired:
		l.info.Expired++
	case l.foreign != "":
		if l.cannotHold(start, fmt.Sprintf("the key %.200q holds %s", l.key, l.foreign)); l.err == nil {
			l.storeDraft(start, deadline)
		}
	case !l.draft.Empty():
		l.storeDraft(start, deadline)
	}
	l.draft.Delete()
	// A large draft is freed in steps, which nobody else takes during a check.
	for l.ks.Garbage() > 0 && l.ks.Tidy() {
	}
	l.ks.EndCommand()
}

// blame adds a key's name to the error that arose in its value.
func (l *loader) blame(key []byte) {
	if e, ok := errors.AsType[*Error](l.err); ok && len(key) > 0 {
		e.Cause += fmt.Sprintf(", in the key %.200q", key)
	}
}

func (l *loader) storeDraft(start, deadline int64) {
	switch e := l.newKey(l.db, l.key, nil, start); {
	case e == nil:
	case l.KeysOnly:
		e.SetString(nil, deadline)
	default:
		if deadline != keyspace.NoDeadline {
			l.draft.SetDeadline(deadline)
		}
		e.Take(l.draft)
	}
}

// newKey returns nil if the key is not new.
func (l *loader) newKey(db *keyspace.DB, key []byte, hint *keyspace.Hint, start int64) *keyspace.Entry {
	e := db.Find(key, hint, keyspace.ToPeek)
	if e.Exists() {
		l.failAt(start, fmt.Sprintf("the key %.200q appears twice in database %d", key, db.Index))
		return nil
	}
	l.info.Keys++
	return e
}
