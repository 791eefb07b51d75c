// Package rdb reads and writes Redis's snapshot format, for files and for the
// payloads of DUMP and RESTORE alike.
//
// It writes version 9 with the plain types, which every Redis since 5.0 and every
// Valkey loads, unless the data needs a later one. It reads all versions of both.
//
// Invariant: input is never trusted. Damage is an error that names its offset,
// and no memory is allocated for a length that the input cannot back.
package rdb

import "fmt"

const (
	writtenVersion   = 9
	functionsVersion = 10
	newestVersion    = 14
	// Valkey's own version gives other meanings to the types and opcodes that are newer than the fork.
	valkeyVersion = 80
)

const (
	opKeyMetadata   = 243 // to Valkey, a slot import
	opSlotSizes     = 244
	opFunction      = 245
	opEarlyFunction = 246
	opModuleAux     = 247
	opIdle          = 248
	opFrequency     = 249
	opAux           = 250
	opResizeDB      = 251
	opExpireMs      = 252
	opExpireSeconds = 253
	opSelectDB      = 254
	opEnd           = 255
)

const (
	typeString                 = 0
	typeList                   = 1
	typeSet                    = 2
	typeSortedSetText          = 3
	typeHash                   = 4
	typeSortedSet              = 5
	typeUntaggedModule         = 6
	typeModule                 = 7
	typeHashZipmap             = 9
	typeListZiplist            = 10
	typeIntset                 = 11
	typeSortedSetZiplist       = 12
	typeHashZiplist            = 13
	typeListOfZiplists         = 14
	typeStream1                = 15
	typeHashListpack           = 16
	typeSortedSetListpack      = 17
	typeListOfListpacks        = 18
	typeStream2                = 19
	typeSetListpack            = 20
	typeStream3                = 21
	typeEarlyTimedHash         = 22 // to Valkey, its own hash with field deadlines
	typeEarlyTimedHashListpack = 23
	typeTimedHash              = 24
	typeTimedHashListpack      = 25
	typeStream4                = 26
	typeStream5                = 27
	typeArray                  = 28
)

// An Error says why and where reading stopped.
type Error struct {
	Offset int64
	Cause  string
	// Unsupported is set for sound data that Redpoll cannot hold.
	Unsupported bool
}

func (e *Error) Error() string { return fmt.Sprintf("at offset %d: %s", e.Offset, e.Cause) }
