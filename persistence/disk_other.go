//go:build !linux

package persistence

import "os"

type osFile struct{ *os.File }
