#include "backends/vulkan/spirv.h"

#include <string.h>

#define MAGIC 0x07230203
#define HEADER_WORDS 5
#define ANY UINT32_MAX

enum {
	OP_ENTRY_POINT = 15,
	OP_EXECUTION_MODE = 16,
	OP_CONSTANT = 43,
	OP_CONSTANT_COMPOSITE = 44,
	OP_SPEC_CONSTANT = 50,
	OP_SPEC_CONSTANT_COMPOSITE = 51,
	OP_FUNCTION = 54,
	OP_DECORATE = 71,
	OP_EXECUTION_MODE_ID = 331,

	MODEL_COMPUTE = 5,
	MODE_LOCAL_SIZE = 17,
	MODE_LOCAL_SIZE_ID = 38,
	DECORATION_SPEC_ID = 1,
	DECORATION_BUILT_IN = 11,
	BUILT_IN_WORKGROUP_SIZE = 25,
};

/* An instruction of at least `length` words, and its first two operands, or ANY. */
struct pattern {
	uint32_t opcode, length, first, second;
};

static uint32_t length_of(const uint32_t *instruction)
{
	return *instruction >> 16;
}

/* The next match after `last`, which may be NULL, up to and with the first function. */
static const uint32_t *find(struct gt_spirv code, const uint32_t *last, struct pattern wanted)
{
	if (code.count < HEADER_WORDS || code.words[0] != MAGIC)
		return NULL;
	for (size_t at = last ? (size_t)(last - code.words) + length_of(last) : HEADER_WORDS;
	     at < code.count; at += length_of(code.words + at)) {
		const uint32_t *instruction = code.words + at;
		uint32_t opcode = *instruction & 0xffff, length = length_of(instruction);

		if (!length || length > code.count - at)
			break;
		if (opcode == wanted.opcode && length >= wanted.length &&
		    (wanted.first == ANY || instruction[1] == wanted.first) &&
		    (wanted.second == ANY || instruction[2] == wanted.second))
			return instruction;
		if (opcode == OP_FUNCTION)
			break;
	}
	return NULL;
}

static const struct pattern compute_entry = {OP_ENTRY_POINT, 4, MODEL_COMPUTE, ANY};

size_t gt_spirv_declarations(struct gt_spirv code)
{
	if (!find(code, NULL, compute_entry))
		return 0;

	const uint32_t *function = find(code, NULL, (struct pattern){OP_FUNCTION, 1, ANY, ANY});

	return function ? (size_t)(function - code.words) : code.count;
}

uint32_t gt_spirv_hash(struct gt_spirv code)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < code.count; i++) {
		hash = (hash ^ code.words[i]) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	return (uint32_t)hash;
}

/* 0 when it is no plain constant. */
static uint32_t constant_value(struct gt_spirv code, uint32_t id, gt_spirv_specialise *specialise,
			       void *context)
{
	const uint32_t *fixed = find(code, NULL, (struct pattern){OP_CONSTANT, 4, ANY, id});
	const uint32_t *open = find(code, NULL, (struct pattern){OP_SPEC_CONSTANT, 4, ANY, id});
	const uint32_t *number =
		find(code, NULL, (struct pattern){OP_DECORATE, 4, id, DECORATION_SPEC_ID});
	uint32_t value = fixed ? fixed[3] : open ? open[3] : 0;

	if (open && number)
		specialise(context, number[3], &value);
	return value;
}

/* The id of the constant that overrides every entry point's own size, or 0. */
static uint32_t built_in_size(struct gt_spirv code)
{
	const struct pattern built_in = {OP_DECORATE, 4, ANY, DECORATION_BUILT_IN};

	for (const uint32_t *each = NULL; (each = find(code, each, built_in));)
		if (each[3] == BUILT_IN_WORKGROUP_SIZE)
			return each[1];
	return 0;
}

static uint32_t entry_id(struct gt_spirv code, const char *name)
{
	size_t size = strlen(name) + 1;

	for (const uint32_t *each = NULL; (each = find(code, each, compute_entry));)
		if (size <= (length_of(each) - 3) * sizeof(*each) && !memcmp(each + 3, name, size))
			return each[2];
	return 0;
}

bool gt_spirv_group_size(struct gt_spirv code, const char *entry, gt_spirv_specialise *specialise,
			 void *context, uint64_t size[3])
{
	uint32_t id = entry_id(code, entry), built_in = built_in_size(code);
	/* In each of these the three sizes start at the fourth word. */
	const struct pattern places[] = {{OP_SPEC_CONSTANT_COMPOSITE, 6, ANY, built_in},
					 {OP_CONSTANT_COMPOSITE, 6, ANY, built_in},
					 {OP_EXECUTION_MODE_ID, 6, id, MODE_LOCAL_SIZE_ID},
					 {OP_EXECUTION_MODE, 6, id, MODE_LOCAL_SIZE}};

	for (size_t i = built_in ? 0 : 2, end = i + 2; id && i < end; i++) {
		const uint32_t *place = find(code, NULL, places[i]);

		for (int axis = 0; place && axis < 3; axis++)
			size[axis] = places[i].opcode == OP_EXECUTION_MODE
					     ? place[3 + axis]
					     : constant_value(code, place[3 + axis], specialise,
							      context);
		if (place)
			return size[0] && size[1] && size[2];
	}
	return false;
}
