package harness

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Kind is a reply's first byte.
type Kind byte

// The kinds of RESP2 and RESP3.
const (
	Status    Kind = '+'
	Error     Kind = '-'
	Integer   Kind = ':'
	Bulk      Kind = '$'
	Array     Kind = '*'
	Null      Kind = '_'
	Double    Kind = ','
	Boolean   Kind = '#'
	BigNumber Kind = '('
	BulkError Kind = '!'
	Verbatim  Kind = '='
	Map       Kind = '%'
	Set       Kind = '~'
	Push      Kind = '>'
)

// Reply is one reply, uninterpreted. Numbers stay text and a length has only one accepted
// spelling, so two replies are Equal exactly when their bytes were.
type Reply struct {
	Kind  Kind
	Nil   bool // RESP2's length of -1
	Text  string
	Elems []Reply // a map's keys and values alternate
}

var errBrokenReply = errors.New("reply breaks off")

func readReply(in *bufio.Reader) (Reply, error) {
	line, err := in.ReadString('\n')
	if err != nil {
		if line != "" {
			return Reply{}, fmt.Errorf("%w at %q: %w", errBrokenReply, line, err)
		}
		return Reply{}, err
	}
	head, ok := strings.CutSuffix(line, "\r\n")
	if !ok || head == "" {
		return Reply{}, fmt.Errorf("malformed reply line %q", line)
	}
	r, rest := Reply{Kind: Kind(head[0])}, head[1:]
	switch r.Kind {
	case Status, Error, Integer, Null, Double, Boolean, BigNumber:
		r.Text = rest
		return r, nil
	case Bulk, BulkError, Verbatim, Array, Map, Set, Push:
	default:
		return r, fmt.Errorf("unknown kind of reply %q", line)
	}

	n, err := strconv.Atoi(rest)
	if err != nil || n < -1 || strconv.Itoa(n) != rest || n == -1 && r.Kind != Bulk && r.Kind != Array {
		return r, fmt.Errorf("malformed length %q", line)
	}
	switch {
	case n == -1:
		r.Nil = true
	case r.Kind == Bulk || r.Kind == BulkError || r.Kind == Verbatim:
		body := make([]byte, n+2)
		if _, err := io.ReadFull(in, body); err != nil {
			return r, fmt.Errorf("%w in the string after %q: %w", errBrokenReply, line, err)
		}
		if string(body[n:]) != "\r\n" {
			return r, fmt.Errorf("string after %q does not end in CRLF", line)
		}
		r.Text = string(body[:n])
	default:
		if r.Kind == Map {
			n *= 2
		}
		for i := range n {
			elem, err := readReply(in)
			if err != nil {
				return r, fmt.Errorf("%w in element %d after %q: %w", errBrokenReply, i, line, err)
			}
			r.Elems = append(r.Elems, elem)
		}
	}
	return r, nil
}

// Equal reports whether the two replies had the same bytes.
func (r Reply) Equal(other Reply) bool {
	return r.Kind == other.Kind && r.Nil == other.Nil && r.Text == other.Text &&
		slices.EqualFunc(r.Elems, other.Elems, Reply.Equal)
}

// UnsignedZeros returns r with each "-0" as "0". Whether Redis keeps that sign in a
// score depends on how the sorted set was once encoded.
func (r Reply) UnsignedZeros() Reply {
	if r.Text == "-0" {
		r.Text = "0"
	}
	r.Elems = slices.Clone(r.Elems)
	for i, elem := range r.Elems {
		r.Elems[i] = elem.UnsignedZeros()
	}
	return r
}

// Texts returns the scalars in r, depth first.
func (r Reply) Texts() []string {
	switch r.Kind {
	case Array, Map, Set, Push:
		var texts []string
		for _, elem := range r.Elems {
			texts = append(texts, elem.Texts()...)
		}
		return texts
	default:
		return []string{r.Text}
	}
}

// Field returns the value under name in a map, or in the flat array that stands for one in RESP2.
func (r Reply) Field(name string) Reply {
	for i := 0; i+1 < len(r.Elems); i += 2 {
		if r.Elems[i].Text == name {
			return r.Elems[i+1]
		}
	}
	return Reply{}
}

// Sorted returns r with its elements in a canonical order, moving them in groups of width.
func (r Reply) Sorted(width int) Reply {
	groups := slices.Collect(slices.Chunk(r.Elems, width))
	slices.SortFunc(groups, func(a, b []Reply) int { return slices.CompareFunc(a, b, compare) })
	r.Elems = slices.Concat(groups...)
	return r
}

func compare(a, b Reply) int {
	if order := strings.Compare(a.Text, b.Text); order != 0 {
		return order
	}
	if a.Nil != b.Nil {
		if a.Nil {
			return -1
		}
		return 1
	}
	if a.Kind != b.Kind {
		return int(a.Kind) - int(b.Kind)
	}
	return slices.CompareFunc(a.Elems, b.Elems, compare)
}

// Shape returns r with its types and nesting only. Errors keep their text.
func (r Reply) Shape() Reply {
	if r.Kind == Error || r.Kind == Null || r.Nil {
		return r
	}
	shape := Reply{Kind: r.Kind, Text: "?"}
	for _, elem := range r.Elems {
		shape.Elems = append(shape.Elems, elem.Shape())
	}
	return shape
}

// String writes r on one line, much as redis-cli would, but with every type and null distinct.
func (r Reply) String() string {
	switch r.Kind {
	case Status:
		if r.Text != "" && strings.Trim(r.Text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
			return r.Text
		}
		return "(status) " + strconv.QuoteToASCII(r.Text)
	case Error:
		return "(error) " + r.Text
	case Integer:
		return "(integer) " + r.Text
	case Double:
		return "(double) " + r.Text
	case Boolean:
		return "(boolean) " + r.Text
	case BigNumber:
		return "(big number) " + r.Text
	case Null:
		return "(null)" + r.Text
	case BulkError:
		return "(bulk error) " + strconv.QuoteToASCII(r.Text)
	case Verbatim:
		return "(verbatim) " + strconv.QuoteToASCII(r.Text)
	case Bulk:
		if r.Nil {
			return "(nil)"
		}
		return strconv.QuoteToASCII(r.Text)
	case Array:
		if r.Nil {
			return "(nil array)"
		}
		return "[" + r.join(", ") + "]"
	case Set:
		return "(set) [" + r.join(", ") + "]"
	case Push:
		return "(push) [" + r.join(", ") + "]"
	case Map:
		return "{" + r.join(": ") + "}"
	default:
		return "(nothing)"
	}
}

func (r Reply) join(withinPair string) string {
	var out strings.Builder
	for i, elem := range r.Elems {
		if i%2 == 1 {
			out.WriteString(withinPair)
		} else if i > 0 {
			out.WriteString(", ")
		}
		out.WriteString(elem.String())
	}
	return out.String()
}
