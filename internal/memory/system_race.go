//go:build race

package memory

// The race detector only watches the Go heap, so race builds keep chunks there.

func mapMemory(size int) ([]byte, error) { return make([]byte, size), nil }
func unmapMemory([]byte)                 {}
func discard(pages []byte)               { poison(pages) }

// poison makes a use after free show up as a wrong reply.
func poison(block []byte) {
	block[0] = 0xDB
	for done := 1; done < len(block); done *= 2 {
		copy(block[done:], block[:done])
	}
}
