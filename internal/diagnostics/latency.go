package diagnostics

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
)

const maxSpikes = 160

// spikes are the worst delay of each second in which one kind of event passed the threshold.
type spikes struct {
	recent []spike // oldest first
	worst  int64
}

type spike struct{ second, millis int64 }

func (r *Recorder) latencyCommand() engine.Command {
	const tips = engine.TipVaries + " request_policy:all_nodes response_policy:special"
	return engine.Command{Name: "latency", Arity: -2, Since: "2.8.13", Summary: "Shows delays.", Subcommands: []engine.Command{
		{Name: "latest", Arity: 2, Flags: admin, Run: r.latest, Tips: tips,
			Since: "2.8.13", Summary: "Gives the last and the worst delay of each kind of event."},
		{Name: "history", Arity: 3, Flags: admin, Run: r.history, Tips: tips,
			Since: "2.8.13", Syntax: "event", Summary: "Gives the recent delays of one kind of event."},
		{Name: "graph", Arity: 3, Flags: admin, Run: r.graph, Tips: tips,
			Since: "2.8.13", Syntax: "event", Summary: "Draws them as text."},
		{Name: "doctor", Arity: 2, Flags: admin, Run: r.doctor, Tips: tips,
			Since: "2.8.13", Summary: "Sums up the delays in words."},
		{Name: "reset", Arity: -2, Flags: admin, Run: r.reset, Tips: "request_policy:all_nodes response_policy:agg_sum",
			Since: "2.8.13", Syntax: "[event ...]", Summary: "Forgets the delays of some kinds of event, or of all."},
		{Name: "histogram", Arity: -2, Flags: admin, Run: commandHistograms, Tips: tips,
			Since: "7.0.0", Syntax: "[command ...]", Summary: "Counts commands' calls by how long they took."},
	}}
}

func (r *Recorder) noteDelay(event string, took time.Duration) {
	now := spike{r.engine.Now().Unix(), took.Milliseconds()}
	if from := r.engine.Config().LatencyThresholdMillis; from == 0 || now.millis < from {
		return
	}
	s := r.spikes[event]
	if s == nil {
		s = new(spikes)
		r.spikes[event] = s
	}
	s.worst = max(s.worst, now.millis)
	if last := len(s.recent) - 1; last >= 0 && s.recent[last].second == now.second {
		s.recent[last].millis = max(s.recent[last].millis, now.millis)
	} else {
		s.recent = append(s.recent[max(len(s.recent)+1-maxSpikes, 0):], now)
	}
}

func (r *Recorder) events() []string { return slices.Sorted(maps.Keys(r.spikes)) }

func (r *Recorder) latest(c *engine.Call) error {
	c.Reply.Array(len(r.spikes))
	for _, event := range r.events() {
		s := r.spikes[event]
		last := s.recent[len(s.recent)-1]
		c.Reply.Array(4)
		c.Reply.String(event)
		c.Reply.Int(last.second)
		c.Reply.Int(last.millis)
		c.Reply.Int(s.worst)
	}
	return nil
}

func (r *Recorder) history(c *engine.Call) error {
	var recent []spike
	if s := r.spikes[string(c.Args[2])]; s != nil {
		recent = s.recent
	}
	c.Reply.Array(len(recent))
	for _, s := range recent {
		c.Reply.Array(2)
		c.Reply.Int(s.second)
		c.Reply.Int(s.millis)
	}
	return nil
}

func (s *spikes) extremes() (low, high int64) {
	low = s.worst
	for _, one := range s.recent {
		low, high = min(low, one.millis), max(high, one.millis)
	}
	return low, high
}

func (r *Recorder) graph(c *engine.Call) error {
	const width = 60
	s := r.spikes[string(c.Args[2])]
	if s == nil {
		return engine.Error("ERR No samples available for event '" + engine.Quote(c.Args[2], len(c.Args[2])) + "'")
	}
	var text strings.Builder
	low, high := s.extremes()
	fmt.Fprintf(&text, "%s - high %d ms, low %d ms (all time high %d ms)\n%s\n", c.Args[2], high, low, s.worst, strings.Repeat("-", 80))
	for _, one := range s.recent {
		fmt.Fprintf(&text, "%6ds ago %-*s %d ms\n", r.engine.Now().Unix()-one.second, width, strings.Repeat("#", int(one.millis*width/high)), one.millis)
	}
	c.Reply.Text(text.String())
	return nil
}

func (r *Recorder) doctor(c *engine.Call) error {
	var text strings.Builder
	switch {
	case len(r.spikes) > 0:
		for _, event := range r.events() {
			s := r.spikes[event]
			low, high := s.extremes()
			fmt.Fprintf(&text, "%s: %d latency spikes of %d to %d ms. The worst ever was %d ms.\n", event, len(s.recent), low, high, s.worst)
		}
		text.WriteString("SLOWLOG GET names the commands that took long.\n")
	case r.engine.Config().LatencyThresholdMillis == 0:
		text.WriteString("Latency monitoring is disabled. CONFIG SET latency-monitor-threshold <milliseconds> turns it on.\n")
	default:
		text.WriteString("No delay has reached latency-monitor-threshold.\n")
	}
	c.Reply.Text(text.String())
	return nil
}

func (r *Recorder) reset(c *engine.Call) error {
	before := len(r.spikes)
	if len(c.Args) == 2 {
		clear(r.spikes)
	}
	for _, event := range c.Args[2:] {
		delete(r.spikes, string(event))
	}
	c.Reply.Count(before - len(r.spikes))
	return nil
}

func commandHistograms(c *engine.Call) error {
	var shown []*engine.Command
	for command := range c.Engine.Commands.Each {
		parent, _, _ := strings.Cut(command.Name, "|")
		named := func(arg []byte) bool { return engine.Is(arg, command.Name) || engine.Is(arg, parent) }
		if c.Engine.Config().LatencyTracking && c.Engine.StatsOf(command).Calls > 0 && (len(c.Args) == 2 || slices.ContainsFunc(c.Args[2:], named)) {
			shown = append(shown, command)
		}
	}
	c.Reply.Map(len(shown))
	for _, command := range shown {
		latencies := &c.Engine.StatsOf(command).Latencies
		var pairs []int64
		for limit, before := time.Duration(1024), int64(0); before < latencies.Total(); limit *= 2 {
			if count := latencies.Below(limit); count > before {
				// Redis names a bucket by a little more than its limit, and dashboards have those names.
				pairs, before = append(pairs, (limit+limit/128).Microseconds(), count), count
			}
		}
		c.Reply.String(command.Name)
		c.Reply.Map(2)
		c.Reply.String("calls")
		c.Reply.Int(latencies.Total())
		c.Reply.String("histogram_usec")
		c.Reply.Map(len(pairs) / 2)
		for _, n := range pairs {
			c.Reply.Int(n)
		}
	}
	return nil
}
