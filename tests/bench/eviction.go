//go:build linux

package main

import "fmt"

func evicting(policy string, limitBytes int) string {
	return fmt.Sprintf("--maxmemory %d --maxmemory-policy %s", limitBytes, policy)
}

// measureHitRate reads Zipf keys through a cache that stores what it misses. Servers
// count their memory differently, so each gets the limit that leaves it this resident.
func measureHitRate(policy string, residentBytes int) func(row, []string) ([]figure, error) {
	// One pace for all, or a faster server's keys would seem closer in age.
	const pace = 400_000
	return func(r row, binaries []string) ([]figure, error) {
		r.commands, r.zipf, r.conns = strs+" NX GET", true, 8
		f := figure{name: r.name, unit: "%", note: "resident MiB"}
		for _, binary := range binaries {
			limit, err := limitFor(residentBytes, policy, binary, r.data)
			if err != nil {
				return nil, err
			}
			_, err = eachOf(nil, r.with(evicting(policy, limit)), []string{binary}, func(s *server) ([]float64, error) {
				c, err := gather(s, r)
				if err != nil {
					return nil, err
				}
				defer c.close()
				if _, err := c.paced(pace, r.keys); err != nil {
					return nil, err
				}
				res, err := c.paced(pace, r.keys/4)
				f.values = append(f.values, 100-100*float64(res.nulls)/float64(res.commands))
				f.note += " " + short(mebibytes(s.memory()))
				return nil, err
			})
			if err != nil {
				return nil, err
			}
		}
		return []figure{f}, nil
	}
}

// limitFor overfills a trial server, and corrects its limit by what that left resident.
func limitFor(residentBytes int, policy, binary string, d data) (int, error) {
	d.fill, d.keys = strs, residentBytes/d.value
	s, err := startFilled(binary, d.with(evicting(policy, residentBytes)))
	if err != nil {
		return 0, err
	}
	defer s.discard()
	return int(float64(residentBytes) * float64(residentBytes-s.emptyBytes) / float64(s.memory()-s.emptyBytes)), nil
}

// measureShiftingSizes writes a limit's worth of values of one size after another, and
// reports the most that was ever resident.
func measureShiftingSizes(policy string, limitBytes int, sizes ...int) func(row, []string) ([]figure, error) {
	return func(r row, binaries []string) ([]figure, error) {
		r.config = evicting(policy, limitBytes)
		return each(r, "% limit", binaries, func(s *server) (float64, error) {
			for _, size := range sizes {
				d := data{keys: limitBytes / size, members: 1, value: size}
				if err := s.runForAll(fmt.Sprintf("SET %d:{k} {v}", size), d); err != nil {
					return 0, err
				}
			}
			return 100 * float64(kilobytesIn(s.proc("status"), "VmHWM:")) / float64(limitBytes), nil
		})
	}
}
