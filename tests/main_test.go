package tests

import (
	"testing"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
