package persistence

import "runtime"

// borrowProcessor precedes a system call that may wait long for the disk. Such a call keeps
// its processor until the runtime notices, up to 20 ms later. If that is the only one,
// no client is answered meanwhile, so there is a second until the result is called.
func borrowProcessor() (giveBack func()) {
	if runtime.GOMAXPROCS(0) > 1 {
		return func() {}
	}
	runtime.GOMAXPROCS(2)
	return func() { runtime.GOMAXPROCS(1) }
}
