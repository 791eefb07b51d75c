package server

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A ledger is a workload that appends to one list, so what survives must be a prefix
// of it. An entry that starts with t is counted in another database, in one transaction,
// by a key of each kind.
type ledger struct {
	mu sync.Mutex
	// entries are those that were acknowledged, by index.
	entries map[int]string
	promise
}

const (
	countEntry = `INCR count
XGROUP CREATE stream @ $ MKSTREAM
XADD stream * entry @
XREADGROUP GROUP @ reader STREAMS stream >
HSETEX hash EX 100000 FIELDS 1 @ v
EVAL "redis.call('GEOADD', 'places', 1, 2, ARGV[1]) redis.call('PFADD', 'sketch', ARGV[1])" 0 @`

	// countsOfEntries gives, by each kind of key, how many of its arguments were counted. These few
	// seeded entries share no register of the sketch, so even its count is exact.
	countsOfEntries = `EVAL "local timed, pending = 0, 0 ` +
		`for _, entry in ipairs(ARGV) do ` +
		`if redis.call('HTTL', 'hash', 'FIELDS', 1, entry)[1] > 0 then timed = timed + 1 end ` +
		`pending = pending + redis.call('XPENDING', 'stream', entry)[1] end ` +
		`return {redis.call('GET', 'count') or 0, redis.call('XLEN', 'stream'), pending, ` +
		`redis.call('HLEN', 'hash'), timed, redis.call('ZCARD', 'places'), redis.call('PFCOUNT', 'sketch', 'none')}" 0 `
)

// A promise is how many entries must survive a crash, and a power cut.
type promise struct{ acknowledged, durable int }

func (l *ledger) promised() promise {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.promise
}

func (l *ledger) write(c *simClient, random *rand.Rand, policy string) {
	entry := fmt.Sprintf("%x%s", random.Uint32(), strings.Repeat("x", random.IntN(60)))
	command := "RPUSH ledger " + entry
	if random.IntN(2) == 0 {
		entry = "t" + entry
		command = "MULTI\nRPUSH ledger " + entry + "\nSELECT 3\n" + strings.ReplaceAll(countEntry, "@", entry) + "\nSELECT 0\nEXEC"
	}
	first, _, _ := strings.Cut(c.do(command), " ")
	length, err := strconv.Atoi(first)
	if err != nil {
		return
	}
	l.mu.Lock()
	l.entries[length-1], l.acknowledged = entry, max(l.acknowledged, length)
	l.mu.Unlock()
	if policy == "always" || random.IntN(4) == 0 && c.do("WAITAOF 1 0 0") == "1 0" {
		l.mu.Lock()
		l.durable = max(l.durable, length)
		l.mu.Unlock()
	}
}

// run has several clients write while each of the commands does its work.
func (l *ledger) run(s *simServer, seed uint64, policy string, writes int, commands ...string) {
	admin := s.dial()
	defer admin.close()
	for round, command := range commands {
		var writers sync.WaitGroup
		for i := range 3 {
			c, random := s.dial(), rand.New(rand.NewPCG(seed, uint64(round*3+i)))
			writers.Go(func() {
				defer c.close()
				for range writes {
					l.write(c, random, policy)
				}
			})
		}
		admin.do(command)
		writers.Wait()
		waitFor(s.t, command, func() bool { return !strings.Contains(admin.do("INFO persistence"), "_in_progress:1") })
	}
}

// verify starts a server on a disk, which must hold so many entries.
func (l *ledger) verify(t *testing.T, disk *simDisk, least int, when string) {
	s, err := trySim(t, disk, "save", "")
	require.NoError(t, err, when)
	c := s.dial()
	entries := strings.Fields(c.do("LRANGE ledger 0 -1"))
	counted := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return entry[0] != 't' })
	counts := strings.Fields(c.do("SELECT 3\n" + countsOfEntries + strings.Join(counted, " ")))
	c.close()
	require.NoError(t, s.Close(), when)
	require.GreaterOrEqual(t, len(entries), least, when)
	for i, entry := range entries {
		if want, known := l.entries[i]; known {
			require.Equal(t, want, entry, when)
		}
	}
	require.Equal(t, slices.Repeat([]string{strconv.Itoa(len(counted))}, 7), counts, when)
}

// A moment is a disk as it was before a step, and what had been promised by then.
type moment struct {
	disk *simDisk
	promise
	when string
}

func recordMoments(disk *simDisk, promised func() promise) *[]moment {
	var moments []moment
	disk.observe = func(op, path string) {
		moments = append(moments, moment{disk.afterCrash(), promised(), fmt.Sprintf("before step %d, %s %s", len(moments), op, path)})
	}
	return &moments
}

// foreignDump is a snapshot of another server's, whose ledger has the one entry "old".
const foreignDump = "REDIS0009\xfe\x00\x01\x06ledger\x01\x03old\xff\x00\x00\x00\x00\x00\x00\x00\x00"

