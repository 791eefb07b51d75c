//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func mebibytes(bytes int) float64 { return float64(bytes) / (1 << 20) }

// each measures one figure, for which lower is better, on a filled server of each kind.
func each(r row, unit string, binaries []string, measure func(*server) (float64, error)) ([]figure, error) {
	return eachOf([]figure{cost(r.name, unit)}, r.data, binaries, func(s *server) ([]float64, error) {
		value, err := measure(s)
		return []float64{value}, err
	})
}

// eachOf fills in figures from one server at a time, which has the machine to itself.
func eachOf(figures []figure, d data, binaries []string, measure func(*server) ([]float64, error)) ([]figure, error) {
	for _, binary := range binaries {
		s, err := startFilled(binary, d)
		if err != nil {
			return nil, err
		}
		values, err := measure(s)
		if s.discard(); err != nil {
			return nil, s.blame(err)
		}
		appendValues(figures, values)
	}
	return figures, nil
}

// takeTurns visits the servers round by round, so that a noisy spell falls on all alike.
// It stops early if single commands outlast their rounds by far.
func takeTurns(r row, servers []*server, visit func(i int, c *crowd) error) error {
	var crowds []*crowd
	for _, s := range servers {
		c, err := gather(s, r)
		if err != nil {
			return s.blame(err)
		}
		defer c.close()
		crowds = append(crowds, c)
	}
	inTime := until(time.Now().Add(2 * r.span * time.Duration(r.rounds*len(servers))))
	for round := 0; round < r.rounds && inTime(); round++ {
		for i, c := range crowds {
			if err := visit(i, c); err != nil {
				return c.server.blame(err)
			}
		}
	}
	return nil
}

// measureSpeed reports each server's median rate, and how busy it and the load were.
func measureSpeed(r row, servers []*server) ([]figure, error) {
	samples := make([]struct{ rate, serverBusy, loadBusy []float64 }, len(servers))
	replySize := make([]float64, len(servers))
	err := takeTurns(r, servers, func(i int, c *crowd) error {
		before := c.server.cpuTime()
		res, err := r.load(c, until(time.Now().Add(r.span)))
		s := &samples[i]
		s.rate = append(s.rate, res.rate()/1000)
		s.serverBusy = append(s.serverBusy, 100*float64(c.server.cpuTime()-before)/float64(res.elapsed))
		s.loadBusy = append(s.loadBusy, 100-100*float64(res.idle)/float64(res.elapsed))
		replySize[i] = float64(res.replyBytes) / float64(res.commands)
		return err
	})
	if err != nil {
		return nil, err
	}
	// A server that answers with much less than its peers is not doing the same work.
	if replySize[0] < 0.7*slices.Min(replySize[1:]) {
		return nil, fmt.Errorf("replies average %.1f bytes, the peers' %.1f", replySize[0], replySize[1:])
	}
	f := figure{name: r.name, unit: "kops/s", pipelined: r.depth > 1}
	var busy []string
	for _, s := range samples {
		f.values = append(f.values, median(s.rate))
		busy = append(busy, fmt.Sprintf("%.0f/%.0f", median(s.serverBusy), median(s.loadBusy)))
		f.loadBound = f.loadBound || median(s.loadBusy) > 90 && median(s.serverBusy) < 95
	}
	f.note = "busy " + strings.Join(busy, " ")
	return []figure{f}, nil
}
