//go:build linux

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// measureSpeed fills every server, then times them in turn, round by round.
func measureSpeed(r row, binaries []string) ([]figure, error) {
	servers := make([]*server, len(binaries))
	for i, binary := range binaries {
		s, err := startFilled(binary, r)
		if err != nil {
			return nil, err
		}
		defer s.discard()
		if servers[i] = s; r.prepare != nil {
			undo, err := r.prepare(s)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", binary, err)
			}
			defer undo()
		}
	}
	return timeInTurn(r, servers)
}

func timeInTurn(r row, servers []*server) ([]figure, error) {
	rates, busy := make([][]float64, len(servers)), make([][]float64, len(servers))
	replySize := make([]float64, len(servers))
	for round := range *rounds {
		for i, s := range servers {
			before := s.cpuTime()
			res, err := load(s, r, uint64(round), until(time.Now().Add(*span)))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.binary, err)
			}
			rates[i] = append(rates[i], float64(res.commands)/milliseconds(res.elapsed))
			busy[i] = append(busy[i], 100*float64(s.cpuTime()-before)/float64(res.elapsed))
			replySize[i] = float64(res.replyBytes) / float64(res.commands)
		}
	}
	// A server that answers with less than its peers is not doing the same work.
	if replySize[0] < 0.8*slices.Min(replySize[1:]) {
		return nil, fmt.Errorf("replies average %.1f bytes, the peers' %.1f", replySize[0], replySize[1:])
	}
	f := figure{name: r.name, unit: "kops/s"}
	for i := range servers {
		f.values = append(f.values, median(rates[i]))
		f.notes = append(f.notes, fmt.Sprintf("(%.0f%%)", median(busy[i])))
	}
	return []figure{f}, nil
}

// measureMemory reports resident bytes per stored key or member.
func measureMemory(r row, binaries []string) ([]figure, error) {
	return each(r, "B/item", binaries, func(s *server) (float64, error) {
		time.Sleep(300 * time.Millisecond)
		return float64(s.memory()-s.emptyBytes) / float64(r.keys*max(1, r.members)), nil
	})
}

// measureSnapshot times a quiet save and a restart, then saves under writes.
func measureSnapshot(r row, binaries []string) ([]figure, error) {
	figures := []figure{
		{name: "snapshot/save", unit: "ms"},
		{name: "snapshot/restart", unit: "ms"},
		{name: "snapshot/busy-extra-memory", unit: "MiB"},
		{name: "snapshot/busy-worst-reply", unit: "ms"},
	}
	for _, binary := range binaries {
		values, err := snapshotFigures(r, binary)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", binary, err)
		}
		for i, v := range values {
			figures[i].values = append(figures[i].values, max(v, 1))
			figures[i].lowerIsBetter = true
		}
	}
	return figures, nil
}

func snapshotFigures(r row, binary string) ([]float64, error) {
	s, err := startFilled(binary, r)
	if err != nil {
		return nil, err
	}
	defer s.discard()

	start := time.Now()
	if _, err := backgroundSave(s); err != nil {
		return nil, err
	}
	saved := time.Since(start)

	restarted, err := s.restart(r.keys)
	if err != nil {
		return nil, err
	}

	r.depth = 4
	extra, slowest, err := saveUnderLoad(s, r)
	return []float64{milliseconds(saved), milliseconds(restarted), float64(extra >> 20), milliseconds(slowest)}, err
}

// measureSaveStall reports the slowest reply to the row's commands during a save.
func measureSaveStall(r row, binaries []string) ([]figure, error) {
	return each(r, "ms", binaries, func(s *server) (float64, error) {
		_, slowest, err := saveUnderLoad(s, r)
		return milliseconds(slowest), err
	})
}

// measureReplay times a start from an AOF that holds the fill's commands.
func measureReplay(r row, binaries []string) ([]figure, error) {
	return each(r, "ms", binaries, func(s *server) (float64, error) {
		if _, err := s.ask("CONFIG SET appendfsync always"); err != nil {
			return 0, err
		}
		if _, err := s.ask("SET key:10000000 last"); err != nil {
			return 0, err
		}
		took, err := s.restart(r.keys)
		return milliseconds(took), err
	})
}

func saveUnderLoad(s *server, r row) (extra int, slowest time.Duration, err error) {
	var saveErr error
	done := make(chan struct{})
	go func() {
		defer close(done)
		time.Sleep(200 * time.Millisecond)
		extra, saveErr = backgroundSave(s)
	}()
	res, err := load(s, r, 0, func() bool {
		select {
		case <-done:
			return false
		default:
			return true
		}
	})
	<-done
	return extra, res.slowest, errors.Join(err, saveErr)
}

// backgroundSave waits for a BGSAVE and returns the most memory that it added.
func backgroundSave(s *server) (extra int, err error) {
	before := machineMemory()
	if _, err := s.ask("BGSAVE"); err != nil {
		return 0, err
	}
	for waiting := until(time.Now().Add(2 * time.Minute)); waiting(); time.Sleep(10 * time.Millisecond) {
		extra = max(extra, machineMemory()-before)
		info, err := s.ask("INFO persistence")
		if err != nil {
			return 0, err
		}
		if strings.Contains(info, "rdb_bgsave_in_progress:0") {
			if !strings.Contains(info, "rdb_last_bgsave_status:ok") {
				return 0, errors.New("BGSAVE failed")
			}
			return extra, nil
		}
	}
	return 0, errors.New("BGSAVE took over two minutes")
}
