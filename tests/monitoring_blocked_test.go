package tests

import (
	"regexp"
	"testing"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestBlockedCommandIsCountedWhenItsWaitEnds(t *testing.T) {
	timings := regexp.MustCompile(`,(usec|slowlog)\w*=[\d.]+`)
	sameOnRedis(t, harness.Settings{"slowlog-log-slower-than": "0"}, func(s harness.Server) (seen []string) {
		c, worker := s.Dial(t), s.Dial(t)
		id := idOfClient(worker)
		c.Must("RPUSH", "jobs", "x")
		c.Must("BLPOP", "jobs", "0")
		look := func() {
			seen = append(seen, c.Must("SLOWLOG", "GET", "1").Elems[0].Elems[3].Elems[0].Text)
			stats := regexp.MustCompile(`cmdstat_blpop:\S+`).FindString(c.Must("INFO", "commandstats").Text)
			seen = append(seen, timings.ReplaceAllString(stats, ""))
		}
		for _, end := range [][]string{{"RPUSH", "jobs", "x"}, {"CLIENT", "UNBLOCK", id}, {"CLIENT", "UNBLOCK", id, "ERROR"}} {
			worker.Send("BLPOP", "jobs", "0")
			c.WaitBlocked(1)
			look()
			c.Must(end...)
			worker.Read()
			look()
		}
		return seen
	})
}

func TestErrorThatAScriptReturnsIsCountedOnce(t *testing.T) {
	sameOnRedis(t, nil, func(s harness.Server) []string {
		c := s.Dial(t)
		c.Must("CONFIG", "RESETSTAT")
		return []string{c.Do("EVAL", "return redis.pcall('SELECT', 99)", "0").String(), c.Info("total_error_replies")}
	})
}
