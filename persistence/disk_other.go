//go:build !linux

package persistence

import "os"

type osFile struct{ *os.File }

// StartSync does nothing, since only Linux has a call for it.
func (osFile) StartSync() {}

// Reserve does nothing either.
func (osFile) Reserve(_, _ int64) {}

func uncache(string) {}
