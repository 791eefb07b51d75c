//go:build linux

package main

import (
	"slices"
	"time"
)

func percentileFigures(name string) []figure {
	return []figure{cost(name+"/p50", "us"), cost(name+"/p99", "us"), cost(name+"/p99.9", "us")}
}

// percentiles returns the values for percentileFigures.
func percentiles(waits []time.Duration) (values []float64) {
	slices.Sort(waits)
	for _, thousandths := range []int{500, 990, 999} {
		values = append(values, waits[len(waits)*thousandths/1000].Seconds()*1e6)
	}
	return values
}

// measureLatency offers every server half of the better peer's top rate.
func measureLatency(r row, servers []*server) ([]figure, error) {
	brief := r
	brief.rounds = 1
	top, err := measureSpeed(brief, servers)
	if err != nil {
		return nil, err
	}
	rate := slices.Max(top[0].values[1:]) * 1000 / 2
	waits := make([][]time.Duration, len(servers))
	err = takeTurns(r, servers, func(i int, c *crowd) error {
		res, err := c.paced(rate, int(rate*r.span.Seconds()))
		waits[i] = append(waits[i], res.waits...)
		return err
	})
	if err != nil {
		return nil, err
	}
	figures := percentileFigures(r.name)
	for i := range servers {
		appendValues(figures, percentiles(waits[i]))
	}
	return atRate(figures, rate), nil
}

// measureGrowth adds the row's keys to an empty server, at half the rate at
// which the better peer takes the first tenth of them.
func measureGrowth(r row, binaries []string) ([]figure, error) {
	grow := func(s *server, rate float64, keys int) (result, error) {
		c, err := gather(s, r)
		if err != nil {
			return result{}, err
		}
		defer c.close()
		res, err := c.paced(rate, keys)
		if err != nil {
			return res, err
		}
		return res, s.holds(res.commands)
	}
	const unbounded = 1e12
	top, err := each(r, "ops/s", binaries[1:], func(s *server) (float64, error) {
		res, err := grow(s, unbounded, r.keys/10)
		return res.rate(), err
	})
	if err != nil {
		return nil, err
	}
	rate := slices.Max(top[0].values) / 2
	figures, err := eachOf(percentileFigures(r.name), r.data, binaries, func(s *server) ([]float64, error) {
		res, err := grow(s, rate, r.keys)
		if err != nil {
			return nil, err
		}
		return percentiles(res.waits), nil
	})
	return atRate(figures, rate), err
}

func atRate(figures []figure, rate float64) []figure {
	for i := range figures {
		figures[i].note = "at " + short(rate/1000) + " kops/s"
	}
	return figures
}

// measureStall sends the row's command once, among a stream of PINGs, and reports the slowest reply.
func measureStall(r row, binaries []string) ([]figure, error) {
	r.conns, r.depth = 1, 1
	return each(r, "ms", binaries, func(s *server) (float64, error) {
		c, err := gather(s, r)
		if err != nil {
			return 0, err
		}
		defer c.close()
		ping, more := newTemplate("PING", r.data), until(time.Now().Add(30*r.span))
		res, err := c.flatOut(func() bool {
			c.template = ping
			return more()
		})
		return milliseconds(res.slowest), err
	})
}
