package memory

import "golang.org/x/sys/unix"

// adviseHugePages ignores the error of a kernel that has none.
func adviseHugePages(mapping []byte, wanted bool) {
	advice := unix.MADV_NOHUGEPAGE
	if wanted {
		advice = unix.MADV_HUGEPAGE
	}
	_ = unix.Madvise(mapping, advice)
}

// collapse makes small pages one huge page now. It too is only advice.
func collapse(pages []byte) { _ = unix.Madvise(pages, unix.MADV_COLLAPSE) }
