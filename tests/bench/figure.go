//go:build linux

package main

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A figure is one measured quantity with a value for each server.
type figure struct {
	name, unit    string
	lowerIsBetter bool
	pipelined     bool
	loadBound     bool // the load was saturated while a server was not
	values        []float64
	note          string
}

// cost returns a figure for which lower is better.
func cost(name, unit string) figure { return figure{name: name, unit: unit, lowerIsBetter: true} }

// appendValues gives each figure its value for one more server. A cost too small
// to measure still has to divide.
func appendValues(figures []figure, values []float64) {
	for i, v := range values {
		figures[i].values = append(figures[i].values, max(v, 0.001))
	}
}

func (f figure) ratio() float64 {
	if f.lowerIsBetter {
		return slices.Min(f.values[1:]) / f.values[0]
	}
	return f.values[0] / slices.Max(f.values[1:])
}

func byRatio(a, b figure) int { return cmp.Compare(a.ratio(), b.ratio()) }

// short writes a number with three digits or more, and no exponent.
func short(v float64) string {
	decimals := 0
	for bound := 100.0; v < bound && decimals < 5; bound /= 10 {
		decimals++
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

// A group is the figures whose names start alike.
type group struct {
	name    string
	figures []figure
}

func groups(figures []figure) (all []group) {
	for _, f := range figures {
		name, _, _ := strings.Cut(f.name, "/")
		i := slices.IndexFunc(all, func(g group) bool { return g.name == name })
		if i < 0 {
			i, all = len(all), append(all, group{name: name})
		}
		all[i].figures = append(all[i].figures, f)
	}
	return all
}

// mean is the geometric mean of the ratios.
func (g group) mean() float64 {
	logSum := 0.0
	for _, f := range g.figures {
		logSum += math.Log(f.ratio())
	}
	return math.Exp(logSum / float64(len(g.figures)))
}

func (g group) worst() figure { return slices.MinFunc(g.figures, byRatio) }
