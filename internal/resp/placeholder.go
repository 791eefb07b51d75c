package resp

import (
	"github.com/tidwall/redcon"

	"github.com/redpoll/redpoll/internal/numeric"
)

// A Placeholder stands for the start of an array or a set whose length is not
// known yet.
type Placeholder int

// Later leaves a placeholder. Nested ones must be filled innermost first.
func (w *Writer) Later() Placeholder {
	w.reserve(maxHeaderBytes)
	at := w.Len()
	w.tail = w.tail[:len(w.tail)+maxHeaderBytes]
	return Placeholder(at)
}

// FillArray makes a placeholder an array of n elements.
func (w *Writer) FillArray(at Placeholder, n int) { w.fill(at, '*', n) }

// FillSet makes a placeholder a set of n elements.
func (w *Writer) FillSet(at Placeholder, n int) { w.fill(at, w.pick('*', '~'), n) }

// FillKeyed makes a placeholder a map of n keys, which RESP2 spells as an array
// of pairs. Each key follows a call to Keyed.
func (w *Writer) FillKeyed(at Placeholder, n int) { w.fill(at, w.pick('*', '%'), n) }

// Keyed starts an element of FillKeyed.
func (w *Writer) Keyed() {
	if !w.RESP3 {
		w.Array(2)
	}
}

// FillScan makes a placeholder the start of a scan's reply: a cursor and n elements.
func (w *Writer) FillScan(at Placeholder, cursor uint64, n int) {
	var digits, buffer [maxHeaderBytes]byte
	head := redcon.AppendBulk(redcon.AppendArray(buffer[:0], 2), numeric.AppendInt(digits[:0], int64(cursor)))
	w.replace(int(at), maxHeaderBytes, redcon.AppendArray(head, n))
}

func (w *Writer) fill(at Placeholder, kind byte, n int) {
	var buffer [maxHeaderBytes]byte
	w.replace(int(at), maxHeaderBytes, appendHeader(buffer[:0], kind, int64(n)))
}
