package commands

import (
	"math"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

const fieldsSyntax = " <FIELDS numfields:int field ...>"

const (
	errFieldsTwice  engine.Error = "ERR FIELDS keyword specified multiple times"
	errFewArguments engine.Error = "ERR wrong number of arguments"
)

// fieldDeadline reads a time in the unit of EX, PX, EXAT or PXAT. The result is above 0.
func fieldDeadline(c *call, i int, unit option) (int64, error) {
	n, err := c.Int(i)
	if err != nil {
		return 0, err
	} else if n < 0 {
		return 0, engine.Error("ERR invalid expire time, must be >= 0")
	}
	// Valkey, as a master or in its log, may give a later one.
	if n, err = toDeadline(c, n, unit); n > datatypes.MaxFieldDeadline && !c.Engine.Keyspace.Repeating() {
		err = invalidDeadline(c)
	}
	return min(max(n, 1), datatypes.MaxFieldDeadline), err
}

// countedFields reads a count, and returns that many groups of arguments after it.
func countedFields(c *call, countAt, groupSize int, badCount engine.Error) ([][]byte, error) {
	count, ok := numeric.ParseInt(c.Args[countAt])
	if !ok || count < 1 || count > math.MaxInt32 {
		return nil, badCount
	}
	if rest := c.Args[countAt+1:]; int(count)*groupSize <= len(rest) {
		return rest[:int(count)*groupSize], nil
	}
	return nil, errFewArguments
}

// trailingFields reads FIELDS, a count and the names, which follow the key.
func trailingFields(c *call) ([][]byte, error) {
	if !c.Is(2, "fields") {
		return nil, engine.Error("ERR Mandatory argument FIELDS is missing or not at the right position")
	}
	count, err := intAtLeast(c, 3, 1, "ERR Number of fields must be a positive integer")
	if err == nil && count != len(c.Args[4:]) {
		err = engine.Error("ERR The `numfields` parameter must match the number of arguments")
	}
	return c.Args[4:], err
}

// writeTrailingFields looks up the key, whose type is checked first, and reads its trailingFields.
func writeTrailingFields(c *call) (e *keyspace.Entry, names [][]byte, err error) {
	if e, err = writeKind(c, keyspace.Hash); err == nil {
		names, err = trailingFields(c)
	}
	return e, names, err
}

func unknownArgument(c *call, i int) error {
	return "ERR unknown argument: " + verbatim(c.Args[i])
}
