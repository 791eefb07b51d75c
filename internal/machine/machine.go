// Package machine tells how much memory the process has and may have. A figure that the system does not give is 0.
package machine

import (
	"fmt"
	"os"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// TotalBytes returns the machine's memory.
func TotalBytes() int64 {
	total, _ := memlimit.FromSystem()
	return int64(total)
}

// AvailableBytes returns the cgroup's limit or the machine's memory, whichever is less.
func AvailableBytes() int64 {
	total := TotalBytes()
	if group, err := memlimit.FromCgroup(); err == nil && (total == 0 || group < uint64(total)) {
		return int64(group)
	}
	return total
}

// ResidentBytes returns what the process holds now.
func ResidentBytes() int64 {
	var total, resident int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &total, &resident)
	return resident * int64(os.Getpagesize())
}
