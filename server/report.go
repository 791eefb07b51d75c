package server

import (
	"fmt"
	"strconv"
	"strings"
)

// A report is the fields of INFO, from which the metrics are made too.
type report struct{ fields []reportField }

type reportField struct {
	name, value string
	// total is set for a count that only grows, until it is reset.
	total bool
}

func (r *report) text(name, value string) {
	r.fields = append(r.fields, reportField{name: name, value: value})
}
func (r *report) number(name string, n int64)  { r.text(name, strconv.FormatInt(n, 10)) }
func (r *report) count(name string, n int)     { r.number(name, int64(n)) }
func (r *report) ratio(name string, x float64) { r.text(name, strconv.FormatFloat(x, 'f', 2, 64)) }

func (r *report) total(name string, n int64) {
	r.fields = append(r.fields, reportField{name, strconv.FormatInt(n, 10), true})
}

func (r *report) percent(name string, part, whole int64) {
	r.text(name, fmt.Sprintf("%.2f%%", 100*share(part, whole)))
}

func (r *report) excess(name string, e excess) {
	r.ratio(name+"_ratio", e.ratio())
	r.number(name+"_bytes", e.bytes())
}

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

func (r *report) bytes(name string, n int64) {
	r.number(name, n)
	r.text(name+"_human", humanBytes(n))
}

func humanBytes(n int64) string {
	human, scaled := strconv.FormatInt(n, 10)+"B", float64(n)
	for unit := 0; scaled >= 1024; unit++ {
		scaled /= 1024
		human = fmt.Sprintf("%.2f%c", scaled, "KMGTPE"[unit])
	}
	return human
}

// writeTo keeps each field to its line and its name to its place, whatever is in them.
func (r *report) writeTo(text *strings.Builder) {
	names, values := strings.NewReplacer("\r", "_", "\n", "_", ":", "_", "#", "_"), strings.NewReplacer("\r", " ", "\n", " ")
	for _, f := range r.fields {
		text.WriteString(names.Replace(f.name) + ":" + values.Replace(f.value) + "\r\n")
	}
}
