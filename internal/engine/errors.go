package engine

import (
	"bytes"
	"errors"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

// An Error is the text of an error reply, starting with its code word.
type Error = resp.Error

// Errors that many commands share.
const (
	ErrSyntax     Error = "ERR syntax error"
	ErrNotInteger Error = "ERR value is not an integer or out of range"
)

// ArityError is for handlers whose rule on the number of arguments is finer than Arity.
func (c *Call) ArityError() error { return arityError(c.Command) }

func arityError(c *Command) Error {
	return Error("ERR wrong number of arguments for '" + c.Name + "' command")
}

// Quote returns an argument as errors show it: up to a NUL, and at most limit bytes.
func Quote(arg []byte, limit int) string {
	arg, _, _ = bytes.Cut(arg[:min(len(arg), limit)], []byte{0})
	return string(arg)
}

// QuoteBytes is the usual limit for Quote.
const QuoteBytes = 128

func (e *Engine) unknownCommand(args [][]byte) Error {
	if parent := e.Commands.Find(args[0]); parent != nil {
		return Error("ERR unknown subcommand '" + Quote(args[1], QuoteBytes) + "'. Try " + strings.ToUpper(parent.Name) + " HELP.")
	}
	text := "ERR unknown command '" + Quote(args[0], QuoteBytes) + "'"
	if len(args) == 1 {
		return Error(text)
	}
	shown := ""
	for i := 1; i < len(args) && len(shown) < QuoteBytes; i++ {
		shown += "'" + Quote(args[i], QuoteBytes-len(shown)) + "' "
	}
	return Error(text + ", with args beginning with: " + shown)
}

// SubcommandError is for a subcommand whose options make no sense.
func (c *Call) SubcommandError() error {
	return Error("ERR unknown subcommand or wrong number of arguments for '" + Quote(c.Args[1], QuoteBytes) +
		"'. Try " + strings.ToUpper(string(c.Args[0])) + " HELP.")
}

// A CountedError passes on an error that the statistics have seen already.
type CountedError string

func (e CountedError) Error() string { return string(e) }

// replyError writes an error, and counts it.
func (e *Engine) replyError(c *Client, err error) {
	const maxErrorKinds = 128
	text := err.Error()
	c.Reply.Error(text)
	if _, counted := errors.AsType[CountedError](err); counted {
		return
	}
	e.Stats.ErrorReplies++
	kind, _, _ := strings.Cut(text[:min(len(text), 32)], " ")
	if len(kind) == min(len(text), 32) {
		kind = "ERR"
	}
	// Scripts choose their own words, so the kinds need a bound.
	if e.Stats.Errors == nil {
		e.Stats.Errors = map[string]int64{}
	} else if len(e.Stats.Errors) >= maxErrorKinds && e.Stats.Errors[kind] == 0 {
		kind = "OTHER"
	}
	e.Stats.Errors[strings.Clone(kind)]++
}
