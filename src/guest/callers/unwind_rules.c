/*
 * Reads .eh_frame. libgcc's unwinder does that anew for each frame of each walk, which takes longer
 * than a launch, and has no way to give out a rule that could be kept.
 */
#include "guest/callers/internal.h"

#define FRAME_POINTER 6
#define STACK_POINTER 7
#define RETURN_ADDRESS 16
#define MOST_REMEMBERED 8
/* Version 1, and the encodings that every linker uses: a table of pairs of 32-bit offsets. */
#define USUAL_HEADER "\x01\x1b\x03\x3b"
#define RELATIVE_32_BITS 0x1b
#define PLUS_FRAME_POINTER 0x76
#define DEREFERENCE 0x06
/* In place of a register's number. */
#define REALIGNED 100

enum instruction {
	NOP = 0x00,
	ADVANCE_1 = 0x02,
	ADVANCE_2 = 0x03,
	ADVANCE_4 = 0x04,
	UNDEFINED = 0x07,
	SAME_VALUE = 0x08,
	IN_REGISTER = 0x09,
	REMEMBER = 0x0a,
	RECALL = 0x0b,
	DEFINE_FRAME = 0x0c,
	DEFINE_REGISTER = 0x0d,
	DEFINE_OFFSET = 0x0e,
	DEFINE_EXPRESSION = 0x0f,
	EXPRESSION = 0x10,
	ARGUMENTS_SIZE = 0x2e,
	/* These have an operand in their low six bits. */
	ADVANCE = 0x40,
	SAVED = 0x80,
	RESTORE = 0xc0
};

struct row {
	uint64_t base, offset, saved_words;
	bool lost_frame_pointer, lost_return_address;
};

struct program {
	const uint8_t *at, *end;
	uintptr_t address;
	struct row row, remembered[MOST_REMEMBERED];
	size_t depth;
};

static uint64_t take_fixed(struct program *program, size_t size)
{
	uint64_t number = 0;

	memcpy(&number, program->at, size);
	program->at += size;
	return number;
}

static uint64_t take_number(struct program *program)
{
	uint64_t number = 0;

	for (int shift = 0; program->at < program->end && shift < 64; shift += 7) {
		number |= (uint64_t)(*program->at & 0x7f) << shift;
		if (!(*program->at++ & 0x80))
			break;
	}
	return number;
}

static void skip_block(struct program *program)
{
	uint64_t size = take_number(program);

	program->at += size;
}

static void set_register(struct row *row, uint64_t number, uint64_t saved_words, bool lost)
{
	if (number == FRAME_POINTER) {
		row->saved_words = saved_words;
		row->lost_frame_pointer = lost;
	} else if (number == RETURN_ADDRESS) {
		row->lost_return_address = lost;
	}
}

/* The only one that is understood is a word just below the frame pointer. */
static void define_by_expression(struct program *program)
{
	const uint8_t *at = program->at;

	program->row.base = UINT64_MAX;
	if (program->end - at >= 4 && at[0] == 3 && at[1] == PLUS_FRAME_POINTER &&
	    at[2] >> 6 == 1 && at[3] == DEREFERENCE) {
		program->row.base = REALIGNED;
		program->row.offset = 0x80u - at[2];
	}
	skip_block(program);
}

