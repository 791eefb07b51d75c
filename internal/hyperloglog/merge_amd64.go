package hyperloglog

import "golang.org/x/sys/cpu"

func (r *Registers) mergeDense(other *Registers) {
	if cpu.X86.HasAVX2 {
		mergeVectors(r, other)
	} else {
		r.mergeWords(other)
	}
}

// mergeVectors is mergeWords in AVX2, without which PFMERGE cannot keep up with Redis's.
//
//go:noescape
func mergeVectors(r, other *Registers)
