package commands

import (
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const (
	deadlineSyntax   = "EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:time | PXAT unix-time-milliseconds:time"
	comparisonSyntax = "IFEQ ifeq-value | IFNE ifne-value | IFDEQ ifdeq-digest | IFDNE ifdne-digest"
)

// An option is a word that SET and its relatives take.
type option uint16

const (
	optEX option = 1 << iota
	optPX
	optNX
	optXX
	optGet
	optEXAT
	optPXAT
	optKeepTTL
	optPersist
	optIfEq
	optIfNe
	optIfDigestEq
	optIfDigestNe

	optDeadline   = optEX | optPX | optEXAT | optPXAT
	optLifetime   = optDeadline | optKeepTTL | optPersist
	optPresence   = optNX | optXX
	optComparison = optIfEq | optIfNe | optIfDigestEq | optIfDigestNe
)

var optionNames = [...]string{"ex", "px", "nx", "xx", "get", "exat", "pxat", "keepttl", "persist", "ifeq", "ifne", "ifdeq", "ifdne"}

// optionNamed returns 0 for any other word.
func optionNamed(word []byte) option {
	for bit, name := range &optionNames {
		if engine.Is(word, name) {
			return 1 << bit
		}
	}
	return 0
}

// rivals returns the options that may not come before one. It may itself repeat.
func (o option) rivals() option {
	switch {
	case o&optLifetime != 0:
		return optLifetime &^ o
	case o&optPresence != 0:
		return optPresence &^ o
	case o&optComparison != 0:
		return (optComparison | optPresence) &^ o
	}
	return 0
}

type setOptions struct {
	given     option
	timeAt    int // the position of the deadline option's value
	operandAt int // and of the comparison's
}

// parse reads options from a position to the end.
func (o *setOptions) parse(c *call, from int, allowed option) error {
	for i := from; i < len(c.Args); i++ {
		opt := optionNamed(c.Args[i]) & allowed
		if opt&optDeadline != 0 {
			i++
			o.timeAt = i
		} else if opt&optComparison != 0 {
			i++
			o.operandAt = i
		}
		if opt == 0 || o.given&opt.rivals() != 0 || i == len(c.Args) {
			return errSyntax
		}
		o.given |= opt
	}
	return nil
}

// deadline returns the one that the options give, if any.
func (o *setOptions) deadline(c *call) (int64, error) {
	if o.given&optDeadline == 0 {
		return keyspace.NoDeadline, nil
	}
	n, err := c.Int(o.timeAt)
	if err != nil {
		return 0, err
	}
	if n <= 0 {
		return 0, invalidDeadline(c)
	}
	return toDeadline(c, n, o.given)
}

// permit reports whether the conditions among the options let a key be set.
func (o *setOptions) permit(c *call, e *keyspace.Entry) (bool, error) {
	if !e.Exists() {
		return o.given&(optXX|optIfEq|optIfDigestEq) == 0, nil
	}
	if o.given&optNX != 0 || o.given&optComparison == 0 {
		return o.given&optNX == 0, nil
	}
	e.CountRead()
	value, err := e.Text()
	if err != nil {
		return false, err
	}
	return satisfies(o.given&optComparison, value, c.Args[o.operandAt])
}
