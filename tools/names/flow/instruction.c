// SPDX-License-Identifier: GPL-2.0
#include "names/flow/instruction.h"

#include <Zydis/Zydis.h>

/* The processor's numbering is another. */
static const __u8 dwarf_numbers[REGISTERS] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
					       8,   9,	 10,  11,  12,	13,  14,  15 };

const void *image_bytes_at(const struct image *image, __u64 address, size_t *size)
{
	size_t length = g_mapped_file_get_length(image->file->memory);

	for (unsigned int i = 0; i < image->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
		__u64 offset = address - segment->p_vaddr + segment->p_offset;

		if (address - segment->p_vaddr < segment->p_filesz && offset < length) {
			*size = MIN(*size, length - offset);
			return g_mapped_file_get_contents(image->file->memory) + offset;
		}
	}
	return NULL;
}

static __u8 number_of(ZydisRegister name)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
		return dwarf_numbers[whole - ZYDIS_REGISTER_RAX];
	return name == ZYDIS_REGISTER_RIP ? RIP : NO_REGISTER;
}

static struct operand memory_operand(const ZydisDecodedOperandMem *memory, __u8 size, __u64 next)
{
	struct operand operand = {
		memory->disp.value,
		OPERAND_MEMORY,
		size,
		number_of(memory->base),
		number_of(memory->index),
		memory->scale,
		memory->segment == ZYDIS_REGISTER_FS,
	};

	if (operand.base == RIP)
		operand.number += (__s64)next;
	/* A gather's indexes are in a vector, and what lies behind gs is the kernel's. */
	if (memory->type == ZYDIS_MEMOP_TYPE_VSIB || memory->segment == ZYDIS_REGISTER_GS)
		operand.kind = OPERAND_OTHER;
	return operand;
}

static struct operand operand_of(const ZydisDecodedOperand *operand, __u64 next)
{
	__u8 size = MIN(operand->size / 8, G_MAXUINT8);

	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		return memory_operand(&operand->mem, size, next);
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return (struct operand){ (__s64)(operand->imm.value.u +
						 (operand->imm.is_relative ? next : 0)),
					 OPERAND_CONSTANT, size };
	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	    number_of(operand->reg.value) < REGISTERS)
		return (struct operand){ 0, OPERAND_REGISTER, size, number_of(operand->reg.value) };
	return (struct operand){ .size = size };
}

static enum operation by_category(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
		return OPERATION_NOTHING;
	case ZYDIS_CATEGORY_CMOV:
		return OPERATION_MAYBE_MOVE;
	case ZYDIS_CATEGORY_PUSH:
		return OPERATION_PUSH;
	case ZYDIS_CATEGORY_POP:
		return OPERATION_POP;
	case ZYDIS_CATEGORY_CALL:
		return OPERATION_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return OPERATION_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return OPERATION_JUMP;
	case ZYDIS_CATEGORY_RET:
		return OPERATION_RETURN;
	default:
		return OPERATION_OTHER;
	}
}

static enum operation scale_by(struct instruction *instruction, struct operand from, __u64 factor)
{
	instruction->from = from;
	instruction->factor = (__s64)factor;
	return OPERATION_SCALE;
}

static enum operation with_constant(struct instruction *instruction, enum operation operation,
				    __s64 constant)
{
	instruction->from = (struct operand){ constant, OPERAND_CONSTANT };
	return operation;
}

/* It may rewrite the operands, so that one operation serves several instructions. */
static enum operation operation_of(struct instruction *instruction,
				   const ZydisDecodedInstruction *decoded,
				   const ZydisDecodedOperand *operands)
{
	const struct operand to = instruction->to, from = instruction->from;
	bool on_itself = to.kind == OPERAND_REGISTER && from.kind == to.kind &&
			 from.base == to.base;

	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		return OPERATION_MOVE;
	case ZYDIS_MNEMONIC_LEA:
		return OPERATION_ADDRESS;
	case ZYDIS_MNEMONIC_ADD:
		return OPERATION_ADD;
	case ZYDIS_MNEMONIC_SUB:
		return OPERATION_SUBTRACT;
	case ZYDIS_MNEMONIC_INC:
		return with_constant(instruction, OPERATION_ADD, 1);
	case ZYDIS_MNEMONIC_DEC:
		return with_constant(instruction, OPERATION_SUBTRACT, 1);
	case ZYDIS_MNEMONIC_XOR:
		return on_itself ? with_constant(instruction, OPERATION_MOVE, 0) : OPERATION_OTHER;
	case ZYDIS_MNEMONIC_NEG:
		return scale_by(instruction, to, G_MAXUINT64);
	case ZYDIS_MNEMONIC_SHL:
		if (from.kind != OPERAND_CONSTANT)
			return OPERATION_OTHER;
		return scale_by(instruction, to, 1ULL << (from.number & 63));
	case ZYDIS_MNEMONIC_IMUL:
		if (decoded->operand_count_visible == 3)
			return scale_by(instruction, from, operands[2].imm.value.u);
		return decoded->operand_count_visible == 2 ? OPERATION_MULTIPLY : OPERATION_OTHER;
	case ZYDIS_MNEMONIC_AND:
		return from.kind == OPERAND_CONSTANT ? OPERATION_MASK : OPERATION_OTHER;
	case ZYDIS_MNEMONIC_LEAVE:
		return OPERATION_LEAVE;
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_HLT:
		return OPERATION_TRAP;
	default:
		return by_category(decoded);
	}
}

/* Of the two accesses of a string instruction, a sample does not say which it is. */
static void add_effects(struct instruction *instruction, const ZydisDecodedOperand *operands,
			size_t count)
{
	unsigned int nr_accesses = 0;

	for (const ZydisDecodedOperand *operand = operands; operand < operands + count; operand++) {
		struct operand plain = operand_of(operand, instruction->span.to);
		bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
		bool hidden = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;

		if (plain.kind == OPERAND_REGISTER && writes)
			instruction->written |= 1 << plain.base;
		if (plain.kind != OPERAND_MEMORY || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
			continue;
		if (hidden && (plain.base == RSP || plain.base == RBP)) {
			instruction->uses_stack = true;
		} else {
			instruction->memory = nr_accesses++ || hidden ? (struct operand){} : plain;
			instruction->stores = writes;
		}
	}
}

bool instruction_decode(struct instruction *instruction, const struct image *image, __u64 address)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	size_t size = ZYDIS_MAX_INSTRUCTION_LENGTH;
	const void *bytes = image_bytes_at(image, address, &size);
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!bytes || gelf_getclass(image->file->elf) != ELFCLASS64 ||
	    ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands)))
		return false;
	*instruction = (struct instruction){ { address, address + decoded.length } };
	if (decoded.operand_count > 0)
		instruction->to = operand_of(&operands[0], instruction->span.to);
	if (decoded.operand_count > 1)
		instruction->from = operand_of(&operands[1], instruction->span.to);
	instruction->operation = operation_of(instruction, &decoded, operands);
	add_effects(instruction, operands, decoded.operand_count);
	return true;
}
