package memory

import "unsafe"

// PrefetchAtBytes is how much PrefetchAt loads.
const PrefetchAtBytes = 56

// PrefetchAt starts loading what lies at an address, which may be nil, and does not wait for it.
func PrefetchAt[T comparable](start *T) { prefetch(unsafe.Pointer(start), PrefetchAtBytes) }

// Prefetch is PrefetchAt for all of some items.
func Prefetch[T comparable](items []T) {
	prefetch(unsafe.Pointer(unsafe.SliceData(items)), len(items)*sizeOf[T]())
}
