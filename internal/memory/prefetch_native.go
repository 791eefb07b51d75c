//go:build amd64 || arm64

package memory

import "unsafe"

//go:noescape
func prefetch(start unsafe.Pointer, size int)
