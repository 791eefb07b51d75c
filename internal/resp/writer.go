package resp

import (
	"github.com/tidwall/redcon"

	"github.com/redpoll/redpoll/internal/numeric"
)

// A Writer encodes replies. A caller says what a value is, such as a map or a
// double, and the Writer knows how each version of the protocol spells it.
type Writer struct {
	Buffer
	RESP3 bool
}

// maxHeaderBytes holds a type byte, any number and a line end.
const maxHeaderBytes = 48

func (w *Writer) header(kind byte, n int64) {
	w.reserve(maxHeaderBytes)
	w.tail = appendHeader(w.tail, kind, n)
}

func appendHeader(b []byte, kind byte, n int64) []byte {
	if uint64(n) < 10 {
		return append(b, kind, '0'+byte(n), '\r', '\n')
	}
	return append(numeric.AppendInt(append(b, kind), n), '\r', '\n')
}

func (w *Writer) pick(resp2, resp3 byte) byte {
	if w.RESP3 {
		return resp3
	}
	return resp2
}

func (w *Writer) literal(text string) {
	w.reserve(len(text))
	w.tail = append(w.tail, text...)
}

// OK writes the usual acknowledgement.
func (w *Writer) OK() {
	w.reserve(maxHeaderBytes)
	w.tail = append(w.tail, "+OK\r\n"...)
}

// Queued acknowledges a command inside MULTI.
func (w *Writer) Queued() {
	w.reserve(maxHeaderBytes)
	w.tail = append(w.tail, "+QUEUED\r\n"...)
}

// Status writes a short simple string. Line breaks in it become spaces.
func (w *Writer) Status(text string) {
	w.reserve(len(text) + 3)
	w.tail = redcon.AppendString(w.tail, text)
}

// Error writes an error. Line breaks in it become spaces.
func (w *Writer) Error(text string) { w.Append(redcon.AppendError(nil, text)) }

// Int writes an integer.
func (w *Writer) Int(n int64) { w.header(':', n) }

// Count writes an integer.
func (w *Writer) Count(n int) { w.header(':', int64(n)) }

// Flag writes 1 or 0.
func (w *Writer) Flag(set bool) {
	if set {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// shortBulkBytes is the most that Bulk copies without a call.
const shortBulkBytes = 48

// shortHeaders holds the header of each short string, and in the last byte its length.
var shortHeaders = func() (headers [shortBulkBytes + 1][8]byte) {
	for size := range headers {
		headers[size][7] = byte(copy(headers[size][:], appendHeader(nil, '$', int64(size))))
	}
	return headers
}()

// Bulk writes a string of any bytes. It may read the spare capacity after them.
func (w *Writer) Bulk(p []byte) {
	const room = 8 + shortBulkBytes + 2
	size, used := len(p), len(w.tail)
	if size > shortBulkBytes || cap(p) < shortBulkBytes || cap(w.tail)-used < room {
		w.longBulk(p)
		return
	}
	// Copies of a fixed size are a few instructions. What they write too much is overwritten.
	out, header := (*[room]byte)(w.tail[used:used+room]), &shortHeaders[size]
	start := int(header[7] & 7)
	*(*[8]byte)(out[:]) = *header
	text, body := p[:shortBulkBytes], out[start:start+shortBulkBytes]
	*(*[16]byte)(body) = [16]byte(text)
	*(*[16]byte)(body[16:]) = [16]byte(text[16:])
	*(*[16]byte)(body[32:]) = [16]byte(text[32:])
	out[start+size], out[start+size+1] = '\r', '\n'
	w.tail = w.tail[:used+start+size+2]
}

func (w *Writer) longBulk(p []byte) {
	if len(p)+maxHeaderBytes <= cap(w.tail)-len(w.tail) {
		w.tail = append(append(appendHeader(w.tail, '$', int64(len(p))), p...), '\r', '\n')
		return
	}
	w.header('$', int64(len(p)))
	w.Append(p)
	w.literal("\r\n")
}

// String is Bulk for a string.
func (w *Writer) String(text string) { w.longBulk([]byte(text)) }

// BulkOrNull writes p if it was found, and null if not.
func (w *Writer) BulkOrNull(p []byte, found bool) {
	if found {
		w.Bulk(p)
	} else {
		w.Null()
	}
}

// Text writes text that is meant to be shown as it is.
func (w *Writer) Text(text string) {
	if !w.RESP3 {
		w.String(text)
		return
	}
	w.header('=', int64(len("txt:")+len(text)))
	w.literal("txt:")
	w.Append([]byte(text))
	w.literal("\r\n")
}

// Double writes a floating-point number.
func (w *Writer) Double(f float64) {
	var buffer [maxHeaderBytes]byte
	w.Decimal(numeric.AppendFloat(buffer[:0], f))
}

// Decimal writes a floating-point number that is already in digits.
func (w *Writer) Decimal(digits []byte) {
	if !w.RESP3 {
		w.Bulk(digits)
		return
	}
	w.literal(",")
	w.Append(digits)
	w.literal("\r\n")
}

// Null writes the absence of a string.
func (w *Writer) Null() { w.null("$-1\r\n") }

// NullArray writes the absence of an array.
func (w *Writer) NullArray() { w.null("*-1\r\n") }

func (w *Writer) null(resp2 string) {
	if w.RESP3 {
		w.literal("_\r\n")
	} else {
		w.literal(resp2)
	}
}

// Array starts an array of n elements.
func (w *Writer) Array(n int) { w.header('*', int64(n)) }

// Set starts a set of n elements.
func (w *Writer) Set(n int) { w.header(w.pick('*', '~'), int64(n)) }

// Push starts a message of n elements that answers no request.
func (w *Writer) Push(n int) { w.header(w.pick('*', '>'), int64(n)) }

// Map starts a map of n keys and their values.
func (w *Writer) Map(n int) {
	if w.RESP3 {
		w.header('%', int64(n))
	} else {
		w.Array(2 * n)
	}
}

// Pairs starts an array of n pairs, each of which begins with a call to Pair.
func (w *Writer) Pairs(n int) {
	if !w.RESP3 {
		n *= 2
	}
	w.Array(n)
}

// Pair starts an element of Pairs.
func (w *Writer) Pair() {
	if w.RESP3 {
		w.Array(2)
	}
}
