package resp

// AppendLower appends a name as Redis compares it: only ASCII letters are folded.
// Unicode would turn a Kelvin sign into k.
func AppendLower[Text string | []byte](dst []byte, text Text) []byte {
	for i := range len(text) {
		c := text[i]
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

// Lower is AppendLower as a string.
func Lower(text string) string { return string(AppendLower(nil, text)) }

// Strings writes a bulk string for each text.
func (w *Writer) Strings(texts ...string) {
	for _, text := range texts {
		w.String(text)
	}
}
