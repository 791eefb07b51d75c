package server

import (
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

const incrementSuffix = ".incr.aof"

func (s *simServer) position() (position int64) {
	s.engine.Do(func() { position = s.engine.Position() })
	return position
}

func TestNothingLeavesBeforeItIsSynced(t *testing.T) {
	onBothTransports(t, func(t *testing.T, s *simServer) {
		other, subscriber := s.dial(), s.dial()
		other.do("MSET other 1 another 1")
		subscriber.do("SUBSCRIBE news")
		worker := s.dial().send("BRPOP jobs 0")
		s.await("blocked_clients:1")
		reached, release := s.hold("sync", incrementSuffix)
		writer := s.dial().send("MULTI\nSET k v\nLPUSH jobs j\nPUBLISH news n\nEXEC")
		<-reached
		held := map[string]*simClient{"v": s.dial().send("GET k"), "3": s.dial().send("DBSIZE"), "jobs j": worker, "message news n": subscriber}
		assert.Equal(t, "PONG", other.do("PING"))
		// One key may share a hash slot with a changed one, and so wait too.
		a, b := s.dial().send("GET other"), s.dial().send("GET another")
		waitFor(t, "a read of another key", func() bool { return !a.silent() || !b.silent() })
		assert.True(t, writer.silent())
		for want, c := range held {
			assert.True(t, c.silent(), want)
		}
		release()
		for want, c := range held {
			assert.Equal(t, want, c.read())
		}
		assert.Equal(t, "OK", writer.read())
	})
}

func TestWritersWaitForASlowDisk(t *testing.T) {
	onBothTransports(t, func(t *testing.T, s *simServer) {
		other := s.dial()
		other.do("CONFIG SET auto-aof-rewrite-percentage 0")
		reached, release := s.hold("sync", incrementSuffix)
		first := s.dial().send("SET first 1")
		<-reached
		const size = 33 << 20
		before := s.position()
		big := s.dial().send(fmt.Sprintf("*3\r\n$3\r\nSET\r\n$3\r\nbig\r\n$%d\r\n%s", size, strings.Repeat("x", size)))
		waitFor(t, "the large write", func() bool { return s.position() > before })
		before = s.position()
		late := s.dial().send("INCR late")
		assert.True(t, late.silent())
		assert.Equal(t, "PONG", other.do("PING"))
		assert.Equal(t, before, s.position())
		release()
		assert.Equal(t, "OK OK 1", first.read()+" "+big.read()+" "+late.read())
	})
}

func TestFullDisk(t *testing.T) {
	onBothTransports(t, func(t *testing.T, s *simServer) {
		c := s.dial()
		s.failSteps("write", incrementSuffix, syscall.ENOSPC)
		writer := s.dial().send("SET k v")
		s.await("aof_last_write_status:err")
		assert.Equal(t, "MISCONF Errors writing to the AOF file: No space left on device", c.do("SET x y"))
		assert.Equal(t, "v", c.do("GET k"))
		assert.Contains(t, c.do("SHUTDOWN"), "Errors trying to SHUTDOWN")
		assert.True(t, writer.silent())
		s.disk.setHook(nil)
		assert.Equal(t, "OK", writer.read())
		assert.Equal(t, "OK", c.do("SET x z"))
		assert.Equal(t, "v z", s.afterPowerCut("MGET k x"))
	})
}

func TestForcedStopOnAFullDiskAcknowledgesNothing(t *testing.T) {
	s := startSim(t, newSimDisk())
	s.failSteps("write", incrementSuffix, syscall.ENOSPC)
	writer := s.dial().send("SET k v")
	s.await("aof_last_write_status:err")
	assert.ErrorIs(t, s.Close(), syscall.ENOSPC)
	assert.Equal(t, hungUp, writer.read())
}

func TestFailedSyncStopsTheServer(t *testing.T) {
	for _, test := range []struct{ policy, first, held string }{
		{"always", "PING", "SET k v"},
		{"no", "SET k v", "WAITAOF 1 0 0"},
		{"everysec", "SET k v", ""},
	} {
		t.Run(test.policy, func(t *testing.T) {
			s := startSim(t, newSimDisk(), "appendfsync", test.policy)
			if test.policy == "everysec" {
				s.failSteps("sync", incrementSuffix, syscall.EIO)
			}
			c := s.dial()
			c.do(test.first)
			s.failSteps("sync", incrementSuffix, syscall.EIO)
			assert.Equal(t, hungUp, c.send(test.held).read())
			<-s.Done()
			assert.ErrorIs(t, s.Close(), syscall.EIO)
		})
	}
}

// A second sync could succeed without the data, and a seal would then vouch for it.
func TestFailedSyncIsNotRetried(t *testing.T) {
	s := startSim(t, newSimDisk())
	reached, release := s.hold("sync", incrementSuffix)
	s.dial().send("SET a 1")
	<-reached
	before := s.position()
	s.dial().send("SET b 2\nBGREWRITEAOF\nSET c 3")
	waitFor(t, "the writes", func() bool { return s.position() >= before+2 })
	var syncs, stepsAfter atomic.Int64
	s.disk.setHook(func(op, path string) error {
		if path == simLog && syncs.Load() > 0 {
			stepsAfter.Add(1)
		} else if path == simLog && op == "sync" {
			syncs.Add(1)
			return syscall.EIO
		}
		return nil
	})
	release()
	<-s.Done()
	assert.Zero(t, stepsAfter.Load())
}

func TestEverySecondSyncsUnderSteadyWrites(t *testing.T) {
	t.Parallel()
	s := startSim(t, newSimDisk(), "appendfsync", "everysec")
	c := s.dial()
	var syncs atomic.Int64
	// Each write finds another queued behind it, so the writer is never idle.
	s.disk.setHook(func(op, path string) error {
		if op == "sync" {
			syncs.Add(1)
		} else if before := s.position(); syncs.Load() < 2 {
			c.send("INCR n")
			for start := time.Now(); s.position() == before && time.Since(start) < simPatience; {
				time.Sleep(time.Millisecond)
			}
		}
		return nil
	})
	defer syncs.Add(2)
	c.send("INCR n")
	waitFor(t, "a second sync", func() bool { return syncs.Load() >= 2 })
}

func TestFailedSave(t *testing.T) {
	for _, op := range []string{"create", "write", "sync", "rename"} {
		t.Run(op, func(t *testing.T) {
			s := startSim(t, newSimDisk(), "appendonly", "no")
			c := s.dial()
			require.Equal(t, "OK", c.do("SET k 1\nSAVE"))
			good := s.disk.contents(simDump)
			s.failSteps(op, "dump.rdb", syscall.ENOSPC)
			assert.Equal(t, "ERR No space left on device", c.do("SET k 2\nSAVE"))
			assert.True(t, c.shows("rdb_last_bgsave_status:err"))
			assert.Contains(t, c.do("SET k 3"), "MISCONF")
			assert.Contains(t, c.do("SHUTDOWN"), "Errors trying to SHUTDOWN")
			assert.Equal(t, good, s.disk.contents(simDump))

			s.disk.setHook(nil)
			s.await("rdb_last_bgsave_status:ok")
			assert.Equal(t, "OK", c.do("SET k 4"))

			s.failSteps(op, "dump.rdb", syscall.ENOSPC)
			assert.Equal(t, hungUp, c.do("SHUTDOWN FORCE"))
			assert.ErrorIs(t, s.Close(), syscall.ENOSPC)
			assert.Equal(t, "2", s.afterPowerCut("GET k"))
		})
	}
}

func TestSwitchingAppendOnly(t *testing.T) {
	const settled = "aof_rewrite_scheduled:0"
	s := startSim(t, newSimDisk(), "appendonly", "no", "save", "")
	c := s.dial()
	c.do("MULTI\nCONFIG SET appendonly yes\nCONFIG SET appendonly no\nEXEC")
	assert.True(t, c.shows(settled), "no AOF is wanted after all")

	reached, release := s.hold("sync", ".base.rdb")
	c.do("INCR n\nCONFIG SET appendonly yes")
	s.await("aof_rewrite_in_progress:1")
	<-reached
	assert.Equal(t, "3", c.do("INCR n\nCONFIG SET appendonly no\nINCR n"))
	waiter := s.dial()
	waiter.do("CONFIG SET appendonly yes\nINCR n")
	assert.True(t, waiter.send("WAITAOF 1 0 0").silent())
	release()
	s.await(settled, "aof_rewrite_in_progress:0")
	assert.Equal(t, "1 0", waiter.read())
	assert.Equal(t, "4", s.afterPowerCut("GET n"))

	reached, release = s.hold("sync", ".base.rdb")
	c.do("BGREWRITEAOF")
	<-reached
	assert.Equal(t, "5", c.do("INCR n"))
	assert.Equal(t, "5", s.afterPowerCut("GET n"))
	assert.Equal(t, "7", c.do("CONFIG SET appendonly no\nINCR n\nCONFIG SET appendonly yes\nINCR n"))
	release()
	require.NoError(t, s.Close())
	assert.Equal(t, "7", s.afterPowerCut("GET n"))
}

func TestSwitchingAppendFsync(t *testing.T) {
	s := startSim(t, newSimDisk(), "appendfsync", "no")
	c := s.dial()
	reached, release := s.hold("sync", incrementSuffix)
	assert.Equal(t, "1", c.do("INCR n"))
	s.dial().do("CONFIG SET appendfsync always")
	<-reached
	assert.True(t, c.send("INCR n").silent())
	release()
	assert.Equal(t, "2", c.read())
	assert.Equal(t, "2", s.afterPowerCut("GET n"))
	s.hold("sync", incrementSuffix)
	assert.Equal(t, "3", c.do("CONFIG SET appendfsync everysec\nINCR n"))
}

func TestSchedule(t *testing.T) {
	s := startSim(t, newSimDisk(), "save", "60 2", "auto-aof-rewrite-min-size", "2000")
	c := s.dial()
	c.do("INCR n\nINCR n")
	s.tick(c, 59*time.Second)
	assert.True(t, c.shows("rdb_saves:0", "rdb_bgsave_in_progress:0"), "too soon")
	s.tick(c, 2*time.Second)
	waitFor(t, "the save", func() bool { return c.shows("rdb_saves:1", "rdb_changes_since_last_save:0") })
	c.do("INCR n")
	s.tick(c, time.Hour)
	assert.True(t, c.shows("rdb_saves:1", "rdb_bgsave_in_progress:0"), "too few changes")

	assert.True(t, c.shows("aof_rewrites:1", "aof_rewrite_in_progress:0"), "too small")
	c.do("SET k " + strings.Repeat("x", 2000))
	s.await("aof_rewrites:2")
	assert.Nil(t, s.disk.contents(simLog))
	assert.Equal(t, "3", s.afterPowerCut("GET n"))
}

// The load stands still while Progress runs.
func TestAnswersWhileLoading(t *testing.T) {
	s := &simServer{t: t, disk: newSimDisk()}
	s.disk.put(simDump, []byte(foreignDump))
	options := s.options()
	var err error
	options.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	c := dialSim(t, options.Listener.Addr())
	options.Progress = func(_, total int64) {
		assert.Contains(t, c.do("LLEN ledger"), "LOADING")
		assert.True(t, c.shows("loading:1", fmt.Sprint("loading_total_bytes:", total), "loading_loaded_perc:100.00"))
		s.elapsed.Add(1)
	}
	s.Server, err = New(options)
	require.NoError(t, err)
	assert.NotZero(t, s.elapsed.Load())
	assert.Equal(t, "1", c.do("LLEN ledger"))
	assert.True(t, c.shows("loading:0"))
	assert.NoError(t, s.Close())
}

func TestCloseDuringARewriteLeavesNoGoroutine(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	s := startSim(t, newSimDisk(), "appendfsync", "everysec")
	reached, release := s.hold("create", ".base.rdb")
	s.dial().do("SET a 1\nBGREWRITEAOF\nSET b 2")
	<-reached
	go release()
	require.NoError(t, s.Close())
}
