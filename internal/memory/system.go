//go:build !race

package memory

import "golang.org/x/sys/unix"

func mapMemory(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
}

func unmapMemory(mapping []byte) {
	if err := unix.Munmap(mapping); err != nil {
		panic(err)
	}
}

// discard is only advice: if it fails, the pages stay resident and usable.
func discard(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

func poison([]byte) {}
