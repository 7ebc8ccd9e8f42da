/* The catalog, the evaluator and the planner against what AMD's own SDK answered. */
#include <math.h>
#include <unistd.h>

#include "base/files.h"
#include "metrics/definitions.h"
#include "metrics/dimensions.h"
#include "metrics/formula.h"
#include "metrics/plan/plan.h"
#include "unit.h"

#define MOST_FIELDS 12
#define OLD_BANDWIDTH                                                                              \
	"(WRITE_SIZE*1024 + TCC_BUBBLE_sum*128 + (TCC_BUBBLE_sum - TCC_EA0_RDREQ_sum)*64)"         \
	"/reduce(GRBM_GUI_ACTIVE,max)"

struct table {
	char *text, *rest, *field[MOST_FIELDS];
	struct gt_catalog *catalog; /* of the chip in the row's first field */
};

static char *read_shared(const char *name)
{
	const char *folder = getenv("GT_TEST_DATA");
	char *path = gt_format("%s/%s", folder ? folder : GT_SOURCE_DIR "/../shared/data", name);
	char *text = gt_file_read(path, SIZE_MAX / 2, NULL);

	free(path);
	if (!text) {
		skip();
		abort();
	}
	return text;
}

static bool next_row(struct table *table)
{
	char *line = strsep(&table->rest, "\n");

	if (!line || !*line) {
		gt_catalog_close(table->catalog);
		free(table->text);
		return false;
	}
	for (size_t i = 0; i < MOST_FIELDS; i++)
		table->field[i] = strsep(&line, "\t");
	if (!table->catalog || !gt_same(table->catalog->chip, table->field[0])) {
		gt_catalog_close(table->catalog);
		table->catalog = gt_catalog_open(table->field[0]);
	}
	return true;
}

static struct table open_table(const char *name)
{
	struct table table = {.text = read_shared(name)};

	table.rest = strchr(table.text, '\n') + 1;
	return table;
}

static gt_number constant_of(const char *chip, const char *name)
{
	char *text = read_shared("amd/sdk-answers/agents.tsv"), *row = strstr(text, chip);
	struct gt_strings names = {0}, values = {0};

	gt_strings_split(&values, row, "\t\n");
	*strchr(text, '\n') = '\0';
	gt_strings_split(&names, text, "\t");

	gt_number value = strtold(values.items[gt_strings_find(&names, name)], NULL);

	gt_strings_free(&names);
	gt_strings_free(&values);
	free(text);
	return value;
}

/* `inputs` is as "NAME=count:first:step ...". */
static struct gt_vector input_of(const char *chip, const char *inputs, const struct gt_input *input)
{
	if (!gt_input_is_counter(input))
		return (struct gt_vector){1, constant_of(chip, input->name), NULL};

	char *spaced = gt_format(" %s", inputs), *key = gt_format(" %s=", input->name);
	char *at = strstr(spaced, key);

	if (!at) {
		fail_msg("%s: the SDK did not read %s, but %s", chip, input->name, inputs);
		abort();
	}

	struct gt_vector vector = gt_vector_make(strtoul(at + strlen(key), &at, 10));
	gt_number first = strtold(at + 1, &at), step = strtold(at + 1, NULL);

	for (size_t i = 0; i < vector.count; i++)
		gt_vector_items(&vector)[i] = first + (gt_number)i * step;
	free(key);
	free(spaced);
	return vector;
}

static void assert_value(struct gt_catalog *catalog, const char *name, const char *inputs,
			 const char *answers)
{
	struct gt_formula formula;
	struct gt_vector vectors[16];
	gt_number expected = 0;

	for (char *at = (char *)answers; *at; at += *at == ',')
		expected += strtold(at, &at);
	assert_int_equal(gt_formula_compile(&formula, catalog, name), 0);
	assert_false(formula.unsupported);
	for (size_t i = 0; i < formula.inputs.count; i++)
		vectors[i] = input_of(catalog->chip, inputs, &formula.inputs.items[i]);

	gt_number value = gt_formula_evaluate(&formula, vectors);

	if (!(fabsl(value - expected) <= 1e-11L * fabsl(expected)))
		fail_msg("%s %s: %Lg, not %Lg", catalog->chip, name, value, expected);
	for (size_t i = 0; i < formula.inputs.count; i++)
		gt_vector_free(&vectors[i]);
	gt_formula_free(&formula);
}

TEST(every_counter_has_its_block_and_instances)
{
	for (struct table table = open_table("amd/sdk-answers/counters.tsv"); next_row(&table);) {
		const struct gt_metric *metric = gt_catalog_find(table.catalog, table.field[1]);

		assert_non_null(metric);
		if (gt_same(table.field[2], "derived")) {
			assert_non_null(metric->formula);
			continue;
		}
		assert_string_equal(metric->block, table.field[2]);
		/* That SDK misses half of this block. */
		if (!gt_same(table.field[0], "gfx1201") || !gt_same(metric->block, "GL2C"))
			assert_int_equal(gt_shape_size(metric->dimensions), atoi(table.field[5]));
	}
}

