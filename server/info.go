package server

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redpoll/redpoll/internal/engine"
)

// A report is the text of INFO.
type report struct{ strings.Builder }

// text keeps a value to its line, whatever is in it.
func (r *report) text(name, value string) {
	r.WriteString(name + ":" + strings.NewReplacer("\r", " ", "\n", " ").Replace(value) + "\r\n")
}

func (r *report) number(name string, n int64)  { r.text(name, strconv.FormatInt(n, 10)) }
func (r *report) count(name string, n int)     { r.number(name, int64(n)) }
func (r *report) ratio(name string, x float64) { r.text(name, strconv.FormatFloat(x, 'f', 2, 64)) }

func (r *report) bytes(name string, n int64) {
	r.number(name, n)
	human, scaled := strconv.FormatInt(n, 10)+"B", float64(n)
	for unit := 0; scaled >= 1024; unit++ {
		scaled /= 1024
		human = fmt.Sprintf("%.2f%c", scaled, "KMGTPE"[unit])
	}
	r.text(name+"_human", human)
}

func (s *Server) info(c *engine.Call) error {
	asked := func(words ...string) bool {
		return slices.ContainsFunc(c.Args[1:], func(arg []byte) bool { return slices.Contains(words, strings.ToLower(string(arg))) })
	}
	var r report
	for _, section := range []struct {
		title string
		write func(*report)
	}{
		{"Server", s.infoServer}, {"Clients", s.infoClients}, {"Memory", s.infoMemory}, {"Persistence", s.infoPersistence},
		{"Stats", s.infoStats}, {"Replication", s.infoReplication}, {"CPU", infoCPU}, {"Modules", func(*report) {}},
		{"Cluster", func(r *report) { r.count("cluster_enabled", 0) }}, {"Keyspace", s.infoKeyspace},
	} {
		if len(c.Args) > 1 && !asked("default", "all", "everything", strings.ToLower(section.title)) {
			continue
		}
		if r.Len() > 0 {
			r.WriteString("\r\n")
		}
		r.WriteString("# " + section.title + "\r\n")
		section.write(&r)
	}
	c.Reply.Text(r.String())
	return nil
}

func (s *Server) infoServer(r *report) {
	now := s.engine.Now()
	uptime := int64(now.Sub(s.started).Seconds())
	executable, _ := os.Executable() // Empty says well enough that it is unknown.
	r.text("redis_version", RedisVersion)
	r.text("redpoll_version", Version)
	r.text("redis_mode", "standalone")
	r.text("os", runtime.GOOS+" "+runtime.GOARCH)
	r.count("arch_bits", strconv.IntSize)
	r.text("go_version", runtime.Version())
	r.count("process_id", os.Getpid())
	r.text("process_supervised", "no")
	r.text("run_id", s.runID)
	r.count("tcp_port", s.engine.Config().Port)
	r.number("server_time_usec", now.UnixMicro())
	r.number("uptime_in_seconds", uptime)
	r.number("uptime_in_days", uptime/(24*60*60))
	r.text("executable", executable)
	r.text("config_file", s.configFile)
}

func (s *Server) infoClients(r *report) {
	clients := s.engine.Clients()
	var connected, subscribed, watching, maxInput, maxOutput int
	for _, c := range clients {
		state := c.State()
		if c.Subscribed() {
			subscribed++
		}
		if c.Role != engine.RoleReplica {
			connected++
		}
		watching += min(state.Watched, 1)
		maxInput, maxOutput = max(maxInput, state.InputBytes), max(maxOutput, state.PendingBytes)
	}
	blocked, timed, blockingKeys := s.engine.Blocked()
	r.count("connected_clients", connected)
	r.count("maxclients", s.engine.Config().MaxClients)
	r.count("client_recent_max_input_buffer", maxInput)
	r.count("client_recent_max_output_buffer", maxOutput)
	r.count("blocked_clients", blocked)
	r.count("pubsub_clients", subscribed)
	r.count("watching_clients", watching)
	r.count("clients_in_timeout_table", timed)
	r.count("total_watched_keys", s.engine.WatchedKeys())
	r.count("total_blocking_keys", blockingKeys)
}

func (s *Server) infoMemory(r *report) {
	used := s.usedBytes()
	r.bytes("used_memory", used)
	if resident := residentBytes(); resident > 0 {
		r.bytes("used_memory_rss", resident)
	}
	r.bytes("used_memory_peak", max(used, s.meters.peakBytes))
	r.bytes("maxmemory", 0)
	r.text("maxmemory_policy", s.engine.Config().MaxMemoryPolicy)
	r.text("mem_allocator", "redpoll")
	r.count("lazyfree_pending_objects", s.engine.Keyspace.Garbage())
}

// residentBytes is 0 on a system that does not say.
func residentBytes() int64 {
	var total, resident int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &total, &resident)
	return resident * int64(os.Getpagesize())
}

func (s *Server) infoPersistence(r *report) {
	for _, field := range s.store.Status() {
		r.text(field.Name, cmp.Or(field.Text, strconv.FormatInt(field.Number, 10)))
	}
}

func (s *Server) infoStats(r *report) {
	stats, keys := s.engine.Stats, s.engine.Keyspace.Stats
	commands, input, output := s.meters.perSecond()
	channels, patterns, shards := s.hub.Counts()
	r.number("total_connections_received", stats.Connections)
	r.number("total_commands_processed", stats.Commands)
	r.number("instantaneous_ops_per_sec", int64(commands))
	r.number("total_net_input_bytes", stats.InputBytes)
	r.number("total_net_output_bytes", stats.OutputBytes)
	r.ratio("instantaneous_input_kbps", input/1024)
	r.ratio("instantaneous_output_kbps", output/1024)
	r.number("rejected_connections", stats.RejectedConnections)
	full, partial, refused := s.node.SyncCounts()
	r.number("sync_full", full)
	r.number("sync_partial_ok", partial)
	r.number("sync_partial_err", refused)
	r.number("expired_keys", keys.Expired)
	r.count("evicted_keys", 0)
	r.number("keyspace_hits", keys.Hits)
	r.number("keyspace_misses", keys.Misses)
	r.count("pubsub_channels", channels)
	r.count("pubsub_patterns", patterns)
	r.count("pubsubshard_channels", shards)
	r.number("total_error_replies", stats.ErrorReplies)
	r.number("client_query_buffer_limit_disconnections", stats.InputLimitDrops)
	r.number("client_output_buffer_limit_disconnections", stats.OutputLimitDrops)
}

func (s *Server) infoReplication(r *report) { s.node.Status(r.text) }

func infoCPU(r *report) {
	var usage unix.Rusage
	if unix.Getrusage(unix.RUSAGE_SELF, &usage) == nil {
		r.text("used_cpu_sys", fmt.Sprintf("%d.%06d", usage.Stime.Sec, usage.Stime.Usec))
		r.text("used_cpu_user", fmt.Sprintf("%d.%06d", usage.Utime.Sec, usage.Utime.Usec))
	}
}

func (s *Server) infoKeyspace(r *report) {
	for i := range s.engine.Keyspace.Databases() {
		if db := s.engine.Keyspace.DB(i); db.Len() > 0 {
			deadlines, averageTTL := db.Deadlines()
			r.text("db"+strconv.Itoa(i), fmt.Sprintf("keys=%d,expires=%d,avg_ttl=%d,subexpiry=0", db.Len(), deadlines, averageTTL))
		}
	}
}
