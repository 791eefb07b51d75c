package server

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLoadFromIsOnDiskBeforeAnyWrite(t *testing.T) {
	s := startSim(t, newSimDisk())
	s.dial().do("SET k old\nSAVE")
	require.NoError(t, s.Close())

	s.failSteps("create", "load-from.used", syscall.ENOSPC)
	_, err := trySim(t, s.disk, "load-from", "rdb")
	require.ErrorIs(t, err, syscall.ENOSPC)

	s = startSim(t, s.disk.cutPower(0), "load-from", "rdb")
	s.dial().do("SET k new")
	_, err = trySim(t, s.disk.cutPower(0), "load-from", "rdb")
	require.ErrorContains(t, err, "start without that setting")
	require.Equal(t, "new", s.afterPowerCut("GET k"))
}
