#include "base/text.h"
#include "base/names.h"
#include "base/shared/clock.h"
#include "base/units.h"
#include "unit.h"

TEST(numbers_are_scaled)
{
	assert_string_equal(gt_scaled(8392448, "bytes").text, "8.39 MB");
	assert_string_equal(gt_scaled(999600, "ns").text, "1.00 ms");
	assert_string_equal(gt_scaled(32768, "count").text, "32,768");
	assert_string_equal(gt_scaled(57.84L, "percent").text, "57.8%");
	assert_string_equal(gt_exact((gt_number)UINT64_MAX).text, "18446744073709551615");
	assert_string_equal(gt_exact(-1).text, "-1");
}

TEST(durations_are_read_or_refused)
{
	static const char *const wrong[] = {"", "-1", "1x", "nan", "1e99", "s", "1,5s"};
	int64_t ns;

	assert_int_equal(gt_parse_duration("1.5s", &ns), 0);
	assert_int_equal(ns, 1500000000);
	assert_int_equal(gt_parse_duration("10m", &ns), 0);
	assert_int_equal(ns, 600 * GT_NS_PER_S);
	for (size_t i = 0; i < GT_COUNT(wrong); i++)
		assert_int_equal(gt_parse_duration(wrong[i], &ns), -1);
}

TEST(control_characters_do_not_reach_a_terminal)
{
	assert_made(gt_printable("a\033[2J\xff\xc3\xa9"), "a\\x1b[2J\\xff\xc3\xa9");
}

TEST(names_keep_what_tells_them_apart)
{
	assert_made(gt_name_demangle("_Z4vaddPKfS0_Pf.kd"),
		    "vadd(float const*, float const*, float*)");
	assert_made(gt_name_shorten("void ns::scan<float, 4>(float*)", 40), "ns::scan<float, 4>");
	assert_made(
		gt_name_shorten("void at::native::elementwise_kernel<4, at::native::FillFunctor<"
				"float>, std::array<char*, 1ul> >(int)",
				26),
		"elementwise<FillFunctor>");
	assert_made(
		gt_name_shorten("void cutlass::Kernel2<cutlass_80_simt_sgemm_128x256>(Params)", 30),
		"cutlass_80_simt_sgemm_128x256");
}

TEST(any_name_fits_its_columns)
{
	static const char *const pieces[] = {"<",  ">", "(", ")", "::", "kernel", "\xe6\xbc\xa2",
					     "\n", " "};
	uint64_t seed = 1;

	for (int round = 0; round < 5000; round++) {
		struct gt_text name = {0};
		size_t columns = 8 + next_random(&seed) % 40;

		for (uint64_t left = 1 + next_random(&seed) % 30; left; left--)
			gt_text_add(&name, "%s", pieces[next_random(&seed) % GT_COUNT(pieces)]);

		char *brief = gt_name_shorten(name.data, columns);

		assert_in_range(gt_columns(brief), 0, columns);
		assert_null(strchr(brief, '\n'));
		free(brief);
		free(name.data);
	}
}

RUN_TESTS(CASE(numbers_are_scaled), CASE(durations_are_read_or_refused),
	  CASE(control_characters_do_not_reach_a_terminal), CASE(names_keep_what_tells_them_apart),
	  CASE(any_name_fits_its_columns))
