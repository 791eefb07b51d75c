package memory

import "math/bits"

// Each doubling of size has 32 classes, so rounding wastes 1.5% on average.
// Up to linearBytes the classes are one alignment step apart.
const (
	stepBits      = 5
	linearBytes   = 1 << (stepBits + 1 + alignShift)
	maxClassShift = chunkShift - 1
	maxClassBytes = 1 << maxClassShift
	classCount    = (maxClassShift - stepBits - alignShift + 1) << stepBits
)

// stepShift returns the log of the distance between the classes around size.
func stepShift(size int) int {
	return bits.Len(uint(size-1)|(linearBytes-1)) - stepBits - 1
}

func classOf(size int) int {
	size = max(size, 1)
	shift := stepShift(size)
	return (shift-alignShift)<<stepBits + (size-1)>>shift
}

func classBytes(class int) int {
	doublings := max(class>>stepBits-1, 0)
	return (class - doublings<<stepBits + 1) << (doublings + alignShift)
}

// Round returns the size of the block that Alloc gives for size bytes, size > 0.
func Round(size int) int {
	step := 1 << stepShift(size)
	return (size + step - 1) &^ (step - 1)
}

// spanPages returns the fewest pages that blocks of a size fill to within 1%.
func spanPages(blockBytes int) int {
	pages := (blockBytes + pageBytes - 1) / pageBytes
	for pages*pageBytes%blockBytes > pages*pageBytes/100 {
		pages++
	}
	return pages
}
