//go:build !linux

package persistence

import "os"

type osFile struct{ *os.File }

// StartSync does nothing, since only Linux has a call for it.
func (osFile) StartSync() {}

func uncache(string) {}
