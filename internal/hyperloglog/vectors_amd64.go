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

// skipFar starts the work of skipRuns, where it can do so in longer strides.
func skipFar(codes []byte, index int) (p progress) {
	if len(codes) >= 32 && cpu.X86.HasAVX2 {
		p.bytes, p.registers, p.split, p.lastTails = skipVectors(codes, index)
	}
	return p
}

// skipVectors is the loop of skipRuns, 32 bytes at a time.
//
//go:noescape
func skipVectors(codes []byte, index int) (bytes, registers int, split, lastTails uint64)
