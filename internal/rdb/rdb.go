// Package rdb reads and writes Redis's snapshot format, for files and for the
// payloads of DUMP and RESTORE alike.
//
// It writes version 9 with the plain types, which every Redis since 5.0 and every
// Valkey loads. It reads all versions of both.
//
// Invariant: input is never trusted. Damage is an error that names its offset,
// and no memory is allocated for a length that the input cannot back.
package rdb

import "hash/crc64"

const writtenVersion = 9

const (
	opAux      = 250
	opResizeDB = 251
	opExpireMs = 252
	opSelectDB = 254
	opEnd      = 255

	typeString    = 0
	typeList      = 1
	typeSet       = 2
	typeHash      = 4
	typeSortedSet = 5
)

// Checksum extends a checksum, which starts at 0, over more bytes.
func Checksum(crc uint64, p []byte) uint64 {
	// hash/crc64 inverts on the way in and out, and Redis does not.
	return ^crc64.Update(^crc, jones, p)
}

var jones = crc64.MakeTable(0x95AC9329AC4BC9B5)
