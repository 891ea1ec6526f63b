/* SPDX-License-Identifier: GPL-2.0 */
/* An x86-64 instruction, reduced to what it does to addresses. */
#ifndef ADDRTRACE_INSTRUCTION_H
#define ADDRTRACE_INSTRUCTION_H

#include "names/image.h"

/* The general registers, by their numbers in DWARF. */
enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	REGISTERS = 16,
	RIP = REGISTERS, /* as a base, with the whole address in the operand's number */
	NO_REGISTER,
};

#define CALLER_SAVED 0x0f37
#define WORD_BYTES   8

enum operation {
	OPERATION_OTHER,
	OPERATION_NOTHING,
	OPERATION_MOVE,
	OPERATION_MAYBE_MOVE,
	OPERATION_ADDRESS,
	OPERATION_ADD,
	OPERATION_SUBTRACT,
	OPERATION_SCALE, /* by the factor */
	OPERATION_MULTIPLY,
	OPERATION_MASK,
	OPERATION_PUSH,
	OPERATION_POP,
	OPERATION_LEAVE,
	OPERATION_CALL,
	OPERATION_BRANCH,
	/* The next instruction does not follow from the rest. */
	OPERATION_JUMP,
	OPERATION_RETURN,
	OPERATION_TRAP,
};

enum operand_kind {
	OPERAND_OTHER,
	OPERAND_REGISTER,
	OPERAND_CONSTANT, /* the target, for a jump or a call */
	OPERAND_MEMORY,
};

struct operand {
	__s64 number; /* the constant, or the displacement */
	__u8 kind;
	__u8 size;
	__u8 base; /* or the register itself */
	__u8 index;
	__u8 scale;
	bool thread_relative;
};

struct instruction {
	struct span span;
	struct operand to; /* the first two operands, as Intel orders them */
	struct operand from;
	struct operand memory; /* what it accesses, apart from pushing and popping */
	__s64 factor;
	__u16 written; /* a bit for each register */
	__u8 operation;
	bool stores; /* to @memory */
	bool uses_stack;
};

/* Fails if there is no code at @address. */
bool instruction_decode(struct instruction *instruction, const struct image *image, __u64 address);

/* @size bytes of the file that are loaded at @address, or NULL. It may lower @size. */
const void *image_bytes_at(const struct image *image, __u64 address, size_t *size);

#endif