static bool step(struct program *program)
{
	struct row *row = &program->row;
	uint8_t byte = *program->at++, operand = byte & 0x3f;

	switch (byte & 0xc0 ? byte & 0xc0 : byte) {
	case ADVANCE:
		program->address += operand;
		return true;
	case ADVANCE_1:
	case ADVANCE_2:
	case ADVANCE_4:
		program->address += take_fixed(program, (size_t)1 << (byte - ADVANCE_1));
		return true;
	case SAVED:
		set_register(row, operand, take_number(program), false);
		return true;
	case RESTORE:
		set_register(row, operand, 0, false);
		return true;
	case UNDEFINED:
	case SAME_VALUE:
		set_register(row, take_number(program), 0, byte == UNDEFINED);
		return true;
	case IN_REGISTER:
		set_register(row, take_number(program), 0, true);
		take_number(program);
		return true;
	case EXPRESSION:
		set_register(row, take_number(program), 0, true);
		skip_block(program);
		return true;
	case REMEMBER:
		if (program->depth == MOST_REMEMBERED)
			return false;
		program->remembered[program->depth++] = *row;
		return true;
	case RECALL:
		if (!program->depth)
			return false;
		*row = program->remembered[--program->depth];
		return true;
	case DEFINE_FRAME:
		row->base = take_number(program);
		row->offset = take_number(program);
		return true;
	case DEFINE_REGISTER:
		row->base = take_number(program);
		return true;
	case DEFINE_OFFSET:
		row->offset = take_number(program);
		return true;
	case DEFINE_EXPRESSION:
		define_by_expression(program);
		return true;
	case ARGUMENTS_SIZE:
		take_number(program);
		return true;
	default:
		return byte == NOP;
	}
}

static bool run(struct program *program, uintptr_t address)
{
	while (program->at < program->end && program->address <= address)
		if (!step(program))
			return false;
	return true;
}

/* Gives the entry's second word. */
static uint32_t open_entry(struct program *program, const uint8_t *entry)
{
	program->at = entry;

	uint64_t length = take_fixed(program, 4);

	program->end = length == UINT32_MAX ? entry : program->at + length;
	return (uint32_t)take_fixed(program, 4);
}

/* Up to its instructions. Addresses must be relative, and offsets count words downward. */
static bool open_common_entry(struct program *program, const uint8_t *entry)
{
	if (open_entry(program, entry) || program->end == entry)
		return false;

	const char *augmentation = (const char *)program->at + 1;

	program->at += strlen(augmentation) + 2;
	if (*augmentation != 'z' || augmentation[strlen(augmentation) - 1] != 'R' ||
	    take_number(program) != 1 || take_number(program) != 0x78 ||
	    take_number(program) != RETURN_ADDRESS)
		return false;
	skip_block(program);
	return program->at <= program->end && program->at[-1] == RELATIVE_32_BITS;
}

static const uint8_t *find_entry(const uint8_t *header, uintptr_t address)
{
	if (!header || memcmp(header, USUAL_HEADER, 4) != 0)
		return NULL;

	const int32_t *table = (const void *)(header + 12);
	size_t low = 0, high = GT_FIELD(uint32_t, header, 8);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if ((uintptr_t)(header + table[2 * middle]) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? header + table[2 * low - 1] : NULL;
}

bool gt_unwind_rule_find(const void *header, uintptr_t address, struct gt_unwind_rule *rule)
{
	const uint8_t *entry = find_entry(header, address);
	struct program program = {0};
	const struct row *row = &program.row;

	if (!entry || !open_common_entry(&program, entry + 4 - open_entry(&program, entry)) ||
	    !run(&program, address))
		return false;
	open_entry(&program, entry);
	program.address = (uintptr_t)(entry + 8 + (int32_t)take_fixed(&program, 4));
	if (address - program.address >= take_fixed(&program, 4))
		return false;
	skip_block(&program);
	if (!run(&program, address) || row->lost_return_address)
		return false;
	if (row->base == REALIGNED) {
		*rule = (struct gt_unwind_rule){-(int32_t)row->offset, 0, GT_THROUGH_FRAME_POINTER};
		return true;
	}
	if (row->lost_frame_pointer || (row->base != FRAME_POINTER && row->base != STACK_POINTER) ||
	    row->offset > INT32_MAX || row->saved_words > INT16_MAX / 8)
		return false;
	*rule = (struct gt_unwind_rule){(int32_t)row->offset, (int16_t)(-8 * (int)row->saved_words),
					row->base == FRAME_POINTER ? GT_FROM_FRAME_POINTER
								   : GT_FROM_STACK_POINTER};
	return true;
}
