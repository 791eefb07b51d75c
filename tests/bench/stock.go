//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// stockRows run redis-benchmark's default tests, in its order, with nothing pinned.
func stockRows(o options) (all []row) {
	tests := strings.Fields("ping_inline ping_mbulk set get incr lpush rpush lpop rpop sadd hset spop zadd zpopmin " +
		"lrange_100 lrange_300 lrange_500 lrange_600 mset xadd")
	for _, mode := range []struct {
		group string
		depth int
	}{{"redis-benchmark", 1}, {"redis-benchmark-P16", 16}} {
		for _, test := range tests {
			all = append(all, row{name: mode.group + "/" + test, data: data{cpus: o.allCPUs}, depth: mode.depth, roundsFactor: 3, inTurn: measureStock})
		}
	}
	return all
}

func measureStock(r row, servers []*server) ([]figure, error) {
	tool, err := findStockTool(servers)
	if err != nil {
		return nil, err
	}
	_, test, _ := strings.Cut(r.name, "/")
	// The tool takes a count and no time. These last about two rounds, as its clock is coarse.
	perSecond := 100_000 * min(r.depth, 10)
	if strings.HasPrefix(test, "lrange") {
		perSecond = 25_000
	}
	requests := max(1000, int(2*r.span.Seconds()*float64(perSecond)))
	rates := make([][]float64, len(servers))
	for range r.rounds {
		for i, s := range servers {
			rate, err := runStockTool(r.cpus, tool, "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-t", test,
				"-n", strconv.Itoa(requests), "-P", strconv.Itoa(r.depth), "--csv")
			if err != nil {
				return nil, s.blame(err)
			}
			rates[i] = append(rates[i], rate/1000)
		}
	}
	f := figure{name: r.name, unit: "kops/s"}
	for _, rate := range rates {
		f.values = append(f.values, median(rate))
	}
	return []figure{f}, nil
}

func findStockTool(servers []*server) (string, error) {
	for _, s := range servers[1:] {
		if binary, err := exec.LookPath(s.binary); err == nil {
			if tool, err := exec.LookPath(filepath.Join(filepath.Dir(binary), "redis-benchmark")); err == nil {
				return tool, nil
			}
		}
	}
	return "", errors.New("no redis-benchmark lies beside a peer")
}

// runStockTool returns the rate on the last line, since an LRANGE test first reports its LPUSH.
func runStockTool(cpus string, command ...string) (float64, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, "taskset", append([]string{"-c", cpus}, command...)...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("redis-benchmark: %w: %s", err, &complaints)
	}
	lines, err := csv.NewReader(bytes.NewReader(out)).ReadAll()
	if err != nil || len(lines) < 2 || len(lines[0]) < 2 {
		return 0, fmt.Errorf("redis-benchmark printed %q", out)
	}
	return strconv.ParseFloat(lines[len(lines)-1][1], 64)
}