func TestPowerCutAtEveryStep(t *testing.T) {
	for seed, policy := range []string{"always", "always", "everysec", "no"} {
		t.Run(fmt.Sprint(policy, seed), func(t *testing.T) {
			disk, l := newSimDisk(), &ledger{entries: map[int]string{}}
			if seed%2 == 1 {
				disk.put(simDump, []byte(foreignDump))
				l.entries[0], l.promise = "old", promise{1, 1}
			}
			moments := recordMoments(disk, l.promised)
			for life := range 2 {
				s := startSim(t, disk, "appendfsync", policy)
				l.run(s, uint64(seed*2+life), policy, 3, "BGREWRITEAOF", "SAVE", "BGREWRITEAOF", "BGSAVE")
				require.NoError(t, s.Close())
			}
			require.Len(t, l.entries, 72+seed%2)
			l.verify(t, disk.cutPower(0), l.acknowledged, "after a clean stop")

			for step, m := range *moments {
				cutSeed := uint64(seed*1000 + step + 1)
				when := fmt.Sprintf("%s, seed %d", m.when, cutSeed)
				l.verify(t, m.disk.afterPowerCut(0), m.durable, "all unsynced lost "+when)
				crashed, cut := m.disk.afterCrash(), m.disk.afterPowerCut(cutSeed)
				durable := func() promise { return m.promise }
				afterCrash, afterCut := recordMoments(crashed, durable), recordMoments(cut, durable)
				l.verify(t, crashed, m.acknowledged, "crash "+when)
				l.verify(t, cut, m.durable, "power cut "+when)
				recovery := append(*afterCrash, *afterCut...)
				again := recovery[rand.New(rand.NewPCG(cutSeed, 1)).IntN(len(recovery))]
				l.verify(t, again.disk.afterPowerCut(cutSeed), m.durable, "second cut "+again.when+", first "+when)
			}
		})
	}
}

func TestFailEveryStep(t *testing.T) {
	for target, reached := int64(1), true; reached; target++ {
		disk, l := newSimDisk(), &ledger{entries: map[int]string{}}
		var steps atomic.Int64
		var failed atomic.Value
		disk.setHook(func(op, path string) error {
			if op == "read" || steps.Add(1) != target {
				return nil
			}
			failed.Store(op + " " + path)
			return syscall.EIO
		})
		s, err := trySim(t, disk)
		if err == nil {
			l.run(s, uint64(target), "always", 1, "BGREWRITEAOF", "SAVE")
			err = s.Close()
		}
		step, _ := failed.Load().(string)
		reached = step != ""
		if err != nil {
			require.ErrorContains(t, err, syscall.EIO.Error(), step)
		}
		for _, seed := range []uint64{0, uint64(target)} {
			l.verify(t, disk.cutPower(seed), l.durable, fmt.Sprintf("step %d failed, %s, seed %d", target, step, seed))
		}
	}
}

func TestObsoletePartKeepsItsName(t *testing.T) {
	s := startSim(t, newSimDisk(), "save", "")
	c := s.dial()
	c.do("SET a 1\nCONFIG SET appendonly no")
	s.failSteps("remove", ".aof", errors.New("busy"))
	c.do("BGREWRITEAOF")
	s.await("aof_rewrites:2")
	require.Contains(t, string(s.disk.contents(simManifest)), "1.incr.aof seq 1 type h")

	s = startSim(t, s.disk.cutPower(0))
	s.dial().do("SET b 2")
	assert.Equal(t, "1 2", s.afterPowerCut("MGET a b"))
}

func TestDamageToTheLog(t *testing.T) {
	s := startSim(t, newSimDisk(), "save", "")
	s.dial().do("SET a 1")
	require.NoError(t, s.Close())
	log := s.disk.contents(simLog)

	torn := s.disk.cutPower(0)
	torn.put(simLog, append(log, "*3\r\n$3\r\nSE"...))
	assert.Equal(t, "1", startSim(t, torn).dial().do("GET a"))
	assert.Equal(t, "*3\r\n$3\r\nSE", string(torn.contents(simLog+".cut-1")))

	damaged := s.disk.cutPower(0)
	log[strings.Index(string(log), "SET")] ^= 1
	damaged.put(simLog, log)
	_, err := trySim(t, damaged)
	assert.ErrorContains(t, err, fmt.Sprintf("%s, offset %d:", simLog, strings.Index(string(log), "#\r\n")))
	assert.Equal(t, log, damaged.contents(simLog))
}

func TestFailedReadCutsNothing(t *testing.T) {
	s := startSim(t, newSimDisk(), "save", "")
	s.dial().do("SET a 1")
	require.NoError(t, s.Close())
	const fromRedis = "*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n*2\r\n$4\r\nINCR\r\n$1\r\na\r\n"
	s.disk.put(simLog, append(s.disk.contents(simLog), fromRedis...))
	for target, reached := int64(1), true; reached; target++ {
		disk := s.disk.cutPower(0)
		var reads atomic.Int64
		disk.setHook(func(op, _ string) error {
			if op == "read" && reads.Add(1) == target {
				return syscall.EIO
			}
			return nil
		})
		if first, err := trySim(t, disk); err == nil {
			require.NoError(t, first.Close())
		}
		reached = reads.Load() >= target
		assert.Equal(t, "2", startSim(t, disk.cutPower(0)).dial().do("GET a"), "read %d", target)
	}
}
