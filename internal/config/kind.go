package config

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

// A kind is a setting's type and range. Its errors reach clients through
// CONFIG SET, so they are worded as Redis's are.
type kind struct {
	accepts     string // For the docs.
	manyWords   bool   // The command line may give the value as several arguments.
	accumulates bool   // A repeated directive adds to the value, and an empty one clears it.
	// parse checks text and returns the form to keep.
	parse func(text string) (string, error)
}

// redisError is a text whose capitals and full stops are part of the protocol.
type redisError string

func (e redisError) Error() string { return string(e) }

var (
	count     = integer(0, math.MaxInt32)
	longCount = integer(0, math.MaxInt64)
	tcpPort   = integer(0, math.MaxUint16)
	byteSize  = size(0, math.MaxInt64)
)

var freeText = kind{accepts: "text", parse: func(text string) (string, error) { return text, nil }}

var yesNo = kind{accepts: "yes, no", parse: func(text string) (string, error) {
	if text = resp.Lower(text); text != "yes" && text != "no" {
		return "", errors.New("argument must be 'yes' or 'no'")
	}
	return text, nil
}}

func oneOf(choices ...string) kind {
	list := strings.Join(choices, ", ")
	return kind{accepts: list, parse: func(text string) (string, error) {
		text = resp.Lower(text)
		i := slices.IndexFunc(choices, func(choice string) bool { return resp.Lower(choice) == text })
		if i < 0 {
			return "", fmt.Errorf("argument(s) must be one of the following: %s", list)
		}
		return choices[i], nil
	}}
}

func integer(low, high int64) kind {
	accepts := fmt.Sprintf("%d to %d", low, high)
	if high == math.MaxInt64 {
		accepts = fmt.Sprintf("%d or more", low)
	}
	return kind{accepts: accepts, parse: func(text string) (string, error) {
		n, ok := parseInteger(text)
		if !ok {
			return "", errors.New("argument couldn't be parsed into an integer")
		}
		if n < low || n > high {
			return "", rangeError(low, high)
		}
		return text, nil
	}}
}

func size(lowBytes, highBytes uint64) kind {
	accepts := "size"
	if lowBytes > 0 {
		accepts = fmt.Sprintf("size, %d or more", lowBytes)
	}
	return kind{accepts: accepts, parse: func(text string) (string, error) {
		n, ok := parseSize(text)
		if !ok {
			return "", errors.New("argument must be a memory value")
		}
		if n < lowBytes || n > highBytes {
			return "", rangeError(lowBytes, highBytes)
		}
		return strconv.FormatUint(n, 10), nil
	}}
}

// clamped moves a valid number into a narrower range without complaint.
func (k kind) clamped(low, high int64) kind {
	parse := k.parse
	k.parse = func(text string) (string, error) {
		value, err := parse(text)
		if err != nil {
			return "", err
		}
		n, _ := parseInteger(value)
		return strconv.FormatInt(min(max(n, low), high), 10), nil
	}
	return k
}

func rangeError[T int64 | uint64](low, high T) error {
	return fmt.Errorf("argument must be between %d and %d inclusive", low, high)
}

// parseInteger takes only the shortest spelling: no plus sign or leading zero.
func parseInteger(text string) (int64, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == text
}

var unitBytes = map[string]uint64{
	"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30,
}

// parseSize reads digits and a unit, either of which may be missing. Overflow
// saturates: Redis wraps around, which can turn a huge limit into a tiny one.
func parseSize(text string) (uint64, bool) {
	suffix := strings.TrimLeft(text, "0123456789")
	unit, ok := unitBytes[resp.Lower(suffix)]
	if !ok {
		return 0, false
	}
	// ParseUint gives 0 for no digits and its maximum for too many.
	n, _ := strconv.ParseUint(strings.TrimSuffix(text, suffix), 10, 64)
	overflow, product := bits.Mul64(n, unit)
	if overflow != 0 {
		return math.MaxUint64, true
	}
	return product, true
}

// splitWords cuts at every space, so a doubled space makes an empty word, as
// it does in Redis's CONFIG SET.
func splitWords(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, " ")
}
