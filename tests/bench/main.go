//go:build linux

// Bench measures one Redis-protocol server beside others, in one run, and
// prints each figure as a ratio to the best peer. Above 1 is always better.
//
//	bench [flags] SERVER PEER...
//
// Each argument is a server binary that takes redis-server's command line. The
// server is pinned to CPU 0 and the load to CPU 1, all on 127.0.0.1.
package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	only    = flag.String("rows", ".", "regular expression that selects rows by group/name")
	span    = flag.Duration("time", time.Second, "length of one timed round")
	rounds  = flag.Int("rounds", 3, "rounds per server, taken in turn; the median counts")
	scale   = flag.Float64("scale", 1, "multiplies every key and member count")
	depth   = flag.Int("depth", 32, "commands in flight per connection in pipelined rows")
	conns   = flag.Int("conns", 50, "client connections")
	valSize = flag.Int("value", 32, "bytes in a value")
	cpus    = flag.String("cpus", "0", "CPUs that the server may use, as taskset takes them")
	minMean = flag.Float64("min-mean", 0, "exit 1 if the geometric mean of the ratios is lower")
	minRow  = flag.Float64("min-row", 0, "exit 1 if any row's ratio is lower")
)

// A figure is one measured quantity with a value for each server.
type figure struct {
	name, unit    string
	lowerIsBetter bool
	values        []float64
	notes         []string
}

func (f figure) ratio() float64 {
	if f.lowerIsBetter {
		return slices.Min(f.values[1:]) / f.values[0]
	}
	return f.values[0] / slices.Max(f.values[1:])
}

func (f figure) print() {
	fmt.Printf("%-28s %-7s", f.name, f.unit)
	for i, v := range f.values {
		note := ""
		if f.notes != nil {
			note = f.notes[i]
		}
		fmt.Printf(" %20s", strings.TrimSpace(fmt.Sprintf("%.4g %s", v, note)))
	}
	fmt.Printf("  %5.2fx\n", f.ratio())
}

func main() {
	flag.Parse()
	if flag.NArg() < 2 {
		flag.Usage()
		os.Exit(2)
	}
	pinSelf()
	if err := run(flag.Args()); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func run(binaries []string) error {
	selected, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	fmt.Printf("%-36s", "row (server CPU in brackets)")
	for _, b := range binaries {
		fmt.Printf(" %20s", filepath.Base(b))
	}
	fmt.Println("   ratio")

	var all []figure
	for _, r := range rows() {
		if !selected.MatchString(r.name) {
			continue
		}
		figures, err := r.measure(r, binaries)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		for _, f := range figures {
			f.print()
		}
		all = append(all, figures...)
	}
	if len(all) == 0 {
		return fmt.Errorf("no row matches %q", *only)
	}

	logSum, worst := 0.0, all[0]
	for _, f := range all {
		logSum += math.Log(f.ratio())
		if f.ratio() < worst.ratio() {
			worst = f
		}
	}
	mean := math.Exp(logSum / float64(len(all)))
	summary := fmt.Sprintf("%d rows: geometric mean %.2fx the best peer, worst %.2fx (%s)",
		len(all), mean, worst.ratio(), worst.name)
	if mean < *minMean || worst.ratio() < *minRow {
		return fmt.Errorf("%s; wanted mean %.2fx, worst %.2fx", summary, *minMean, *minRow)
	}
	fmt.Println(summary)
	return nil
}
