package commands

import (
	"math"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

var counterCommands = []command{
	{Name: "incr", Arity: 2, Flags: grows | fast, Keys: key(modify), Run: incr,
		Since: "1.0.0", Syntax: "key:key", Summary: "Adds one to an integer."},
	{Name: "decr", Arity: 2, Flags: grows | fast, Keys: key(modify), Run: decr,
		Since: "1.0.0", Syntax: "key:key", Summary: "Takes one from an integer."},
	{Name: "incrby", Arity: 3, Flags: grows | fast, Keys: key(modify), Run: incrby,
		Since: "1.0.0", Syntax: "key:key increment:int", Summary: "Adds to an integer."},
	{Name: "decrby", Arity: 3, Flags: grows | fast, Keys: key(modify), Run: decrby,
		Since: "1.0.0", Syntax: "key:key decrement:int", Summary: "Takes from an integer."},
	{Name: "incrbyfloat", Arity: 3, Flags: grows | fast, Keys: key(modify), Run: incrbyfloat,
		Since: "2.6.0", Syntax: "key:key increment:double", Summary: "Adds to a number that may have a fraction."},
	{Name: "increx", Arity: -2, Flags: grows | fast, Keys: key(modify), Run: increx,
		Since: "8.8.0", Syntax: "key:key [BYFLOAT float:double | BYINT integer:int] [SATURATE] [LBOUND lowerbound] [UBOUND upperbound] [" +
			deadlineSyntax + " | PERSIST] [ENX]", Summary: "Adds to a number within bounds, and changes its deadline."},
}

var (
	eventIncr      = event(config.EventsString, "incrby")
	eventIncrFloat = event(config.EventsString, "incrbyfloat")
)

func incr(c *call) error { return addToCounter(c, 1) }
func decr(c *call) error { return addToCounter(c, -1) }

func incrby(c *call) error {
	n, err := c.Int(2)
	if err != nil {
		return err
	}
	return addToCounter(c, n)
}

func decrby(c *call) error {
	n, err := c.Int(2)
	if err != nil {
		return err
	}
	if n == math.MinInt64 {
		return engine.Error("ERR decrement would overflow")
	}
	return addToCounter(c, -n)
}

func addInts(a, b int64) (int64, error) {
	if sum := a + b; (sum < a) == (b < 0) {
		return sum, nil
	}
	return 0, engine.Error("ERR increment or decrement would overflow")
}

// addFloats returns the sum as it is stored.
func addFloats(a, b numeric.Extended, dst []byte) ([]byte, error) {
	sum := a.Add(b)
	if !sum.IsFinite() {
		return nil, engine.Error("ERR increment would produce NaN or Infinity")
	}
	return numeric.AppendExtended(dst, sum), nil
}

// intValue reads a key as an integer, which is 0 if the key does not exist.
func intValue(e *keyspace.Entry) (int64, error) {
	text, err := e.Text()
	if err != nil || !e.Exists() {
		return 0, err
	}
	n, ok := numeric.ParseInt(text)
	if !ok {
		return 0, engine.ErrNotInteger
	}
	return n, nil
}

func floatValue(e *keyspace.Entry) (numeric.Extended, error) {
	text, err := e.Text()
	if err != nil || !e.Exists() {
		return numeric.Extended{}, err
	}
	return parseExtended(text, errNotFloat)
}

func parseExtended(text []byte, otherwise engine.Error) (numeric.Extended, error) {
	x, ok := numeric.ParseExtended(text)
	if !ok {
		return x, otherwise
	}
	return x, nil
}

func addToCounter(c *call, amount int64) error {
	e := c.Write(1)
	n, err := intValue(e)
	if err == nil {
		n, err = addInts(n, amount)
	}
	if err != nil {
		return err
	}
	e.SetString(c.Digits(n), e.Deadline())
	e.Changed(eventIncr)
	c.Reply.Int(n)
	return nil
}

func incrbyfloat(c *call) error {
	e := c.Write(1)
	x, err := floatValue(e)
	if err != nil {
		return err
	}
	amount, err := parseExtended(c.Args[2], errNotFloat)
	if err != nil {
		return err
	}
	var buffer [64]byte
	sum, err := addFloats(x, amount, buffer[:0])
	if err != nil {
		return err
	}
	e.SetString(sum, e.Deadline())
	e.Changed(eventIncrFloat)
	c.LogAs("SET", e.Name(), sum, []byte("KEEPTTL"))
	c.Reply.Bulk(sum)
	return nil
}
