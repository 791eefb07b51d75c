package replication

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/internal/config"
)

func (s *session) greet(ctx context.Context, cfg *config.Config) error {
	if err := s.update(ctx, func() { s.state = linkGreeting }); err != nil {
		return err
	}
	if reply, err := s.ask("PING"); err != nil {
		return err
	} else if !strings.HasPrefix(reply, "+") && !strings.HasPrefix(reply, "-NOAUTH") && !strings.HasPrefix(reply, "-NOPERM") {
		return fmt.Errorf("the master answered PING with %.200q", reply)
	}
	if cfg.MasterAuth != "" {
		words := slices.DeleteFunc([]string{"AUTH", cfg.MasterUser, cfg.MasterAuth}, func(word string) bool { return word == "" })
		if reply, err := s.ask(words...); err != nil || reply != "+OK" {
			// A master that has renamed AUTH repeats the password.
			reply, _, _ = strings.Cut(reply, ", with args")
			return cmp.Or(err, fmt.Errorf("the master answered AUTH with %.200q", reply))
		}
	}
	port := cfg.Port
	if cfg.TLSReplication {
		port = cmp.Or(cfg.TLSPort, port)
	}
	options := [][]string{
		{"listening-port", strconv.Itoa(cmp.Or(cfg.AnnouncePort, port))},
		{"capa", "eof", "capa", "psync2", "capa", capaPrompt},
		{"version", "9.0.0"}, // Valkey chooses its format by this.
	}
	if cfg.AnnounceIP != "" {
		options = append(options, []string{"ip-address", cfg.AnnounceIP})
	}
	if cfg.Priority > 0 {
		options = append(options, []string{"capa", capaPromotable})
	}
	// A master may refuse any of them. Only the answer to the last one matters.
	var reply string
	for _, option := range append(options, []string{optionHistory, "?"}) {
		var err error
		if reply, err = s.ask(append([]string{"REPLCONF"}, option...)...); err != nil {
			return err
		}
	}
	if history := strings.TrimPrefix(reply, "+"); isID(history) {
		s.history = history
	}
	return nil
}

func isID(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && len(text) == 40
}

// synchronise brings the data to a point of the master's stream.
func (s *session) synchronise(ctx context.Context) error {
	n := s.node
	words := []string{"PSYNC", "?", "-1"}
	var refused error
	if err := s.update(ctx, func() {
		if refused = s.reasonToRefuse(); n.streaming {
			words[1], words[2] = n.id, strconv.FormatInt(n.backlog.end+1, 10)
		}
		if n.failover != nil {
			words = append(words, "FAILOVER")
		}
	}); err != nil || refused != nil {
		return cmp.Or(err, refused)
	}
	reply, err := s.ask(words...)
	if err != nil {
		return err
	}
	fields := append(strings.Fields(reply), "", "", "")
	offset, offsetErr := strconv.ParseInt(fields[2], 10, 64)
	switch {
	case fields[0] == "+CONTINUE" && words[1] != "?":
		return s.update(ctx, func() {
			if n.endFailover(); isID(fields[1]) && fields[1] != n.id {
				n.renameStream(fields[1])
			}
			n.history, n.ownWrites = cmp.Or(s.history, n.history), false
			n.engine.Logger.Info("continuing the master's stream", "offset", n.backlog.end)
		})
	case fields[0] == "+FULLRESYNC" && isID(fields[1]) && offsetErr == nil && offset >= 0:
		return s.fullSync(ctx, fields[1], offset)
	}
	return fmt.Errorf("the master answered PSYNC with %.200q", reply)
}
