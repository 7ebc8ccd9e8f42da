/* The grammar, the arithmetic, and how formulas are fitted to what a run has. */
#include <math.h>

#include "metrics/chips.h"
#include "metrics/definitions.h"
#include "metrics/dimensions.h"
#include "metrics/formula.h"
#include "unit.h"

static void define(struct gt_catalog *catalog, const char *name, const char *formula)
{
	gt_set_text(&gt_catalog_define(catalog, name, GT_METRIC_DERIVED)->formula, formula);
}

static void record(struct gt_catalog *catalog, const char *name, const char *dimensions)
{
	gt_catalog_record(catalog, &(struct gt_counter){.name = (char *)name,
							.dimensions = (char *)dimensions});
}

/* Instance i of every input reads i + 1. Closes the catalog. */
static gt_number value_on(struct gt_catalog *catalog, const char *text, enum gt_state state)
{
	struct gt_formula formula;
	struct gt_vector inputs[4];

	define(catalog, "it", text);
	assert_int_equal(gt_formula_compile(&formula, catalog, "it"), 0);
	for (size_t i = 0; i < formula.inputs.count; i++) {
		inputs[i] =
			gt_vector_make(gt_shape_size(formula.inputs.items[i].metric->dimensions));
		for (size_t item = 0; item < inputs[i].count; item++)
			gt_vector_items(&inputs[i])[item] = (gt_number)item + 1;
	}

	gt_number value = formula.unsupported ? -INFINITY : gt_formula_evaluate(&formula, inputs);

	for (size_t i = 0; i < formula.inputs.count; i++)
		gt_vector_free(&inputs[i]);
	assert_int_equal(formula.state, state);
	gt_formula_free(&formula);
	gt_catalog_close(catalog);
	return value;
}

/* X has two dies of three instances. */
static gt_number value_of(const char *text)
{
	struct gt_catalog *catalog = gt_catalog_open("gfx942");

	record(catalog, "X", "XCC=2 INSTANCE=3");
	record(catalog, "T", "SHADER_ENGINE=2 INSTANCE=3");
	return value_on(catalog, text, GT_MEASURED);
}

TEST(formulas_are_plain_arithmetic)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{"8-2-1+7/2*3", 15.5},
		{"0.5 * X_sum + .5 + 1e3", 1011},
		{"-2 * -(1 + 2)", 6},
		{"100 - X", 579},
		{"X_avr + X_min + X_max", 10.5},
		{"X[4] + sum(X[0-2])", 11},
		{"X / X", 1},
		{"X / X_sum", 1},
		{"select(X, [DIMENSION_XCC=[1]])", 15},
		{"select(X, [DIMENSION_XCC=[1], DIMENSION_INSTANCE=[0,2]])", 10},
		{"reduce(reduce(X, avr, [DIMENSION_XCC]), max)", 4.5},
		{"reduce(reduce(X, min, [DIMENSION_INSTANCE]), sum)", 5},
		{"sum(T, 2)", 12},
		{"max(T, 16)", 9},
		{"X[6]", -INFINITY},
		{"select(X, [DIMENSION_WGP=[1]])", -INFINITY},
		{"X + X[0-1]", -INFINITY},
	};

	for (size_t i = 0; i < GT_COUNT(cases); i++) {
		gt_number value = value_of(cases[i].text);

		if (value != cases[i].value && !(fabsl(value - cases[i].value) < 1e-12L))
			fail_msg("%s is %Lg", cases[i].text, value);
	}
}

TEST(a_division_by_zero_is_undefined_wherever_it_stands)
{
	assert_true(isnan(value_of("X_sum / 0")));
	assert_true(isnan(value_of("0 * (1 / 0)")));
	assert_true(isnan(value_of("reduce(X / (X - 3), max)")));
}

TEST(syntax_errors_say_what_was_expected)
{
	static const char *const cases[][2] = {
		{"", "a number, a name or '(' at column 1"},
		{"A +", "at column 4"},
		{"A B", "an operator"},
		{"(A", "')'"},
		{"reduce(A, mean)", "sum, avr, min or max"},
		{"select(A, [XCC=[0]])", "DIMENSION_XCC"},
		{"select(A, [DIMENSION_XCC=[0:3]])", "']'"},
		{"accumulate(A, FAST)", "HIGH_RES"},
		{"pmc(A)", "no function pmc()"},
		{"A[3-1]", "a later instance"},
		{"A[99999999999999999999]", "an instance's number"},
	};

	for (size_t i = 0; i < GT_COUNT(cases); i++) {
		assert_null(gt_expression_parse(cases[i][0]));
		assert_holds(gt_error(), cases[i][1]);
	}
}

TEST(depth_and_growth_are_limited)
{
	struct gt_catalog *catalog = gt_catalog_open(NULL);
	struct gt_formula formula;
	char deep[5000] = "";

	for (const char *opener = "(-"; *opener; opener++) {
		memset(deep, *opener, sizeof(deep) - 1);
		assert_null(gt_expression_parse(deep));
		assert_holds(gt_error(), "nested");
	}
	for (int i = 0; i < 30; i++) {
		char *name = gt_format("m%d", i), *text = gt_format("m%d + m%d", i + 1, i + 1);

		define(catalog, name, text);
		free(text);
		free(name);
	}
	assert_int_equal(gt_formula_compile(&formula, catalog, "m0"), -1);
	assert_holds(gt_error(), "too involved");
	gt_formula_free(&formula);
	gt_catalog_close(catalog);
}

