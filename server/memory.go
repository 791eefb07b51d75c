package server

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/engine"
)

func (s *Server) memoryCommand() engine.Command {
	return engine.Command{Name: "memory", Arity: -2, Since: "4.0.0", Summary: "Shows how memory is used.", Subcommands: []engine.Command{
		{Name: "stats", Arity: 2, Run: s.memoryStats, Tips: reportTips,
			Since: "4.0.0", Summary: "Breaks the server's memory down by purpose."},
		{Name: "doctor", Arity: 2, Run: s.memoryDoctor, Tips: reportTips,
			Since: "4.0.0", Summary: "Says in words what is odd about it."},
		{Name: "malloc-stats", Arity: 2, Run: s.allocatorStats, Tips: reportTips,
			Since: "4.0.0", Summary: "Describes the allocator and the Go heap."},
		{Name: "purge", Arity: 2, Run: memoryPurge, Tips: engine.TipAllShards,
			Since: "4.0.0", Summary: "Gives unused pages back to the system now."},
		commands.MemoryUsage,
	}}
}

func (s *Server) memoryStats(c *engine.Call) error {
	m, ks := s.memoryState(), s.engine.Keyspace
	whole := func(name string, n int64) { c.Reply.String(name); c.Reply.Int(n) }
	part := func(name string, x float64) { c.Reply.String(name); c.Reply.Double(x) }
	over := func(ratio, bytes string, e excess) { part(ratio, e.ratio()); whole(bytes, e.bytes()) }
	var filled []int
	for i := range ks.Databases() {
		if ks.DB(i).Len() > 0 {
			filled = append(filled, i)
		}
	}
	var bytesPerKey int64
	if ks.Len() > 0 {
		bytesPerKey = m.used / int64(ks.Len())
	}
	c.Reply.Map(24 + len(filled))
	whole("peak.allocated", m.peak)
	whole("total.allocated", m.used)
	whole("startup.allocated", 0)
	whole("replication.backlog", s.node.BacklogBytes())
	whole("clients.slaves", m.Replicas)
	whole("clients.normal", m.Clients)
	whole("cluster.links", 0)
	whole("aof.buffer", s.store.QueuedBytes())
	whole("lua.caches", s.scriptBytes())
	for _, i := range filled {
		c.Reply.String("db." + strconv.Itoa(i))
		c.Reply.Map(2)
		whole("overhead.hashtable.main", ks.DB(i).IndexBytes())
		whole("overhead.hashtable.expires", 0)
	}
	whole("overhead.total", m.used-m.Data)
	whole("keys.count", int64(ks.Len()))
	whole("keys.bytes-per-key", bytesPerKey)
	whole("dataset.bytes", m.Data)
	part("dataset.percentage", 100*share(m.Data, m.used))
	part("peak.percentage", 100*share(m.used, m.peak))
	whole("allocator.allocated", m.blocks)
	whole("allocator.active", m.pages)
	whole("allocator.resident", m.pages)
	over("allocator-fragmentation.ratio", "allocator-fragmentation.bytes", m.allocatorExcess())
	over("rss-overhead.ratio", "rss-overhead.bytes", m.residentOver(m.pages))
	over("fragmentation", "fragmentation.bytes", m.residentOver(m.used))
	return nil
}

func (s *Server) memoryDoctor(c *engine.Call) error {
	const notable = 32 << 20
	m, text := s.memoryState(), ""
	if limit := s.engine.MemoryLimit(); limit > 0 && m.used > limit/10*9 {
		text += fmt.Sprintf("%s of the limit of %s is in use, and the policy is %s.\n", humanBytes(m.used), humanBytes(limit), s.engine.Config().MaxMemoryPolicy)
	}
	if holes := m.pages - m.Data; holes > notable && holes > m.Data/4 {
		text += fmt.Sprintf("The allocator has %s of holes. It closes them by itself.\n", humanBytes(holes))
	}
	if buffers := m.Clients + m.Replicas; buffers > notable {
		text += fmt.Sprintf("Clients and replicas hold %s. CLIENT LIST shows which, under tot-mem.\n", humanBytes(buffers))
	}
	if text == "" {
		text = "Nothing is odd about this server's memory.\n"
	}
	c.Reply.Text(text)
	return nil
}

func (s *Server) allocatorStats(c *engine.Call) error {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	heap := s.engine.Keyspace.Store.Heap
	c.Reply.Text(fmt.Sprintf("Blocks in use: %d\nPages held: %d\nRecoverable by moving blocks: %d\nGo heap in use: %d\nGo heap held: %d\n",
		heap.Used(), heap.Footprint(), heap.Waste(), stats.HeapInuse, stats.HeapSys-stats.HeapReleased))
	return nil
}

func memoryPurge(c *engine.Call) error {
	for c.Engine.Keyspace.Store.Heap.Trim() {
	}
	debug.FreeOSMemory()
	c.Reply.OK()
	return nil
}
