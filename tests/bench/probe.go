//go:build linux

package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/zeebo/xxh3"
)

// A likeness says how closely the servers' replies must agree.
type likeness int

const (
	exact      likeness = iota
	anyOrder            // the same lines
	anyNumbers          // the same but for digits: times, and members picked at random
	anyContent          // the same first line: a page of a scan
)

var numberPattern = regexp.MustCompile(`[0-9]+`)

// digest is equal for replies that are alike.
func (l likeness) digest(replies []byte) (sum uint64) {
	switch l {
	case anyOrder:
		for line := range bytes.Lines(replies) {
			sum += xxh3.Hash(line)
		}
		return sum
	case anyNumbers:
		replies = numberPattern.ReplaceAll(replies, []byte("0"))
	case anyContent:
		replies, _, _ = bytes.Cut(replies, []byte("\n"))
	}
	return xxh3.Hash(replies)
}

// probe sends every server the same batch of the row's commands, and requires like replies.
func probe(r row, servers []*server) error {
	if r.commands == "" {
		return nil
	}
	r.conns = 1
	var first []byte
	for i, s := range servers {
		c, err := gather(s, r)
		if err != nil {
			return s.blame(err)
		}
		replies, err := c.clients[0].exchange(c.render(c.clients[0], c.template, c.copies()))
		if c.close(); err != nil {
			return s.blame(err)
		}
		if i == 0 {
			first = replies
		} else if r.replies.digest(first) != r.replies.digest(replies) {
			same := 0
			for same < min(len(first), len(replies)) && first[same] == replies[same] {
				same++
			}
			from := max(0, same-30)
			return fmt.Errorf("replies differ from byte %d: %s has %.100q, %s has %.100q",
				same, filepath.Base(servers[0].binary), first[from:], filepath.Base(s.binary), replies[from:])
		}
	}
	return nil
}
