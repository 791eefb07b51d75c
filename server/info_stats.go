package server

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (s *Server) infoStats(r *report) {
	stats, keys := s.engine.Stats, s.engine.Keyspace.Stats
	rate := s.meters.perSecond()
	channels, patterns, shards := s.hub.Counts()
	full, partial, refused := s.node.SyncCounts()
	_, trackedKeys, trackedItems, prefixes := s.engine.TrackingCounts()
	r.total("total_connections_received", stats.Connections)
	r.total("total_commands_processed", stats.Commands)
	r.number("instantaneous_ops_per_sec", int64(rate.commands))
	r.total("total_net_input_bytes", stats.InputBytes)
	r.total("total_net_output_bytes", stats.OutputBytes)
	r.total("total_net_repl_input_bytes", stats.MasterBytes)
	r.total("total_net_repl_output_bytes", stats.ReplicaBytes)
	r.ratio("instantaneous_input_kbps", rate.inputBytes/1024)
	r.ratio("instantaneous_output_kbps", rate.outputBytes/1024)
	r.ratio("instantaneous_input_repl_kbps", rate.masterBytes/1024)
	r.ratio("instantaneous_output_repl_kbps", rate.replicaBytes/1024)
	r.total("rejected_connections", stats.RejectedConnections)
	r.total("sync_full", full)
	r.total("sync_partial_ok", partial)
	r.total("sync_partial_err", refused)
	r.total("expired_subkeys", keys.ExpiredFields)
	r.total("expired_keys", keys.Expired)
	r.total("evicted_keys", keys.Evicted)
	r.total("evicted_clients", stats.EvictedClients)
	r.total("evicted_scripts", s.scripts.Stats().EvictedScripts)
	r.total("keyspace_hits", keys.Hits)
	r.total("keyspace_misses", keys.Misses)
	r.count("pubsub_channels", channels)
	r.count("pubsub_patterns", patterns)
	r.count("pubsubshard_channels", shards)
	r.count("latest_fork_usec", 0)
	r.total("total_forks", 0)
	r.count("migrate_cached_sockets", 0)
	r.count("tracking_total_keys", trackedKeys)
	r.count("tracking_total_items", trackedItems)
	r.count("tracking_total_prefixes", prefixes)
	r.total("total_error_replies", stats.ErrorReplies)
	r.total("total_reads_processed", stats.Reads)
	r.total("total_writes_processed", stats.Writes)
	r.total("client_query_buffer_limit_disconnections", stats.InputLimitDrops)
	r.total("client_output_buffer_limit_disconnections", stats.OutputLimitDrops)
	denied := s.users.Denials()
	r.total("acl_access_denied_auth", denied.Auth)
	r.total("acl_access_denied_cmd", denied.Command)
	r.total("acl_access_denied_key", denied.Key)
	r.total("acl_access_denied_channel", denied.Channel)
	r.total("acl_access_denied_tls_cert", denied.Certificate)
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func (s *Server) infoCommands(r *report) {
	for command := range s.engine.Commands.Each {
		if stats := s.engine.StatsOf(command); stats.Calls+stats.Rejected > 0 {
			r.text("cmdstat_"+command.Name, fmt.Sprintf("calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
				stats.Calls, stats.Time.Microseconds(), micros(stats.Time)/float64(max(stats.Calls, 1)), stats.Rejected, stats.Failed))
		}
	}
}

func (s *Server) infoErrors(r *report) {
	counts := s.engine.Stats.Errors
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		r.text("errorstat_"+kind, "count="+strconv.FormatInt(counts[kind], 10))
	}
}

func (s *Server) infoLatencies(r *report) {
	cfg := s.engine.Config()
	for command := range s.engine.Commands.Each {
		stats := s.engine.StatsOf(command)
		if stats.Calls == 0 || !cfg.LatencyTracking {
			continue
		}
		var parts []string
		for word := range strings.FieldsSeq(cfg.LatencyPercentiles) {
			p, _ := strconv.ParseFloat(word, 64) // The setting holds only numbers.
			parts = append(parts, fmt.Sprintf("p%s=%.3f", word, micros(stats.Latencies.Percentile(p))))
		}
		r.text("latency_percentiles_usec_"+command.Name, strings.Join(parts, ","))
	}
}
