package resp

// FillKeyed makes a placeholder a map of n keys, which RESP2 spells as an array
// of pairs. Each key follows a call to Keyed.
func (w *Writer) FillKeyed(at Placeholder, n int) { w.fill(at, w.pick('*', '%'), n) }

// Keyed starts an element of FillKeyed.
func (w *Writer) Keyed() {
	if !w.RESP3 {
		w.Array(2)
	}
}
