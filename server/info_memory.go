package server

import (
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/machine"
)

// A memoryState is what INFO and MEMORY STATS both show.
type memoryState struct {
	engine.MemoryUse
	used, peak int64
	// The allocator has handed out blocks, lying in pages, and would free holes by moving them.
	blocks, pages, holes int64
	// The process holds resident now, and held program before it had data or clients. Both may be unknown, and 0.
	resident, program int64
}

func (s *Server) memoryState() memoryState {
	s.engine.RecountMemory()
	s.notePeak()
	use, heap := s.engine.MemoryUse(), s.engine.Keyspace.Store.Heap
	return memoryState{
		MemoryUse: use, used: use.Total(), peak: s.meters.peakBytes,
		blocks: heap.Used(), pages: heap.Footprint(), holes: heap.Waste(),
		resident: machine.ResidentBytes(), program: s.meters.programBytes,
	}
}

// An excess is how far the bytes that are held pass those that are needed.
type excess struct{ held, needed int64 }

func (e excess) bytes() int64 { return e.held - e.needed }

func (e excess) ratio() float64 {
	if e.needed == 0 {
		return 1
	}
	return share(e.held, e.needed)
}

func (m memoryState) allocatorExcess() excess { return excess{m.blocks + m.holes, m.blocks} }

// residentOver counts the program as needed, or it would be all the excess of a small server.
// Monitors take a ratio below 1 for swapping, so the program's shrinking must not cause one.
func (m memoryState) residentOver(needed int64) excess {
	if m.resident == 0 {
		return excess{}
	}
	return excess{m.resident, needed + min(m.program, max(m.resident-needed, 0))}
}

func (s *Server) infoMemory(r *report) {
	m, cfg := s.memoryState(), s.engine.Config()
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
	r.number("allocator_allocated", m.blocks)
	r.number("allocator_active", m.pages)
	r.number("allocator_resident", m.pages)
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
	r.excess("allocator_frag", m.allocatorExcess())
	if m.resident > 0 {
		r.excess("rss_overhead", m.residentOver(m.pages))
		r.excess("mem_fragmentation", m.residentOver(m.used))
		r.number("mem_program", m.program)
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
