/* Group sizes in SPIR-V, in each of the forms that compilers write. */
#include "unit.h"

/* As source, since the back end may be left out of the build. */
#include "backends/vulkan/spirv.c" /* NOLINT(bugprone-suspicious-include) */
#include "base/memory.h"

#define OP(opcode, ...)                                                                            \
	(uint32_t)(sizeof((uint32_t[]){__VA_ARGS__}) / 4 + 1) << 16 | (opcode), __VA_ARGS__
#define HEADER 0x07230203, 0x10000, 0, 99, 0
#define CODE(words) ((struct gt_spirv){words, sizeof(words) / sizeof(*(words))})

/* Entry point "a" is 1 and has literal sizes; "b" is 2 and has constants, the first of them open.
 */
#define ENTRIES                                                                                    \
	OP(15, 5, 1, 'a'), OP(15, 5, 2, 'b'), OP(16, 1, 17, 8, 4, 2), OP(331, 2, 38, 10, 11, 11),  \
		OP(71, 10, 1, 7), OP(50, 3, 10, 16), OP(43, 3, 11, 1)

static const uint32_t plain[] = {HEADER, ENTRIES, OP(54, 4, 1, 0, 5)};
static const uint32_t overridden[] = {HEADER, ENTRIES, OP(71, 12, 11, 25),
				      OP(51, 6, 12, 11, 10, 11)};
static const uint32_t computed[] = {HEADER, ENTRIES, OP(71, 12, 11, 25), OP(52, 3, 13, 128, 10, 10),
				    OP(51, 6, 12, 13, 11, 11)};

static void set_constant_7(void *to, uint32_t constant, uint32_t *value)
{
	if (to && constant == 7)
		*value = *(const uint32_t *)to;
}

static void assert_size(struct gt_spirv code, const char *entry, uint32_t *constant,
			const uint64_t *expected)
{
	uint64_t size[3];

	assert_true(gt_spirv_group_size(code, entry, set_constant_7, constant, size));
	assert_memory_equal(size, expected, sizeof(size));
}

TEST(sizes)
{
	uint64_t size[3];

	assert_size(CODE(plain), "a", NULL, (uint64_t[]){8, 4, 2});
	assert_size(CODE(plain), "b", NULL, (uint64_t[]){16, 1, 1});
	assert_size(CODE(plain), "b", &(uint32_t){256}, (uint64_t[]){256, 1, 1});
	assert_size(CODE(overridden), "a", &(uint32_t){32}, (uint64_t[]){1, 32, 1});
	assert_false(gt_spirv_group_size(CODE(computed), "a", set_constant_7, NULL, size));
	assert_false(gt_spirv_group_size(CODE(plain), "c", set_constant_7, NULL, size));
	assert_int_equal(gt_spirv_declarations(CODE(plain)), CODE(plain).count - 5);
}

/* Each is in memory of its exact size, so that a sanitizer sees any read past the end. */
TEST(damaged_code_is_read_within_its_bounds)
{
	uint64_t seed = 1;
	uint64_t size[3];

	for (int round = 0; round < 20000; round++) {
		size_t count = 1 + next_random(&seed) % CODE(overridden).count;
		uint32_t *words =
			memcpy(gt_alloc(count, sizeof(*words)), overridden, count * sizeof(*words));
		size_t place = next_random(&seed) % count;

		words[place] ^= 1U << next_random(&seed) % 20;
		assert_true(gt_spirv_declarations((struct gt_spirv){words, count}) <= count);
		if (gt_spirv_group_size((struct gt_spirv){words, count}, "b", set_constant_7, NULL,
					size))
			assert_true(size[0] && size[1] && size[2]);
		free(words);
	}
}

RUN_TESTS(CASE(sizes), CASE(damaged_code_is_read_within_its_bounds))
