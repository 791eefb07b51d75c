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

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
)

// lruClockMask cuts seconds to the width at which Redis shows them.
const lruClockMask = 1<<24 - 1

func (s *Server) infoCommand() engine.Command {
	return engine.Command{Name: "info", Arity: -1, Flags: engine.Loading | engine.Stale, Run: s.info, Categories: engine.CatDangerous, Tips: reportTips,
		Since: "1.0.0", Syntax: "[section ...]", Summary: "Reports the server's state and statistics."}
}

func (s *Server) info(c *engine.Call) error {
	asked := func(words ...string) bool {
		return slices.ContainsFunc(c.Args[1:], func(arg []byte) bool { return slices.Contains(words, strings.ToLower(string(arg))) })
	}
	var text strings.Builder
	for _, section := range []struct {
		title string
		write func(*report)
	}{
		{"Server", s.infoServer}, {"Clients", s.infoClients}, {"Memory", s.infoMemory}, {"Persistence", s.infoPersistence},
		{"Stats", s.infoStats}, {"Replication", s.infoReplication}, {"CPU", infoCPU}, {"Modules", func(*report) {}},
		{"Commandstats", s.infoCommands}, {"Errorstats", s.infoErrors}, {"Latencystats", s.infoLatencies},
		{"Cluster", func(r *report) { r.count("cluster_enabled", 0) }}, {"Keyspace", s.infoKeyspace},
	} {
		usual := section.title != "Commandstats" && section.title != "Latencystats" && (len(c.Args) == 1 || asked("default"))
		if !usual && !asked("all", "everything", strings.ToLower(section.title)) {
			continue
		}
		if text.Len() > 0 {
			text.WriteString("\r\n")
		}
		text.WriteString("# " + section.title + "\r\n")
		var r report
		section.write(&r)
		r.writeTo(&text)
	}
	c.Reply.Text(text.String())
	return nil
}

func (s *Server) uptimeSeconds() int64 { return int64(s.engine.Now().Sub(s.started).Seconds()) }

func (s *Server) infoServer(r *report) {
	now := s.engine.Now()
	uptime := s.uptimeSeconds()
	executable, _ := os.Executable() // Empty says well enough that it is unknown.
	supervisor := "no"
	if config.Supervised(s.engine.Config().Value) {
		supervisor = "systemd"
	}
	r.text("redis_version", RedisVersion)
	r.text("redpoll_version", Version)
	r.text("redis_git_sha1", "00000000")
	r.count("redis_git_dirty", 0)
	r.text("redis_mode", "standalone")
	r.text("os", runtime.GOOS+" "+runtime.GOARCH)
	r.count("arch_bits", strconv.IntSize)
	r.text("go_version", runtime.Version())
	r.count("process_id", os.Getpid())
	r.text("process_supervised", supervisor)
	r.text("run_id", s.runID)
	r.count("tcp_port", cmp.Or(s.engine.Config().Port, s.engine.Config().TLSPort))
	r.number("server_time_usec", now.UnixMicro())
	r.number("uptime_in_seconds", uptime)
	r.number("uptime_in_days", uptime/(24*60*60))
	r.count("hz", 10)
	r.count("configured_hz", 10)
	r.number("lru_clock", now.Unix()&lruClockMask)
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
	r.count("cluster_connections", 0)
	r.count("maxclients", s.engine.Config().MaxClients)
	r.count("client_recent_max_input_buffer", maxInput)
	r.count("client_recent_max_output_buffer", maxOutput)
	r.count("blocked_clients", blocked)
	tracking, _, _, _ := s.engine.TrackingCounts()
	r.count("tracking_clients", tracking)
	r.count("pubsub_clients", subscribed)
	r.count("watching_clients", watching)
	r.count("clients_in_timeout_table", timed)
	r.count("total_watched_keys", s.engine.WatchedKeys())
	r.count("total_blocking_keys", blockingKeys)
	r.count("total_blocking_keys_on_nokey", s.engine.KeenKeys())
}

func (s *Server) infoPersistence(r *report) {
	for _, field := range s.store.Status() {
		r.text(field.Name, cmp.Or(field.Text, strconv.FormatInt(field.Number, 10)))
	}
	// Nothing is forked, so no page is copied on a write.
	for _, name := range []string{"current_cow_peak", "current_cow_size", "rdb_last_cow_size", "aof_last_cow_size", "module_fork_in_progress"} {
		r.count(name, 0)
	}
}

func (s *Server) infoReplication(r *report) { s.node.Status(r.text) }

func infoCPU(r *report) {
	var usage unix.Rusage
	if unix.Getrusage(unix.RUSAGE_SELF, &usage) == nil {
		r.text("used_cpu_sys", fmt.Sprintf("%d.%06d", usage.Stime.Sec, usage.Stime.Usec))
		r.text("used_cpu_user", fmt.Sprintf("%d.%06d", usage.Utime.Sec, usage.Utime.Usec))
		r.text("used_cpu_sys_children", "0.000000")
		r.text("used_cpu_user_children", "0.000000")
	}
}

func (s *Server) infoKeyspace(r *report) {
	for i := range s.engine.Keyspace.Databases() {
		if db := s.engine.Keyspace.DB(i); db.Len() > 0 {
			deadlines, averageTTL := db.Deadlines()
			r.text("db"+strconv.Itoa(i), fmt.Sprintf("keys=%d,expires=%d,avg_ttl=%d,subexpiry=%d", db.Len(), deadlines, averageTTL, db.TimedHashes()))
		}
	}
}
