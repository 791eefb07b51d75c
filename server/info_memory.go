package server

import (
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
