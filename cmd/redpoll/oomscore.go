package main

import (
	"os"
	"strconv"
	"strings"
)

const oomScorePath = "/proc/self/oom_score_adj"

// An oomScore steers Linux's out-of-memory killer.
type oomScore struct {
	changed       bool
	base, current int
}

func (o *oomScore) follow(setting settings) error {
	mode := setting("oom-score-adj")
	if !o.changed {
		if mode == "no" {
			return nil
		}
		text, err := os.ReadFile(oomScorePath)
		if err != nil {
			return err
		}
		o.base, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		o.changed, o.current = true, o.base
	}
	scores := strings.Fields(setting("oom-score-adj-values"))
	if setting("replicaof") != "" {
		scores = scores[1:]
	}
	score, _ := strconv.Atoi(scores[0])
	switch mode {
	case "no":
		score = o.base
	case "yes", "relative":
		score += o.base
	}
	if score = min(max(score, -1000), 1000); score == o.current {
		return nil
	}
	o.current = score
	return os.WriteFile(oomScorePath, []byte(strconv.Itoa(score)), 0)
}
