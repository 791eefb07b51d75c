package commands

import (
	"bytes"
	"fmt"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/hyperloglog"
	"github.com/redpoll/redpoll/internal/keyspace"
)

func pfdebug(c *call) error {
	if c.Is(1, "simd") {
		return pfdebugSIMD(c)
	}
	e := c.Write(2)
	value, err := hyperLogLogOf(e)
	switch {
	case err != nil:
		return err
	case value == nil:
		return engine.Error("ERR The specified key does not exist")
	case c.Is(1, "encoding") && hyperloglog.Dense(value):
		c.Reply.Status("dense")
	case c.Is(1, "encoding"):
		c.Reply.Status("sparse")
	case c.Is(1, "decode"):
		return replySparseRuns(c, value)
	case c.Is(1, "todense"), c.Is(1, "getreg"):
		return pfdebugDense(c, e)
	default:
		return "ERR Unknown PFDEBUG subcommand " + quoted(c.Args[1])
	}
	return nil
}

// pfdebugSIMD answers as Redis does, but switches nothing: there is one way of merging.
func pfdebugSIMD(c *call) error {
	off, err := choice(c, 2, "on", "off")
	if err != nil {
		return engine.Error("ERR Argument must be ON or OFF")
	}
	c.Reply.Status([...]string{"enabled", "disabled"}[off])
	return nil
}

func pfdebugDense(c *call, e *keyspace.Entry) error {
	outcome := hyperloglog.MakeDense(e)
	if outcome == hyperloglog.Corrupt {
		return errCorruptHyperLogLog
	}
	if outcome == hyperloglog.Changed {
		e.Changed(unannounced)
	}
	if c.Is(1, "todense") {
		c.Reply.Flag(outcome == hyperloglog.Changed)
		return nil
	}
	var registers hyperloglog.Registers
	registers.Load(e.Bytes())
	c.Reply.Array(hyperloglog.RegisterCount)
	for i := range hyperloglog.RegisterCount {
		c.Reply.Count(int(registers.At(i)))
	}
	return nil
}

func replySparseRuns(c *call, value []byte) error {
	if hyperloglog.Dense(value) {
		return engine.Error("ERR HLL encoding is not sparse")
	}
	var text []byte
	for run := range hyperloglog.Runs(value) {
		switch {
		case run.Rank > 0:
			text = fmt.Appendf(text, "v:%d,%d ", run.Rank, run.Length)
		case run.Wide:
			text = fmt.Appendf(text, "Z:%d ", run.Length)
		default:
			text = fmt.Appendf(text, "z:%d ", run.Length)
		}
	}
	c.Reply.Bulk(bytes.TrimSpace(text))
	return nil
}

func pfselftest(c *call) error {
	if err := hyperloglog.SelfTest(c.Engine.Keyspace.Store.Random); err != nil {
		return engine.Error("ERR TESTFAILED " + err.Error())
	}
	c.Reply.OK()
	return nil
}
