package netloop

import (
	"math"
	"runtime"
	"syscall"

	"github.com/redpoll/redpoll/internal/config"
)

const (
	// reservedDescriptors are kept from clients, for listeners, the log, snapshots and the master.
	reservedDescriptors = 32
	// refusalDescriptors of those may go to connections that are being told that there is no room.
	refusalDescriptors = 8
)

// loopCount leaves half the cores to the kernel's side of the traffic, and to clients.
func loopCount(cfg *config.Config) int {
	if cfg.EventLoops > 0 {
		return cfg.EventLoops
	}
	return min(max(runtime.GOMAXPROCS(0)/2, 1), 8)
}

// MakeRoom raises the process's limit on descriptors if maxclients needs that and
// it is allowed. It returns how many clients fit under the limit.
func (t *Transport) MakeRoom(cfg *config.Config) int {
	reserve := reservedDescriptors + 2*loopCount(cfg)
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		limit.Cur = math.MaxInt32
	}
	if wanted := uint64(cfg.MaxClients + reserve); limit.Cur < wanted {
		if syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: wanted, Max: max(limit.Max, wanted)}) == nil {
			limit.Cur = wanted
		}
	}
	clients := int(min(limit.Cur, math.MaxInt32)) - reserve
	t.maxSockets.Store(int64(clients + refusalDescriptors))
	return clients
}

// crowded reports whether new connections should wait in the listeners' queues.
func (t *Transport) crowded() bool { return t.sockets.Load() >= t.maxSockets.Load() }
