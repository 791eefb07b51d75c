package rdb

const (
	// The longest back reference takes 3 bytes and stands for 264.
	maxLZFRatio = 88
	causeBadLZF = "a compressed string is damaged"
)

// lzfStep reads the first instruction of src, which gives size bytes from a
// distance back, or if that is 0, from the start of rest. size is 0 if src is cut short.
func lzfStep(src []byte) (size, distance int, rest []byte) {
	control := int(src[0])
	switch size = control >> 5; {
	case size == 0 && len(src) > control+1:
		return control + 1, 0, src[1:]
	case size == 7 && len(src) > 2:
		return 9 + int(src[1]), (control&31)<<8 + int(src[2]) + 1, src[3:]
	case size != 0 && size != 7 && len(src) > 1:
		return size + 2, (control&31)<<8 + int(src[1]) + 1, src[2:]
	}
	return 0, 0, nil
}

// lzfSize returns how many bytes src stands for, or -1 if it is damaged.
func lzfSize(src []byte) (total int) {
	for len(src) > 0 {
		size, distance, rest := lzfStep(src)
		if size == 0 || distance > total {
			return -1
		}
		if src, total = rest, total+size; distance == 0 {
			src = rest[size:]
		}
	}
	return total
}

// decompress reports whether src is sound and fills dst exactly.
func decompress(dst, src []byte) bool {
	at := 0
	for len(src) > 0 {
		size, distance, rest := lzfStep(src)
		end := at + size
		if size == 0 || distance > at || end > len(dst) {
			return false
		}
		if distance == 0 {
			src, at = rest[copy(dst[at:end], rest):], end
			continue
		}
		// A reference may overlap what it produces, so each copy doubles the pattern.
		for from := at - distance; at < end; {
			at += copy(dst[at:end], dst[from:at])
		}
		src = rest
	}
	return at == len(dst)
}
