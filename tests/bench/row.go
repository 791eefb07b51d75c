//go:build linux

package main

import (
	"cmp"
	"time"
)

// data says how a server is started and filled. Rows with equal data share their servers.
type data struct {
	keys, members int
	value         int    // bytes; 0: the -value flag
	fill          string // runs once for each key and member
	extra         string // then runs once for each key and extra member
	extraMembers  int
	config        string // arguments for the server
	asShipped     bool   // each server keeps its default durability; otherwise there is no AOF unless config asks
	cpus          string // "": the -cpus flag
	tls           bool
	replica       bool
}

// A row is one workload. Its commands are written as newTemplate takes them.
type row struct {
	name string
	data
	commands     string
	replies      likeness
	depth, conns int    // 0: the flag's
	zipf         bool   // otherwise keys are drawn uniformly
	greeting     string // what each connection sends first
	audience     int    // further connections, which receive
	listen       string // what each of those sends first

	alone     bool // it leaves the data unfit for other rows
	headline  bool // its rounds are longer
	onRequest bool // it is slow to load, and runs only if -rows selects it

	// A row is measured in turn on servers that all run at once, or starts its own apart.
	inTurn func(row, []*server) ([]figure, error) // nil: measureSpeed
	apart  func(r row, binaries []string) ([]figure, error)
	load   func(c *crowd, more func() bool) (result, error) // for measureSpeed; nil: flatOut

	// roundsFactor multiplies the rounds of a row that the machine's own stalls would otherwise decide.
	roundsFactor int

	span   time.Duration
	rounds int
}

// rows returns every row, with the flags' values where it states none.
func rows(o options) []row {
	var all []row
	for _, table := range []func(options) []row{headlineRows, variedRows, familyRows, memoryRows, latencyRows, persistenceRows, stockRows} {
		all = append(all, table(o)...)
	}
	for i := range all {
		r := &all[i]
		r.keys, r.members, r.extraMembers = max(1, r.keys), max(1, r.members), max(1, r.extraMembers)
		r.depth, r.conns, r.value = cmp.Or(r.depth, o.depth), cmp.Or(r.conns, o.conns), cmp.Or(r.value, o.value)
		r.cpus, r.span, r.rounds = cmp.Or(r.cpus, o.cpus), o.span, o.rounds*max(1, r.roundsFactor)
		if r.headline {
			r.span *= 3
		}
		if r.inTurn == nil {
			r.inTurn = measureSpeed
		}
		if r.load == nil {
			r.load = (*crowd).flatOut
		}
	}
	return all
}

func (d data) items() int { return d.keys * d.members }

func (d data) with(config string) data {
	d.config = config
	return d
}
