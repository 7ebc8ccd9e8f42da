/* Interval arithmetic, and the soundness of data/advice.yaml. */
#include <math.h>

#include "base/text.h"
#include "base/yaml.h"
#include "metrics/expression.h"
#include "metrics/facts.h"
#include "unit.h"

static const char rules[] = "sections:\n"
			    "  - facts:\n"
			    "      top: {most: [known, missing]}\n"
			    "      either: {first: [missing, known / 4], round: up}\n"
			    "      circle: circle + 1\n"
			    "      width: 32\n"
			    "  - {chips: ['gfx9*'], facts: {width: 64}}\n";

static bool find(const void *context, const char *name, struct gt_bounds *found)
{
	(void)context;
	*found = gt_same(name, "known") ? gt_exactly(10, NULL)
					: (struct gt_bounds){.high = INFINITY, .wanted = 2};
	return gt_same(name, "known") || gt_same(name, "missing");
}

TEST(a_condition_is_decided_only_if_no_missing_value_could_change_it)
{
	static const struct {
		const char *condition;
		enum gt_truth truth;
		uint64_t wanted;
	} cases[] = {
		{"known > 9", GT_TRUE, 0},          {"known > 10", GT_FALSE, 0},
		{"missing > 9", GT_UNDECIDED, 2},   {"missing < 9", GT_UNDECIDED, 2},
		{"lacking < 9", GT_UNDECIDED, 0},   {"top > 9", GT_TRUE, 2},
		{"top < 9", GT_FALSE, 2},           {"top < 11", GT_UNDECIDED, 2},
		{"100 - top < 91", GT_TRUE, 2},     {"known / missing > 1", GT_UNDECIDED, 2},
		{"known / 0 > 1", GT_UNDECIDED, 0}, {"either > 2.9", GT_TRUE, 0},
		{"circle < 5", GT_UNDECIDED, 0},    {"width > 63", GT_TRUE, 0},
		{"wave_size > 63", GT_TRUE, 0},
	};
	struct gt_facts facts;
	struct gt_evaluator evaluator = {.facts = &facts, .find = find};
	struct gt_yaml data;
	const struct gt_device device = {0};

	assert_int_equal(gt_yaml_parse(&data, rules, strlen(rules), "test"), 0);
	facts = gt_facts_of(&device, &(struct gt_source){.chip = "gfx942"});
	facts.more = &data;
	for (size_t i = 0; i < GT_COUNT(cases); i++) {
		struct gt_bounds inputs = {0};

		if (gt_evaluate_condition(&evaluator, cases[i].condition, &inputs) !=
			    cases[i].truth ||
		    inputs.wanted != cases[i].wanted)
			fail_msg("%s", cases[i].condition);
	}
	gt_evaluator_free(&evaluator);
	gt_yaml_free(&data);
}

static void check_names(const struct gt_node *node, const struct gt_strings *names)
{
	if (!node)
		return;
	if (node->kind == GT_NODE_NAME && gt_strings_find(names, node->name) < 0)
		fail_msg("nothing defines %s", node->name);
	check_names(node->left, names);
	check_names(node->right, names);
}

/* Each text at or below `node` is formulas between `separators`, or with "{}" prose around them. */
static void check_formulas(const struct gt_yaml *node, const char *separators,
			   const struct gt_strings *names)
{
	struct gt_strings parts = {0};
	bool prose = gt_same(separators, "{}");

	if (!node || gt_same(node->key, "unit") || gt_same(node->key, "round"))
		return;
	GT_EACH(child, node->children)
		check_formulas(child, separators, names);
	gt_strings_split(&parts, node->text ? node->text : "", separators);
	for (size_t i = prose; i < parts.count; i += 1 + prose) {
		struct gt_node *tree = gt_expression_parse(parts.items[i]);

		assert_non_null(tree);
		check_names(tree, names);
		gt_expression_free(tree);
	}
	gt_strings_free(&parts);
}

TEST(every_name_in_the_rules_is_defined)
{
	struct gt_strings names = {0};
	struct gt_yaml data, chips;

	gt_strings_split(
		&names,
		"time launches launches_in_graphs work_items group_size registers "
		"shared_bytes scratch_bytes peak_bytes_per_second peak_flops_fp32 clock_khz "
		"memory_clock_khz memory_bus_bits groups_per_compute_unit simd_count "
		"threads_per_compute_unit registers_per_compute_unit simd_per_cu "
		"shared_bytes_per_compute_unit wave_front_size max_engine_clk_fcompute",
		" ");
	data = *gt_data_yaml("advice.yaml");
	assert_true(gt_yaml_child(&data, "metrics")->children.count <= 64);
	GT_EACH(metric, gt_yaml_child(&data, "metrics")->children)
		gt_strings_add(&names, metric->text);
	GT_EACH(section, gt_yaml_child(&data, "sections")->children)
		GT_EACH(quantity, gt_yaml_child(section, "facts")->children)
			gt_strings_add(&names, quantity->key);
	chips = *gt_data_yaml("known/devices.yaml");
	GT_EACH(section, gt_yaml_child(&chips, "sections")->children)
		GT_EACH(fact, gt_yaml_child(section, "facts")->children)
			gt_strings_add(&names, fact->key);
	GT_EACH(section, gt_yaml_child(&data, "sections")->children)
		check_formulas(gt_yaml_child(section, "facts"), "<>", &names);
	GT_EACH(rule, gt_yaml_child(&data, "rules")->children) {
		assert_true(gt_yaml_text(rule, "title") && gt_yaml_text(rule, "try"));
		assert_true(gt_yaml_child(rule, "when") && gt_yaml_child(rule, "because"));
		check_formulas(gt_yaml_child(rule, "when"), "<>", &names);
		check_formulas(gt_yaml_child(rule, "unless"), "<>", &names);
		check_formulas(gt_yaml_child(rule, "gain"), "<>", &names);
		check_formulas(gt_yaml_child(rule, "because"), "{}", &names);
	}
	gt_strings_free(&names);
}

RUN_TESTS(CASE(a_condition_is_decided_only_if_no_missing_value_could_change_it),
	  CASE(every_name_in_the_rules_is_defined))
