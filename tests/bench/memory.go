//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"time"
)

func (s *server) bytesPerItem() float64 { return float64(s.memory()-s.emptyBytes) / float64(s.items()) }

// measureMemory reports resident bytes per stored key or member.
func measureMemory(r row, binaries []string) ([]figure, error) {
	return each(r, "B/item", binaries, func(s *server) (float64, error) {
		time.Sleep(8 * r.span)
		return s.bytesPerItem(), s.holds(r.keys)
	})
}

// measureTenfold reports by what factor the time for a command and the bytes
// for an item grow with ten times the data.
func measureTenfold(r row, binaries []string) ([]figure, error) {
	before, err := unitCosts(r, binaries)
	if err != nil {
		return nil, err
	}
	if r.members > 1 {
		r.members *= 10
	} else {
		r.keys *= 10
	}
	figures, err := unitCosts(r, binaries)
	for i := range figures {
		f := &figures[i]
		f.note, f.unit = f.unit, "times"
		for j, small := range before[i].values {
			f.note += " " + short(small) + ">" + short(f.values[j])
			f.values[j] /= small
		}
	}
	return figures, err
}

func unitCosts(r row, binaries []string) ([]figure, error) {
	servers, err := startAll(binaries, r.data)
	if err != nil {
		return nil, err
	}
	defer discardAll(servers)
	time.Sleep(8 * r.span)
	var sizes []float64
	for _, s := range servers {
		sizes = append(sizes, s.bytesPerItem())
	}
	if err := probe(r, servers); err != nil {
		return nil, err
	}
	speed, err := measureSpeed(r, servers)
	if err != nil {
		return nil, err
	}
	figures := []figure{cost(r.name+"/time", "ns"), cost(r.name+"/bytes", "B/item")}
	for i, thousands := range speed[0].values {
		appendValues(figures, []float64{1e6 / thousands, sizes[i]})
	}
	return figures, nil
}

// measureAfterDeleting deletes nine keys in ten at random, and reports the memory that
// stays resident, also as a multiple of a new server's that holds only as many keys.
func measureAfterDeleting(r row, binaries []string) ([]figure, error) {
	doomed := rand.New(rand.NewPCG(7, 8)).Perm(r.keys)[:r.keys*9/10]
	rest := r.data
	rest.keys -= len(doomed)
	figures := []figure{cost(r.name+"/resident", "MiB"), cost(r.name+"/against-fresh", "times")}
	return eachOf(figures, r.data, binaries, func(s *server) ([]float64, error) {
		err := s.pour(len(doomed), 1, func(dst []byte, i int) []byte { return fmt.Appendf(dst, "DEL key:%d\r\n", base+doomed[i]) })
		if err != nil {
			return nil, err
		}
		fresh, err := startFilled(s.binary, rest)
		if err != nil {
			return nil, err
		}
		defer fresh.discard()
		time.Sleep(60 * r.span) // memory goes back by degrees
		return []float64{mebibytes(s.memory()), float64(s.memory()) / float64(fresh.memory())}, s.holds(rest.keys)
	})
}

// measureIdleConnections reports what the row's connections add, each having sent one PING.
func measureIdleConnections(r row, binaries []string) ([]figure, error) {
	return each(r, "MiB", binaries, func(s *server) (float64, error) {
		c, err := gather(s, r)
		if err != nil {
			return 0, err
		}
		defer c.close()
		time.Sleep(60 * r.span) // Redis trims a buffer once it has idled for two seconds
		return mebibytes(s.memory() - s.emptyBytes), nil
	})
}
