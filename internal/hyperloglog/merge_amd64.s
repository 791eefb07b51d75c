#include "textflag.h"

// A block of 24 bytes is loaded as bytes 0-15 and 8-23, and spread so that each
// 32-bit lane holds four registers.
DATA spread<>+0(SB)/8, $0x8005040380020100
DATA spread<>+8(SB)/8, $0x800b0a0980080706
DATA spread<>+16(SB)/8, $0x8009080780060504
DATA spread<>+24(SB)/8, $0x800f0e0d800c0b0a
GLOBL spread<>(SB), RODATA|NOPTR, $32

// Each half is gathered into its first three lanes, and then the halves are joined.
DATA gather<>+0(SB)/8, $0x0908060504020100
DATA gather<>+8(SB)/8, $0x808080800e0d0c0a
GLOBL gather<>(SB), RODATA|NOPTR, $16

DATA join<>+0(SB)/8, $0x0707060504020100
GLOBL join<>(SB), RODATA|NOPTR, $8

// Registers 0 and 3 of a lane lie in different 16-bit halves, so one comparison serves both.
DATA fields<>+0(SB)/4, $0x00fc003f
DATA fields<>+4(SB)/4, $0x00000fc0
DATA fields<>+8(SB)/4, $0x0003f000
GLOBL fields<>(SB), RODATA|NOPTR, $12

// func mergeVectors(r, other *Registers)
TEXT ·mergeVectors(SB), NOSPLIT, $0-16
	MOVQ           r+0(FP), DI
	MOVQ           other+8(FP), SI
	LEAQ           12288(DI), CX
	VMOVDQU        spread<>(SB), Y8
	VBROADCASTI128 gather<>(SB), Y9
	VPMOVZXBD      join<>(SB), Y10
	VPBROADCASTD   fields<>+0(SB), Y11
	VPBROADCASTD   fields<>+4(SB), Y12
	VPBROADCASTD   fields<>+8(SB), Y13

block:
	VMOVDQU     (DI), X0
	VINSERTI128 $1, 8(DI), Y0, Y0
	VMOVDQU     (SI), X1
	VINSERTI128 $1, 8(SI), Y1, Y1
	VPSHUFB     Y8, Y0, Y0
	VPSHUFB     Y8, Y1, Y1

	VPAND   Y11, Y0, Y2
	VPAND   Y11, Y1, Y3
	VPMAXUW Y2, Y3, Y4
	VPAND   Y12, Y0, Y2
	VPAND   Y12, Y1, Y3
	VPMAXUD Y2, Y3, Y5
	VPAND   Y13, Y0, Y2
	VPAND   Y13, Y1, Y3
	VPMAXUD Y2, Y3, Y6
	VPOR    Y4, Y5, Y0
	VPOR    Y6, Y0, Y0

	VPSHUFB      Y9, Y0, Y0
	VPERMD       Y0, Y10, Y0
	VEXTRACTI128 $1, Y0, X1
	VMOVDQU      X0, (DI)
	VMOVQ        X1, 16(DI)

	ADDQ $24, DI
	ADDQ $24, SI
	CMPQ DI, CX
	JB   block
	VZEROUPPER
	RET
