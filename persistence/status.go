package persistence

import (
	"strconv"
	"time"
)

// A Field is a line of INFO.
type Field struct {
	Name string
	// Text is the value, or if it is empty, Number is.
	Text   string
	Number int64
}

// Status returns the persistence section of INFO.
func (m *Manager) Status() (fields []Field) {
	number := func(name string, n int64) { fields = append(fields, Field{Name: name, Number: n}) }
	flag := func(name string, set bool) { number(name, map[bool]int64{true: 1}[set]) }
	outcome := func(name string, ok bool) {
		fields = append(fields, Field{Name: name, Text: map[bool]string{true: "ok", false: "err"}[ok]})
	}
	e, now := m.engine, m.engine.Now()
	seconds := func(name string, d time.Duration, known bool) {
		if !known {
			d = -time.Second
		}
		number(name, int64(d.Seconds()))
	}
	var running time.Duration
	var keysDone, keysTotal int64
	if m.job != nil {
		running, keysDone = now.Sub(m.job.started), m.job.keys.Load()
		for _, size := range m.job.snapshot.Outline().Sizes {
			keysTotal += int64(size.Keys)
		}
	}

	flag("loading", e.Loading())
	flag("async_loading", false)
	number("current_save_keys_processed", keysDone)
	number("current_save_keys_total", keysTotal)
	number("rdb_changes_since_last_save", e.Position()-m.savedPosition)
	flag("rdb_bgsave_in_progress", m.isRunning(jobSave))
	number("rdb_last_save_time", m.lastSave.Unix())
	outcome("rdb_last_bgsave_status", m.saves.failures == 0)
	seconds("rdb_last_bgsave_time_sec", m.saves.took, !m.saves.ended.IsZero())
	seconds("rdb_current_bgsave_time_sec", running, m.isRunning(jobSave))
	number("rdb_saves", m.saves.count)
	number("rdb_saves_consecutive_failures", m.saves.failures)
	number("rdb_last_load_keys_expired", m.loading.expiredKeys)
	number("rdb_last_load_keys_loaded", m.loading.keys)
	flag("aof_enabled", e.Config().AppendOnly)
	flag("aof_rewrite_in_progress", m.isRunning(jobRewrite))
	flag("aof_rewrite_scheduled", m.rewrites.wanted || e.Config().AppendOnly && !m.logging() && !m.isRunning(jobRewrite))
	seconds("aof_last_rewrite_time_sec", m.rewrites.took, !m.rewrites.ended.IsZero())
	seconds("aof_current_rewrite_time_sec", running, m.isRunning(jobRewrite))
	outcome("aof_last_bgrewrite_status", m.rewrites.failures == 0)
	number("aof_rewrites", m.rewrites.count)
	number("aof_rewrites_consecutive_failures", m.rewrites.failures)
	outcome("aof_last_write_status", m.log == nil || m.log.err == nil)
	if m.log != nil {
		number("aof_current_size", m.logBytes)
		number("aof_base_size", m.rewrittenBytes)
		flag("aof_pending_rewrite", m.rewrites.wanted)
		number("aof_buffer_length", int64(len(m.log.queued)))
	}
	if p := m.loading; e.Loading() {
		share := float64(p.done) / float64(max(p.total, 1))
		number("loading_start_time", p.started.Unix())
		number("loading_total_bytes", p.total)
		number("loading_loaded_bytes", p.done)
		fields = append(fields, Field{Name: "loading_loaded_perc", Text: strconv.FormatFloat(100*share, 'f', 2, 64)})
		number("loading_eta_seconds", 1+int64(now.Sub(p.started).Seconds()*(1-share)/max(share, 0.001)))
	}
	return fields
}
