package tests

import (
	"testing"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestMigrateToAClosedPortFailsAsInRedis(t *testing.T) {
	sameOnRedis(t, nil, func(s harness.Server) []string {
		c := s.Dial(t)
		c.Must("SET", "k", "v")
		return []string{c.Do("MIGRATE", "127.0.0.1", harness.FreePort(t), "k", "0", "1000").String(), c.Must("GET", "k").String()}
	})
}
