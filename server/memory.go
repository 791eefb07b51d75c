package server

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/machine"
)

// A memoryState is what INFO and MEMORY STATS both show.
type memoryState struct {
	engine.MemoryUse
	used, peak, footprint, resident int64
}

func (s *Server) memoryState() memoryState {
	s.engine.RecountMemory()
	use := s.engine.MemoryUse()
	s.notePeak()
	return memoryState{use, use.Total(), s.meters.peakBytes, s.engine.Keyspace.Store.Heap.Footprint(), machine.ResidentBytes()}
}

func (s *Server) infoMemory(r *report) {
	m, cfg, heap := s.memoryState(), s.engine.Config(), s.engine.Keyspace.Store.Heap
	r.bytes("used_memory", m.used)
	if m.resident > 0 {
		r.bytes("used_memory_rss", m.resident)
	}
	r.bytes("used_memory_peak", m.peak)
	r.number("used_memory_peak_time", s.meters.peakAt.Unix())
	r.percent("used_memory_peak_perc", m.used, m.peak)
	r.number("used_memory_overhead", m.used-m.Data)
	r.count("used_memory_startup", 0)
	r.number("used_memory_dataset", m.Data)
	r.percent("used_memory_dataset_perc", m.Data, m.used)
	r.number("allocator_allocated", heap.Used())
	r.number("allocator_active", m.footprint)
	r.number("allocator_resident", m.footprint)
	r.bytes("total_system_memory", machine.TotalBytes())
	scripts := s.scripts.Stats()
	// Between runs, Lua holds only what it has compiled.
	r.bytes("used_memory_lua", int64(scripts.ScriptBytes))
	r.number("used_memory_vm_eval", int64(scripts.ScriptBytes))
	r.number("used_memory_vm_functions", int64(scripts.LibraryBytes))
	r.bytes("used_memory_vm_total", s.scriptBytes())
	r.number("used_memory_scripts_eval", int64(scripts.ScriptBytes))
	r.count("number_of_cached_scripts", scripts.Scripts)
	r.count("number_of_functions", scripts.Functions)
	r.count("number_of_libraries", scripts.Libraries)
	r.number("used_memory_functions", int64(scripts.LibraryBytes))
	r.bytes("used_memory_scripts", s.scriptBytes())
	r.bytes("maxmemory", cfg.MaxMemory)
	r.bytes("maxmemory_effective", s.engine.MemoryLimit())
	r.text("maxmemory_policy", cfg.MaxMemoryPolicy)
	r.ratio("allocator_frag_ratio", share(m.footprint, heap.Used()))
	r.number("allocator_frag_bytes", m.footprint-heap.Used())
	if m.resident > 0 {
		r.ratio("rss_overhead_ratio", share(m.resident, m.footprint))
		r.number("rss_overhead_bytes", m.resident-m.footprint)
		r.ratio("mem_fragmentation_ratio", share(m.resident, m.used))
		r.number("mem_fragmentation_bytes", m.resident-m.used)
	}
	r.number("mem_not_counted_for_evict", m.Replicas)
	r.number("mem_replication_backlog", s.node.BacklogBytes())
	r.number("mem_total_replication_buffers", s.node.BacklogBytes())
	r.number("mem_aof_buffer", s.store.QueuedBytes())
	r.number("mem_clients_slaves", m.Replicas)
	r.number("mem_clients_normal", m.Clients)
	r.count("mem_cluster_links", 0)
	r.text("mem_allocator", "redpoll")
	r.count("lazyfree_pending_objects", s.engine.Keyspace.Garbage())
	r.number("lazyfreed_objects", s.engine.Keyspace.Stats.FreedLater)
}

func (s *Server) memoryCommand() engine.Command {
	const tips = engine.TipVaries + " request_policy:all_shards response_policy:special"
	return engine.Command{Name: "memory", Arity: -2, Since: "4.0.0", Summary: "Shows how memory is used.", Subcommands: []engine.Command{
		{Name: "stats", Arity: 2, Run: s.memoryStats, Tips: tips,
			Since: "4.0.0", Summary: "Breaks the server's memory down by purpose."},
		{Name: "doctor", Arity: 2, Run: s.memoryDoctor, Tips: tips,
			Since: "4.0.0", Summary: "Says in words what is odd about it."},
		{Name: "malloc-stats", Arity: 2, Run: s.allocatorStats, Tips: tips,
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
	var filled []int
	for i := range ks.Databases() {
		if ks.DB(i).Len() > 0 {
			filled = append(filled, i)
		}
	}
	c.Reply.Map(20 + len(filled))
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
	whole("keys.bytes-per-key", m.used/int64(max(ks.Len(), 1))*int64(min(ks.Len(), 1)))
	whole("dataset.bytes", m.Data)
	part("dataset.percentage", 100*share(m.Data, m.used))
	part("peak.percentage", 100*share(m.used, m.peak))
	whole("allocator.allocated", ks.Store.Heap.Used())
	whole("allocator.active", m.footprint)
	whole("allocator.resident", m.footprint)
	part("fragmentation", share(m.resident, m.used))
	whole("fragmentation.bytes", m.resident-m.used)
	return nil
}

func (s *Server) memoryDoctor(c *engine.Call) error {
	const notable = 32 << 20
	m, text := s.memoryState(), ""
	if limit := s.engine.MemoryLimit(); limit > 0 && m.used > limit/10*9 {
		text += fmt.Sprintf("%s of the limit of %s is in use, and the policy is %s.\n", humanBytes(m.used), humanBytes(limit), s.engine.Config().MaxMemoryPolicy)
	}
	if holes := m.footprint - m.Data; holes > notable && holes > m.Data/4 {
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
