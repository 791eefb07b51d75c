// Package geohash turns places into the scores of a sorted set, measures between
// them, and plans the search of an area, all with Redis's results.
//
// A score interleaves 26 bits of longitude with 26 of latitude, so the places in
// one cell of a grid, however fine, are one range of scores.
//
// Invariant: a product that feeds a sum is wrapped in a conversion. That forbids
// fusing the two, so every processor gives the same digits.
package geohash

import "math"

const (
	// finest is the number of bits for each coordinate.
	finest = 26

	longitudes axis = 180
	// latitudes end where the Web Mercator map does.
	latitudes     axis = 85.05112878
	trueLatitudes axis = 90

	latitudeBits  = 0x5555555555555555
	longitudeBits = latitudeBits << 1
)

// An axis runs from minus to plus that many degrees. At some level it has 2^level slices.
type axis float64

// slice returns the one that holds a coordinate. The axis's very end lies one past the last.
func (a axis) slice(degrees float64, level int) uint32 {
	return uint32((degrees + float64(a)) / float64(2*a) * float64(int64(1)<<level))
}

// edge returns where a slice starts.
func (a axis) edge(slice uint32, level int) float64 {
	share := float64(int64(slice)<<(finest-level)) / (1 << finest)
	return float64(share*float64(2*a)) - float64(a)
}

func (a axis) middle(slice uint32) float64 {
	degrees := float64((a.edge(slice, finest) + a.edge(slice+1, finest)) / 2)
	if degrees > float64(a) {
		return float64(a)
	}
	return degrees
}

// A Point is a place, in degrees.
type Point struct{ Longitude, Latitude float64 }

// Valid reports whether the point can have a score. Everything else requires that.
func (p Point) Valid() bool {
	return math.Abs(p.Longitude) <= float64(longitudes) && math.Abs(p.Latitude) <= float64(latitudes)
}

// Hash returns the point's score.
func (p Point) Hash() uint64 {
	return interleave(longitudes.slice(p.Longitude, finest), latitudes.slice(p.Latitude, finest))
}

// Decode returns the middle of a score's cell. Any score gives a valid point.
func Decode(score float64) Point { return decodeHash(hashOf(score)) }

func decodeHash(hash uint64) Point {
	return Point{longitudes.middle(evenBits(hash >> 1)), latitudes.middle(evenBits(hash))}
}

// hashOf converts as C does on x86-64, since ZADD can give a member any score.
func hashOf(score float64) uint64 {
	switch {
	case score >= 1<<64:
		return 0
	case score >= 0:
		return uint64(score)
	}
	return uint64(int64(max(score, math.MinInt64)))
}

// Text returns the point as a standard geohash, whose latitudes reach the poles.
func (p Point) Text() (text [11]byte) {
	const digits = "0123456789bcdefghjkmnpqrstuvwxyz"
	hash := interleave(longitudes.slice(p.Longitude, finest), trueLatitudes.slice(p.Latitude, finest))
	for i := range 10 {
		text[i] = digits[hash>>(2*finest-5*(i+1))&31]
	}
	text[10] = '0' // The two bits that are left do not make a digit.
	return text
}

func interleave(longitude, latitude uint32) uint64 { return spread(longitude)<<1 | spread(latitude) }

// spread moves each bit to twice its position.
func spread(n uint32) uint64 {
	x := uint64(n)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & 0x0f0f0f0f0f0f0f0f
	x = (x | x<<2) & 0x3333333333333333
	return (x | x<<1) & latitudeBits
}

// evenBits undoes spread.
func evenBits(x uint64) uint32 {
	x &= latitudeBits
	x = (x | x>>1) & 0x3333333333333333
	x = (x | x>>2) & 0x0f0f0f0f0f0f0f0f
	x = (x | x>>4) & 0x00ff00ff00ff00ff
	x = (x | x>>8) & 0x0000ffff0000ffff
	return uint32(x | x>>16)
}
