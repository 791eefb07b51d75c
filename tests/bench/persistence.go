//go:build linux

package main

import (
	"errors"
	"strings"
	"time"
)

// measureSnapshot times a quiet save and a restart, then saves under writes.
func measureSnapshot(r row, binaries []string) ([]figure, error) {
	figures := []figure{cost(r.name+"/save", "ms"), cost(r.name+"/restart", "ms"),
		cost(r.name+"/busy-extra-memory", "MiB"), cost(r.name+"/busy-worst-reply", "ms")}
	return eachOf(figures, r.data, binaries, func(s *server) ([]float64, error) {
		start := time.Now()
		if _, err := backgroundSave(s); err != nil {
			return nil, err
		}
		saved := time.Since(start)
		restarted, err := s.restart(r.keys)
		if err != nil {
			return nil, err
		}
		extra, slowest, err := saveUnderLoad(s, r)
		// Less than a mebibyte cannot be told from the rest of the machine's doings.
		return []float64{milliseconds(saved), milliseconds(restarted), max(1, mebibytes(extra)), milliseconds(slowest)}, err
	})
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
	c, err := gather(s, r)
	if err != nil {
		return 0, 0, err
	}
	defer c.close()
	var saveErr error
	done := make(chan struct{})
	go func() {
		defer close(done)
		time.Sleep(200 * time.Millisecond)
		extra, saveErr = backgroundSave(s)
	}()
	res, err := c.flatOut(func() bool {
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
