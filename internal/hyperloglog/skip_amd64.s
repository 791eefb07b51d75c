#include "textflag.h"

// These turn 32 flags into 32 bytes: each byte takes a byte of flags, and tests one.
DATA flagBytes<>+0(SB)/8, $0x0000000000000000
DATA flagBytes<>+8(SB)/8, $0x0101010101010101
DATA flagBytes<>+16(SB)/8, $0x0202020202020202
DATA flagBytes<>+24(SB)/8, $0x0303030303030303
GLOBL flagBytes<>(SB), RODATA|NOPTR, $32

DATA masks<>+0(SB)/8, $0x8040201008040201
DATA masks<>+8(SB)/4, $0x0001fc3f
GLOBL masks<>(SB), RODATA|NOPTR, $12

// func skipVectors(codes []byte, index int) (bytes, registers int, split, lastTails uint64)
TEXT ·skipVectors(SB), NOSPLIT, $0-64
	MOVQ         codes_base+0(FP), SI
	MOVQ         codes_len+8(FP), CX
	MOVQ         index+24(FP), DI
	ANDQ         $-32, CX
	XORL         AX, AX               // bytes
	XORL         BX, BX               // registers
	XORL         DX, DX               // split
	XORL         R12, R12             // the last tails
	MOVL         $0xaaaaaaaa, R13     // odd bytes
	VMOVDQU      flagBytes<>(SB), Y8
	VPBROADCASTQ masks<>+0(SB), Y9
	VPBROADCASTB masks<>+8(SB), Y10   // the length in a head
	VPBROADCASTB masks<>+9(SB), Y11   // all but the length in a ranked code
	VPBROADCASTB masks<>+10(SB), Y12  // one
	VPXOR        Y13, Y13, Y13

stride:
	VMOVDQU   (SI)(AX*1), Y0
	VPCMPGTB  Y10, Y0, Y1    // like heads
	VPMOVMSKB Y1, R8
	MOVL      DX, R9
	NOTL      R9
	ANDL      R9, R8
	LEAL      (R8)(R8*1), R9
	ORL       R13, R9
	SUBL      R8, R9
	XORL      R13, R9
	ANDL      R8, R9         // heads
	LEAQ      (DX)(R9*2), R9 // tails, and above them the next split

	VMOVD        R9, X2
	VPBROADCASTD X2, Y2
	VPSHUFB      Y8, Y2, Y2
	VPAND        Y9, Y2, Y2
	VPCMPEQB     Y9, Y2, Y2  // tails
	VPCMPGTB     Y0, Y13, Y3
	VPAND        Y11, Y3, Y3
	VPOR         Y1, Y3, Y3
	VPANDN       Y3, Y2, Y3
	VPANDN       Y0, Y3, Y3
	VPADDB       Y12, Y3, Y3
	VPADDB       Y2, Y3, Y3  // lengths
	VPANDN       Y1, Y2, Y1
	VPAND        Y10, Y0, Y0
	VPAND        Y1, Y0, Y0  // their upper bytes

	VPSADBW      Y13, Y3, Y3
	VPSADBW      Y13, Y0, Y0
	VPSLLQ       $8, Y0, Y0
	VPADDQ       Y3, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDQ       X1, X0, X0
	VPUNPCKHQDQ  X0, X0, X1
	VPADDQ       X1, X0, X0
	VMOVQ        X0, R8
	ADDQ         BX, R8
	CMPQ         R8, DI
	JA           done

	MOVQ R8, BX
	MOVL R9, R12
	MOVQ R9, DX
	SHRQ $32, DX
	ADDQ $32, AX
	CMPQ AX, CX
	JB   stride

done:
	// The flags of the last two bytes go where a word has them.
	MOVQ R12, R8
	SHRQ $31, R12
	SHLQ $56, R12
	ANDL $0x40000000, R8
	SHLQ $18, R8
	ORQ  R8, R12
	MOVQ AX, bytes+32(FP)
	MOVQ BX, registers+40(FP)
	MOVQ DX, split+48(FP)
	MOVQ R12, lastTails+56(FP)
	VZEROUPPER
	RET
