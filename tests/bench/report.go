//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"
)

// A report gathers figures and failures, and prints them as they come.
type report struct {
	out      io.Writer
	path     string // of its CSV file, if any
	servers  []string
	figures  []figure
	failures []error
	started  time.Time
}

func (r *report) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }

// name sets the servers, which must be the same for all figures.
func (r *report) name(servers []string) error {
	if r.servers != nil && !slices.Equal(r.servers, servers) {
		return fmt.Errorf("cannot merge figures of %v with those of %v", servers, r.servers)
	}
	r.servers = servers
	return nil
}

func (r *report) begin(binaries []string) error {
	var servers []string
	for _, binary := range binaries {
		servers = append(servers, filepath.Base(binary))
	}
	if err := r.name(servers); err != nil {
		return err
	}
	r.started = time.Now()
	r.printf("\"busy\" is the per cent of a CPU that each server/its load used. LOAD-BOUND marks a row where the load set a server's pace.\n")
	r.printf("%5s %-42s %-7s", "s", "row", "unit")
	for _, name := range servers {
		r.printf(" %13s", name)
	}
	r.printf("   ratio\n")
	return r.write()
}

// add takes the outcome of a row.
func (r *report) add(row string, figures []figure, err error) {
	seconds := time.Since(r.started).Seconds()
	if err == nil {
		for _, f := range figures {
			r.keep(f)
			r.printf("%5.0f ", seconds)
			r.print(f)
		}
		err = r.write()
	}
	if err != nil {
		r.failures = append(r.failures, fmt.Errorf("FAILED %s: %w", row, err))
		r.printf("%5.0f FAILED %s: %v\n", seconds, row, err)
	}
}

// keep replaces any earlier figure of the same name.
func (r *report) keep(f figure) {
	if i := slices.IndexFunc(r.figures, func(old figure) bool { return old.name == f.name }); i >= 0 {
		r.figures[i] = f
	} else {
		r.figures = append(r.figures, f)
	}
}

func (r *report) print(f figure) {
	r.printf("%-42s %-7s", f.name, f.unit)
	for _, v := range f.values {
		r.printf(" %13s", short(v))
	}
	if r.printf(" %6.2fx  %s", f.ratio(), f.note); f.loadBound {
		r.printf("  LOAD-BOUND")
	}
	r.printf("\n")
}

// finish prints the summary, writes the files, and returns all that went wrong.
func (r *report) finish(o options) error {
	if len(r.figures) == 0 {
		return errors.Join(append(r.failures, errors.New("there are no figures"))...)
	}
	r.printf("\nBy ratio, worst first:\n")
	for _, f := range slices.SortedStableFunc(slices.Values(r.figures), byRatio) {
		r.print(f)
	}
	all := group{"all rows", r.figures}
	pipelined := group{"all pipelined rows", slices.DeleteFunc(slices.Clone(r.figures), func(f figure) bool { return !f.pipelined })}
	r.printf("\n%-20s %4s %15s  %s\n", "group", "rows", "geometric mean", "worst")
	for _, g := range append(groups(r.figures), pipelined, all) {
		if len(g.figures) > 0 {
			r.printf("%-20s %4d %14.2fx  %.2fx %s\n", g.name, len(g.figures), g.mean(), g.worst().ratio(), g.worst().name)
		}
	}
	failures := append(r.failures, r.write())
	if o.chart != "" {
		failures = append(failures, drawChart(o.chart, r.figures))
	}
	if all.mean() < o.minMean || all.worst().ratio() < o.minRow {
		failures = append(failures, fmt.Errorf("wanted a mean of %.2fx and no row under %.2fx", o.minMean, o.minRow))
	}
	return errors.Join(failures...)
}
