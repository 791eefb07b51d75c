//go:build linux

package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
)

// A column for each server follows these.
var columns = []string{"row", "ratio", "unit", "lower_is_better", "pipelined", "load_bound", "note"}

func (r *report) write() error {
	if r.path == "" {
		return nil
	}
	lines := [][]string{slices.Concat(columns, r.servers)}
	for _, f := range r.figures {
		line := []string{f.name, fmt.Sprintf("%.3f", f.ratio()), f.unit,
			strconv.FormatBool(f.lowerIsBetter), strconv.FormatBool(f.pipelined), strconv.FormatBool(f.loadBound), f.note}
		for _, v := range f.values {
			line = append(line, strconv.FormatFloat(v, 'g', 6, 64))
		}
		lines = append(lines, line)
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(lines); err != nil {
		return err
	}
	return os.WriteFile(r.path, text.Bytes(), 0o644)
}

// read adds the figures of a file that write made.
func (r *report) read(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	lines, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(lines) == 0 || len(lines[0]) < len(columns)+2 || !slices.Equal(lines[0][:len(columns)], columns) {
		return fmt.Errorf("%s: not a file of results", path)
	}
	if err := r.name(lines[0][len(columns):]); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, line := range lines[1:] {
		f := figure{name: line[0], unit: line[2], lowerIsBetter: line[3] == "true", pipelined: line[4] == "true", loadBound: line[5] == "true", note: line[6]}
		for _, field := range line[len(columns):] {
			v, err := strconv.ParseFloat(field, 64)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", path, f.name, err)
			}
			f.values = append(f.values, v)
		}
		r.keep(f)
	}
	return nil
}
