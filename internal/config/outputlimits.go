package config

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/redpoll/redpoll/internal/resp"
)

// OutputLimit bounds a client's unsent replies. The client is dropped at
// HardBytes, or after SoftSeconds above SoftBytes. A size of 0 is no limit.
type OutputLimit struct{ HardBytes, SoftBytes, SoftSeconds int64 }

// OutputLimits holds the limit of each class of client.
type OutputLimits struct{ Normal, Replica, PubSub OutputLimit }

// String spells the limits as CONFIG GET does.
func (l OutputLimits) String() string {
	return fmt.Sprintf("normal %s slave %s pubsub %s", l.Normal.text(), l.Replica.text(), l.PubSub.text())
}

func (l OutputLimit) text() string {
	return fmt.Sprintf("%d %d %d", l.HardBytes, l.SoftBytes, l.SoftSeconds)
}

// with returns l with the classes that text names replaced.
func (l OutputLimits) with(text string) (OutputLimits, error) {
	words := splitWords(text)
	if len(words)%4 != 0 {
		return l, redisError("Wrong number of arguments in buffer limit configuration.")
	}
	classes := map[string]*OutputLimit{"normal": &l.Normal, "replica": &l.Replica, "slave": &l.Replica, "pubsub": &l.PubSub}
	for group := range slices.Chunk(words, 4) {
		limit := classes[resp.Lower(group[0])]
		if limit == nil {
			return l, redisError("Invalid client class specified in buffer limit configuration.")
		}
		hard, hardOK := parseSize(group[1])
		soft, softOK := parseSize(group[2])
		seconds, err := strconv.ParseInt(group[3], 10, 32)
		if !hardOK || !softOK || err != nil || seconds < 0 {
			return l, redisError("Error in hard, soft or soft_seconds setting in buffer limit configuration.")
		}
		*limit = OutputLimit{int64(min(hard, math.MaxInt64)), int64(min(soft, math.MaxInt64)), seconds}
	}
	return l, nil
}

var outputLimits = kind{accepts: "groups of class, hard size, soft size, seconds", manyWords: true, accumulates: true,
	parse: func(text string) (string, error) {
		_, err := OutputLimits{}.with(text)
		return text, err
	}}

var outputLimitsField = field{
	get: func(c *Config) string { return c.OutputLimits.String() },
	set: func(c *Config, value string) { c.OutputLimits, _ = c.OutputLimits.with(value) },
}
