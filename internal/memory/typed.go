package memory

import "unsafe"

func sizeOf[T comparable]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

// AllocSlice returns a block as at least n arbitrary elements. T must hold no
// pointers, and its size must be a multiple of 8, which keeps it aligned.
func AllocSlice[T comparable](h *Heap, n int) (Ref, []T) {
	size := Round(n * sizeOf[T]())
	ref := h.Alloc(size)
	return ref, view[T](h, ref, size/sizeOf[T]())
}

func view[T comparable](h *Heap, ref Ref, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&h.At(ref)[0])), n)
}

// RelocateSlice is Relocate for a block from AllocSlice.
func RelocateSlice[T comparable](h *Heap, ref Ref, items []T) (Ref, []T) {
	ref = h.Relocate(ref)
	return ref, view[T](h, ref, cap(items))[:len(items)]
}

// A Vector is a growable array in a block. T is as for AllocSlice.
type Vector[T comparable] struct {
	Items []T
	ref   Ref
}

// Append adds a zero element. It may move the others.
func (v *Vector[T]) Append(h *Heap) {
	n := len(v.Items)
	if n == cap(v.Items) {
		ref, items := AllocSlice[T](h, n+n/2+1)
		copy(items, v.Items)
		h.Free(v.ref)
		v.ref, v.Items = ref, items
	}
	v.Items = v.Items[:n+1]
	clear(v.Items[n:])
}

// Relocate offers the vector's block to Heap.Relocate.
func (v *Vector[T]) Relocate(h *Heap) {
	if v.ref != 0 {
		v.ref, v.Items = RelocateSlice(h, v.ref, v.Items)
	}
}

// Size returns the bytes that the vector occupies.
func (v *Vector[T]) Size() int { return cap(v.Items) * sizeOf[T]() }

// Free empties the vector.
func (v *Vector[T]) Free(h *Heap) {
	h.Free(v.ref)
	*v = Vector[T]{}
}
