//go:build linux

// Bench measures one Redis-protocol server beside others, in one run, and
// prints each figure as a ratio to the best peer. Above 1 is always better.
//
//	bench [flags] SERVER PEER...
//	bench -from FILE [-from FILE]... [-chart FILE] [-out FILE]
//
// Each argument is a server binary that takes redis-server's command line. The
// server is pinned to CPU 0 and the load to CPU 1, all on 127.0.0.1.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

type options struct {
	only, skip          string
	list                bool
	span                time.Duration
	rounds              int
	scale               float64
	depth, conns, value int
	cpus                string
	allCPUs             string // those that this process had before it was pinned
	minMean, minRow     float64
	out, chart          string
	from                []string
	binaries            []string
}

func parseOptions(args []string) options {
	o := options{allCPUs: allowedCPUs()}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.StringVar(&o.only, "rows", "", "regular expression that selects rows by group/name (default: all but the slowest to load)")
	flags.StringVar(&o.skip, "skip", "^$", "regular expression of rows to leave out")
	flags.BoolVar(&o.list, "list", false, "print the names of the selected rows, and run none")
	flags.DurationVar(&o.span, "time", 40*time.Millisecond, "length of one timed round; the headline rows take three times as long")
	flags.IntVar(&o.rounds, "rounds", 5, "rounds per server, taken in turn; the median counts")
	flags.Float64Var(&o.scale, "scale", 1, "multiplies the counts of keys, of members and of idle connections, and memory limits")
	flags.IntVar(&o.depth, "depth", 32, "commands in flight per connection, where a row does not say")
	flags.IntVar(&o.conns, "conns", 50, "client connections, where a row does not say")
	flags.IntVar(&o.value, "value", 32, "bytes in a value, where a row does not say")
	flags.StringVar(&o.cpus, "cpus", "0", "CPUs that the server may use, as taskset takes them")
	flags.Float64Var(&o.minMean, "min-mean", 0, "exit 1 if the geometric mean of the ratios is lower")
	flags.Float64Var(&o.minRow, "min-row", 0, "exit 1 if any row's ratio is lower")
	flags.StringVar(&o.out, "out", "", "CSV `file` to write, again after each row")
	flags.StringVar(&o.chart, "chart", "", "SVG or PNG `file` to draw")
	flags.Func("from", "CSV `file` of earlier results; may be repeated, and later rows win", func(path string) error {
		o.from = append(o.from, path)
		return nil
	})
	_ = flags.Parse(args) // it exits on an error
	o.binaries = flags.Args()
	return o
}

// scaled applies -scale to a count.
func (o options) scaled(count int) int { return max(1, int(float64(count)*o.scale)) }

func main() {
	o := parseOptions(os.Args[1:])
	var err error
	if len(o.binaries) > 0 {
		err = pinSelf()
	}
	if err == nil {
		err = run(o, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(o options, out io.Writer) error {
	if min(o.rounds, o.depth, o.conns, o.value) < 1 || o.span <= 0 || o.scale <= 0 {
		return errors.New("-time, -rounds, -scale, -depth, -conns and -value must be above zero")
	}
	selected, err := selectRows(o)
	if err != nil {
		return err
	}
	rep := &report{out: out, path: o.out}
	if o.list {
		for _, r := range selected {
			rep.printf("%s\n", r.name)
		}
		return nil
	}
	if len(o.binaries) == 1 || len(o.binaries)+len(o.from) == 0 {
		return errors.New("usage: bench [flags] SERVER PEER..., or bench -from FILE; -h lists the flags")
	}
	for _, path := range o.from {
		if err := rep.read(path); err != nil {
			return err
		}
	}
	if len(o.binaries) > 0 {
		if err := rep.begin(o.binaries); err != nil {
			return err
		}
		for _, bunch := range bunches(selected) {
			for len(bunch) > 0 {
				bunch = measureBunch(bunch, o.binaries, rep)
			}
		}
	}
	return rep.finish(o)
}

func selectRows(o options) ([]row, error) {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return nil, err
	}
	skip, err := regexp.Compile(o.skip)
	if err != nil {
		return nil, err
	}
	selected := slices.DeleteFunc(rows(o), func(r row) bool {
		return !only.MatchString(r.name) || skip.MatchString(r.name) || r.onRequest && o.only == ""
	})
	if len(selected) == 0 {
		return nil, fmt.Errorf("no row matches %q", o.only)
	}
	return selected, nil
}

// bunches gathers the rows that can share servers, and otherwise keeps their order.
func bunches(rows []row) (all [][]row) {
	shared := map[data]int{}
	for _, r := range rows {
		i, found := shared[r.data]
		switch {
		case r.alone || r.apart != nil:
			all = append(all, []row{r})
		case found:
			all[i] = append(all[i], r)
		default:
			shared[r.data] = len(all)
			all = append(all, []row{r})
		}
	}
	return all
}

// measureBunch stops at a row that fails, since the servers may be dead or
// unlike by then, and returns the rows that are still to measure.
func measureBunch(bunch []row, binaries []string, rep *report) (rest []row) {
	if r := bunch[0]; r.apart != nil {
		figures, err := r.apart(r, binaries)
		rep.add(r.name, figures, err)
		return nil
	}
	servers, err := startAll(binaries, bunch[0].data)
	if err != nil {
		var names []string
		for _, r := range bunch {
			names = append(names, r.name)
		}
		rep.add(strings.Join(names, " "), nil, err)
		return nil
	}
	defer discardAll(servers)
	// All probes come first: once timed, a faster server has taken more writes.
	for i, r := range bunch {
		if err := probe(r, servers); err != nil {
			rep.add(r.name, nil, err)
			return slices.Delete(bunch, i, i+1)
		}
	}
	for i, r := range bunch {
		figures, err := r.inTurn(r, servers)
		if rep.add(r.name, figures, err); err != nil {
			return bunch[i+1:]
		}
	}
	return nil
}
