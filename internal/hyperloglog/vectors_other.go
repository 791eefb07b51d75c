//go:build !amd64

package hyperloglog

func (r *Registers) mergeDense(other *Registers) { r.mergeWords(other) }

func skipFar([]byte, int) progress { return progress{} }
