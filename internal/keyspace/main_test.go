package keyspace

import (
	"flag"
	"os"
	"testing"
)

// TestMain gives rapid a fixed seed, which its own flags still override.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.checks", "40") != nil {
		os.Exit(2)
	}
	os.Exit(m.Run())
}
