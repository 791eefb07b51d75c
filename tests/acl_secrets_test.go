package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestPasswordsReachNeitherSlowlogNorMonitor(t *testing.T) {
	s := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"slowlog-log-slower-than": "0"}})
	c, monitor := s.Dial(t), s.Dial(t)
	monitor.Must("MONITOR")
	for _, line := range []string{
		"ACL SETUSER u on >hunter2 +@all", "AUTH u hunter2", "AUTH hunter2", "AUTH u hunter2 extra", "HELLO 2 AUTH u hunter2",
		"HELLO 4 AUTH u hunter2", "ACL DRYRUN u AUTH hunter2", "COMMAND GETKEYS MIGRATE h 1 k 0 1 AUTH hunter2",
		"MULTI", "AUTH u hunter2", "EXEC", "CONFIG SET requirepass hunter2", "ECHO end",
	} {
		c.Do(strings.Fields(line)...)
	}
	seen := ""
	for !strings.Contains(seen, `"end"`) {
		seen += monitor.Read().Text + "\n"
	}
	for _, text := range []string{seen, c.Must("SLOWLOG", "GET", "-1").String()} {
		assert.Contains(t, text, "(redacted)")
		assert.NotContains(t, text, "hunter2")
	}
}
