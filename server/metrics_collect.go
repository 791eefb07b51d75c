package server

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// A collector makes a metric of every number in INFO.
type collector struct{ *Server }

// Describe is silent, since which fields INFO has depends on the server's role.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	var metrics metricList
	c.engine.Inspect(func() {
		c.collectFields(&metrics)
		c.collectLabelled(&metrics)
	})
	for _, metric := range metrics {
		out <- metric
	}
}

type metricList []prometheus.Metric

func (l *metricList) add(name, help string, kind prometheus.ValueType, value float64, labels prometheus.Labels) {
	*l = append(*l, prometheus.MustNewConstMetric(prometheus.NewDesc("redpoll_"+name, help, nil, labels), kind, value))
}

func (c collector) collectFields(metrics *metricList) {
	var r report
	for _, write := range []func(*report){c.infoClients, c.infoMemory, c.infoPersistence, c.infoStats, c.infoReplication} {
		write(&r)
	}
	r.number("uptime_in_seconds", c.uptimeSeconds())
	states := map[string]string{"ok": "1", "up": "1", "err": "0", "down": "0"}
	for _, f := range r.fields {
		if strings.HasSuffix(f.name, "_status") {
			f.value = states[f.value]
		}
		switch value, err := strconv.ParseFloat(f.value, 64); {
		case err != nil || unmeasured.MatchString(f.name):
		case f.total:
			metrics.add(strings.TrimPrefix(f.name, "total_")+"_total", "INFO's "+f.name+".", prometheus.CounterValue, value, nil)
		default:
			metrics.add(gaugeName(f.name), "INFO's "+f.name+".", prometheus.GaugeValue, value, nil)
		}
	}
}

// unmeasured matches the fields that may only look like numbers, and the rates, which Prometheus works out itself.
var unmeasured = regexp.MustCompile(`replid|_id$|_host$|^instantaneous_`)

// gaugeName spells units out, and leaves the ending _total to counters.
func gaugeName(field string) string {
	if stem, found := strings.CutSuffix(field, "_sec"); found {
		return stem + "_seconds"
	}
	return strings.TrimSuffix(field, "_total")
}

// codeWord keeps out of the labels whatever else a script may have put first in an error.
var codeWord = regexp.MustCompile(`^[A-Z]{2,16}$`)

func (c collector) collectLabelled(metrics *metricList) {
	const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
	e := c.engine
	role := "master"
	if e.Follower() {
		role = "replica"
	}
	metrics.add("info", "The server's version and role.", gauge, 1, prometheus.Labels{"version": Version, "role": role})
	metrics.add("slowlog_length", "Entries in the slow log.", gauge, float64(c.recorder.SlowLogLen()), nil)
	for i := range e.Keyspace.Databases() {
		if db, label := e.Keyspace.DB(i), (prometheus.Labels{"db": strconv.Itoa(i)}); db.Len() > 0 || i == 0 {
			deadlines, _ := db.Deadlines()
			metrics.add("db_keys", "Keys in a database.", gauge, float64(db.Len()), label)
			metrics.add("db_keys_expiring", "Keys with a deadline.", gauge, float64(deadlines), label)
		}
	}
	errorCounts := map[string]int64{}
	for kind, count := range e.Stats.Errors {
		if !codeWord.MatchString(kind) {
			kind = "OTHER"
		}
		errorCounts[kind] += count
	}
	for kind, count := range errorCounts {
		metrics.add("errors_total", "Error replies, by their first word.", counter, float64(count), prometheus.Labels{"code": kind})
	}
	for command := range e.Commands.Each {
		stats, label := e.StatsOf(command), prometheus.Labels{"command": command.Name}
		if stats.Calls+stats.Rejected == 0 {
			continue
		}
		metrics.add("command_calls_total", "Calls that ran.", counter, float64(stats.Calls), label)
		metrics.add("command_failed_calls_total", "Calls that ran and gave an error.", counter, float64(stats.Failed), label)
		metrics.add("command_rejected_calls_total", "Calls that were refused.", counter, float64(stats.Rejected), label)
		buckets := map[float64]uint64{}
		for limit := time.Duration(1 << 10); limit <= 1<<30; limit *= 4 {
			buckets[limit.Seconds()] = uint64(stats.Latencies.Below(limit))
		}
		*metrics = append(*metrics, prometheus.MustNewConstHistogram(
			prometheus.NewDesc("redpoll_command_duration_seconds", "Time that calls ran for.", nil, label), uint64(stats.Calls), stats.Time.Seconds(), buckets))
	}
}
