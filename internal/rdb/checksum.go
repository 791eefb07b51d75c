package rdb

import (
	"encoding/binary"
	"hash/crc64"
)

// crcTables[n] gives the checksum of a byte followed by n zeros. hash/crc64 builds
// such tables anew on each call, and only for eight bytes at a time.
var crcTables = func() (t [16][256]uint64) {
	const jones = 0x95AC9329AC4BC9B5
	t[0] = *crc64.MakeTable(jones)
	for n := 1; n < len(t); n++ {
		for b, crc := range &t[n-1] {
			t[n][b] = t[0][byte(crc)] ^ crc>>8
		}
	}
	return t
}()

// Checksum extends a checksum, which starts at 0, over more bytes.
func Checksum(crc uint64, p []byte) uint64 {
	t := &crcTables
	for ; len(p) >= 16; p = p[16:] {
		// The later half does not wait for the checksum so far.
		later := t[7][p[8]] ^ t[6][p[9]] ^ t[5][p[10]] ^ t[4][p[11]] ^ t[3][p[12]] ^ t[2][p[13]] ^ t[1][p[14]] ^ t[0][p[15]]
		crc ^= binary.LittleEndian.Uint64(p)
		low, high := uint32(crc), uint32(crc>>32)
		crc = (later ^ t[15][byte(low)] ^ t[11][byte(high)]) ^ (t[14][byte(low>>8)] ^ t[10][byte(high>>8)]) ^
			((t[12][low>>24] ^ t[8][high>>24]) ^ (t[13][byte(low>>16)] ^ t[9][byte(high>>16)]))
	}
	for _, b := range p {
		crc = t[0][byte(crc)^b] ^ crc>>8
	}
	return crc
}
