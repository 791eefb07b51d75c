package commands

import (
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

var comparingCommands = []command{
	{Name: "digest", Arity: 2, Flags: reads | fast, Keys: key(access), Run: digest,
		Since: "8.4.0", Syntax: "key:key", Summary: "Gives the XXH3 digest of a string, for use in IFDEQ and IFDNE."},
	{Name: "delex", Arity: -2, Flags: writes | fast, Keys: key(remove | engine.VariableFlags), FindKeys: delexKeys, Run: delex,
		Since: "8.4.0", Syntax: "key:key [" + comparisonSyntax + "]", Summary: "Deletes a key if its string passes a comparison."},
	{Name: "delifeq", Arity: 3, Flags: writes | fast, Keys: key(destroy), Run: delifeq,
		Since: "9.0.0", Syntax: "key:key value", Summary: "Deletes a key if its string equals a value. It comes from Valkey."},
}

func digestOf(value []byte) string { return fmt.Sprintf("%016x", xxh3.Hash(value)) }

func digest(c *call) error {
	e := c.Read(1)
	value, err := e.Text()
	c.Reply.BulkOrNull([]byte(digestOf(value)), e.Exists())
	return err
}

func delexKeys(args [][]byte) []engine.KeyUse {
	if len(args) > 2 && optionNamed(args[2])&optComparison != 0 {
		return []engine.KeyUse{{Index: 1, Flags: remove}}
	}
	return []engine.KeyUse{{Index: 1, Flags: destroy}}
}

func delex(c *call) error {
	if len(c.Args) != 2 && len(c.Args) != 4 {
		return c.ArityError()
	}
	e, passes := c.Write(1), true
	if len(c.Args) == 4 {
		e.CountRead()
	}
	if len(c.Args) == 4 && e.Exists() {
		comparison := optionNamed(c.Args[2]) & optComparison
		if e.Kind() != keyspace.String {
			return engine.Error("ERR Key should be of string type if conditions are specified")
		}
		if comparison == 0 {
			return engine.Error("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE")
		}
		var err error
		if passes, err = satisfies(comparison, e.Bytes(), c.Args[3]); err != nil {
			return err
		}
	}
	c.Reply.Flag(passes && deleteAndLog(c, e))
	return nil
}

func delifeq(c *call) error {
	e := c.Write(1)
	value, err := e.Text()
	c.Reply.Flag(err == nil && string(value) == string(c.Args[2]) && deleteAndLog(c, e))
	return err
}

// satisfies applies IFEQ or one of its like to a string.
func satisfies(comparison option, value, operand []byte) (bool, error) {
	if comparison&(optIfEq|optIfNe) != 0 {
		return (string(value) == string(operand)) == (comparison == optIfEq), nil
	}
	if len(operand) != 16 {
		return false, engine.Error("ERR must be exactly 16 hexadecimal characters")
	}
	return engine.Is(operand, digestOf(value)) == (comparison == optIfDigestEq), nil
}
