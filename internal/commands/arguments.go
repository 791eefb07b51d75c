package commands

import (
	"math"
	"strconv"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
)

const (
	errSyntax                     = engine.ErrSyntax
	errSyntaxBecause              = errSyntax + ", "
	errNotFloat      engine.Error = "ERR value is not a valid float"
	errOutOfRange    engine.Error = "ERR value is out of range"
	errNoSuchKey     engine.Error = "ERR no such key"
	errNumKeys       engine.Error = "ERR numkeys should be greater than 0"
	errLimit         engine.Error = "ERR LIMIT can't be negative"
)

// intAtLeast reads an integer, and gives one error for anything else or less.
func intAtLeast(c *call, i int, low int64, otherwise engine.Error) (int, error) {
	n, ok := numeric.ParseInt(c.Args[i])
	if !ok || n < low {
		return 0, otherwise
	}
	return int(n), nil
}

// intOr reads an integer, and has its own error for anything else.
func intOr(c *call, i int, otherwise engine.Error) (int64, error) {
	n, ok := numeric.ParseInt(c.Args[i])
	if !ok {
		return 0, otherwise
	}
	return n, nil
}

// notNegative has its own error only for an integer that is negative.
func notNegative(c *call, i int, otherwise engine.Error) (int, error) {
	n, err := c.Int(i)
	if n < 0 {
		return 0, otherwise
	}
	return int(n), err
}

func intBetween(c *call, i int, low, high int64) (int, error) {
	n, err := c.Int(i)
	if err == nil && (n < low || n > high) {
		err = errOutOfRange + engine.Error(", value must between "+strconv.FormatInt(low, 10)+" and "+strconv.FormatInt(high, 10))
	}
	return int(n), err
}

// signedCount reads an integer whose sign gives a direction, so it must have a negation.
func signedCount(c *call, i int) (int, error) { return intBetween(c, i, -math.MaxInt64, math.MaxInt64) }

// orAll turns the 0 that means "no limit" into a limit that is never reached.
func orAll(limit int) int {
	if limit == 0 {
		return math.MaxInt
	}
	return limit
}

// twoInts reads the arguments at i and after it.
func twoInts(c *call, i int) (first, second int64, err error) {
	if first, err = c.Int(i); err == nil {
		second, err = c.Int(i + 1)
	}
	return first, second, err
}

// choice returns the position among words of the one that an argument is.
func choice(c *call, i int, words ...string) (int, error) {
	for n, word := range words {
		if c.Is(i, word) {
			return n, nil
		}
	}
	return 0, errSyntax
}

// indexRange turns inclusive indexes, which count from the end if negative, into
// the part [from, to) of a collection.
func indexRange(start, stop int64, length int) (from, to int) {
	if start < 0 {
		start = max(start+int64(length), 0)
	}
	if stop < 0 {
		stop += int64(length)
	}
	if stop = min(stop, int64(length)-1); start > stop {
		return 0, 0
	}
	return int(start), int(stop) + 1
}

// byteRange is indexRange for strings, where an end before the start means the first byte.
func byteRange(start, stop int64, length int) (from, to int) {
	return indexRange(start, max(stop, -int64(length)), length)
}
