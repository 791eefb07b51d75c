package memory

import "golang.org/x/sys/unix"

// preferHugePages is only advice, which a kernel without them refuses.
func preferHugePages(mapping []byte) { _ = unix.Madvise(mapping, unix.MADV_HUGEPAGE) }