/* That SDK had some formulas that AMD has since corrected. Its answers are for those. */
static void go_back_to_old_formulas(struct gt_catalog *catalog)
{
	static const struct {
		const char *chip, *name, *formula;
	} old[] = {
		{"gfx942", "BANDWIDTH_EA", OLD_BANDWIDTH},
		{"gfx950", "BANDWIDTH_EA", OLD_BANDWIDTH},
		{"gfx950", "FETCH_SIZE",
		 "(TCC_BUBBLE_sum*128 + (TCC_EA0_RDREQ_sum - TCC_BUBBLE_sum - "
		 "TCC_EA0_RDREQ_32B_sum)*64"
		 " + TCC_EA0_RDREQ_32B_sum*32)/1024"},
		{"gfx1201", "FETCH_SIZE",
		 "(GL2C_EA_RDREQ_32B_sum*32 + GL2C_EA_RDREQ_64B_sum*64"
		 " + GL2C_EA_RDREQ_128B_sum*128)/1024"},
	};

	for (size_t i = 0; i < GT_COUNT(old); i++)
		if (gt_same(old[i].chip, catalog->chip))
			gt_set_text(&gt_catalog_find(catalog, old[i].name)->formula,
				    old[i].formula);
}

TEST(derived_values_agree)
{
	for (struct table table = open_table("amd/sdk-answers/derived-values.tsv");
	     next_row(&table);) {
		go_back_to_old_formulas(table.catalog);
		assert_value(table.catalog, table.field[1], table.field[2], table.field[3]);
	}
}

TEST(expressions_agree_where_the_sdk_does_arithmetic)
{
	for (struct table table = open_table("amd/sdk-answers/expressions.tsv");
	     next_row(&table);) {
		if (!gt_same(table.field[4], "-"))
			continue;
		gt_set_text(&gt_catalog_find(table.catalog, "TA_TA_BUSY")->dimensions,
			    "INSTANCE=14 SHADER_ENGINE=8");
		gt_set_text(&gt_catalog_define(table.catalog, "it", GT_METRIC_DERIVED)->formula,
			    table.field[1]);
		assert_value(table.catalog, "it", table.field[2], table.field[3]);
	}
}

static struct gt_plan plan_for(struct gt_catalog *catalog, const char *names)
{
	struct gt_strings metrics = {0};
	struct gt_plan plan = {0};

	gt_strings_split(&metrics, names, " \n");
	assert_int_equal(gt_plan_resolve(&plan, catalog, &metrics), 0);
	if (plan.unsupported.count)
		fail_msg("%s: %s", plan.unsupported.items[0].key, plan.unsupported.items[0].value);
	assert_int_equal(gt_plan_by_blocks(&plan, catalog, NULL, GT_ROTATE), 0);
	gt_strings_free(&metrics);
	return plan;
}

TEST(a_set_takes_one_pass_exactly_when_the_sdk_runs_it)
{
	for (struct table table = open_table("amd/sdk-answers/set-fits.tsv"); next_row(&table);) {
		go_back_to_old_formulas(table.catalog);

		struct gt_plan plan = plan_for(table.catalog, table.field[3]);
		bool runs = gt_same(table.field[1], "fits") && gt_same(table.field[2], "-");

		if ((plan.passes.count <= 1) != runs)
			fail_msg("%s %s: %zu passes", table.field[0], table.field[3],
				 plan.passes.count);
		gt_plan_free(&plan);
	}
}

TEST(full_lists_take_as_few_passes_as_their_slots_allow)
{
	static const struct {
		const char *chip, *file;
		size_t passes;
	} lists[] = {
		{"gfx908", "samples/plans/gfx908.txt", 11},
		{"gfx90a", "samples/plans/gfx90a.txt", 15},
		{"gfx942", "samples/plans/gfx942-2024.txt", 15},
		{"gfx942", "samples/plans/gfx942.txt", 12},
		{"gfx950", "samples/plans/gfx950.txt", 14},
	};

	for (size_t i = 0; i < GT_COUNT(lists); i++) {
		char *names = read_shared(lists[i].file);
		struct gt_catalog *catalog = gt_catalog_open(lists[i].chip);
		struct gt_plan plan = plan_for(catalog, names);

		assert_int_equal(plan.passes.count, lists[i].passes);
		assert_int_equal(plan.lower_bound, lists[i].passes);
		gt_plan_free(&plan);
		gt_catalog_close(catalog);
		free(names);
	}
}

TEST(the_new_counters_of_the_mi350_resolve)
{
	char *names = read_shared("mi350-counters.txt");
	struct gt_catalog *catalog = gt_catalog_open("gfx950");
	struct gt_plan plan = plan_for(catalog, names);

	assert_int_equal(plan.needs.count, 152);
	gt_plan_free(&plan);
	gt_catalog_close(catalog);
	free(names);
}

RUN_TESTS(CASE(every_counter_has_its_block_and_instances), CASE(derived_values_agree),
	  CASE(expressions_agree_where_the_sdk_does_arithmetic),
	  CASE(a_set_takes_one_pass_exactly_when_the_sdk_runs_it),
	  CASE(full_lists_take_as_few_passes_as_their_slots_allow),
	  CASE(the_new_counters_of_the_mi350_resolve))