/* The inputs of `name`, and its state, in a run that has these sums. */
static char *fitted(const char *chip, const char *recorded, const char *name)
{
	struct gt_catalog *catalog = gt_catalog_open(chip);
	struct gt_strings names = {0};
	struct gt_formula formula;
	struct gt_text text = {0};

	gt_strings_split(&names, recorded, " ");
	GT_EACH(counter, names)
		record(catalog, *counter, NULL);
	assert_int_equal(gt_formula_compile(&formula, catalog, name), 0);
	GT_EACH(input, formula.inputs)
		gt_text_add(&text, "%s ", input->name);
	gt_text_add(&text, "%s",
		    formula.lacks_instances ? "lacking" : gt_state_names[formula.state]);
	gt_formula_free(&formula);
	gt_strings_free(&names);
	gt_catalog_close(catalog);
	return gt_text_take(&text);
}

TEST(a_formula_takes_what_the_run_has)
{
	assert_made(fitted("gfx90a", "TCC_HIT_sum TCC_MISS_sum", "L2CacheHit"),
		    "TCC_HIT_sum TCC_MISS_sum measured");
	assert_made(fitted("gfx90a", "L2CacheHit", "l2_hit_rate"), "L2CacheHit measured");
	assert_made(fitted("gfx90a", "FetchSize", "dram_read_bytes"), "FetchSize measured");
	assert_made(fitted("gfx950", "FETCH_SIZE", "dram_read_bytes"), "FETCH_SIZE suspect");
	assert_made(fitted("gfx942", "GRBM_GUI_ACTIVE", "cycles"),
		    "GRBM_GUI_ACTIVE num_xcc estimated");
	assert_made(fitted("gfx90a", "GRBM_GUI_ACTIVE", "cycles"), "GRBM_GUI_ACTIVE measured");
	assert_made(fitted("gfx90a", "TA_TA_BUSY", "TA_BUSY_max"), "TA_TA_BUSY lacking");
	assert_made(fitted("gfx90a", "TCC_HIT", "TCC_HIT[0]"), "TCC_HIT lacking");
}

TEST(sums_are_scaled_up_where_only_some_channels_were_read)
{
	static const struct {
		const char *chip, *read, *text;
		double value;
		enum gt_state state;
	} cases[] = {
		{"gfx1151", "INSTANCE=4", "l2_hits", 20, GT_ESTIMATED},
		{"gfx1151", "INSTANCE=4", "3 * GL2C_HIT", 60, GT_ESTIMATED},
		{"gfx1151", "INSTANCE=4", "l2_hit_rate", 50, GT_ESTIMATED},
		{"gfx1151", "INSTANCE=4", "GL2C_HIT_max + GL2C_HIT[1]", 6, GT_ESTIMATED},
		{"gfx1151", "INSTANCE=8", "l2_hits", 36, GT_MEASURED},
		{"gfx1201", "INSTANCE=16", "l2_hits", 272, GT_ESTIMATED},
		{"gfx1200", "INSTANCE=16", "l2_hits", 136, GT_MEASURED},
		{"gfx1102", "INSTANCE=4", "l2_hits", 10, GT_MEASURED},
	};

	for (size_t i = 0; i < GT_COUNT(cases); i++) {
		struct gt_catalog *catalog = gt_catalog_open(cases[i].chip);

		record(catalog, "GL2C_HIT", cases[i].read);
		record(catalog, "GL2C_MISS", cases[i].read);
		assert_true(value_on(catalog, cases[i].text, cases[i].state) == cases[i].value);
	}
}

TEST(products_name_their_chips)
{
	static const char *const cases[][2] = {
		{"GFX1100", "gfx1100"},
		{"RX 7900 XTX", "gfx1100"},
		{"rx7900xtx", "gfx1100"},
		{"AMD Radeon RX 7900 XTX", "gfx1100"},
		{"Mi350", "gfx950"},
		{"AMD Instinct MI300X", "gfx942"},
		{"gfx90a:sramecc+:xnack-", "gfx90a"},
		{"gfx1036", "gfx1036"},
		{"NVIDIA H100 80GB HBM3", "gh100"},
		{"A100-SXM4-40GB", "ga100"},
	};

	for (size_t i = 0; i < GT_COUNT(cases); i++)
		assert_made(gt_chip_lookup(cases[i][0]), cases[i][1]);
	assert_null(gt_chip_lookup("mi351"));
	assert_holds(gt_error(), "MI350");
}

RUN_TESTS(CASE(formulas_are_plain_arithmetic),
	  CASE(a_division_by_zero_is_undefined_wherever_it_stands),
	  CASE(syntax_errors_say_what_was_expected), CASE(depth_and_growth_are_limited),
	  CASE(a_formula_takes_what_the_run_has),
	  CASE(sums_are_scaled_up_where_only_some_channels_were_read),
	  CASE(products_name_their_chips))
