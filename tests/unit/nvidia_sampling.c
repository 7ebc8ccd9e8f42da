/* Plans for sampling, against CUPTI's real host API, which needs no GPU. */
#include "backends/backend.h"
#include "backends/sampler.h"
#include "metrics/definitions.h"
#include "unit.h"

static struct gt_sampling_plan plan_for(const char *chip, const char *request)
{
	static struct gt_machine machine;
	const struct gt_backend *nvidia = gt_backend_find("nvidia");
	struct gt_catalog *catalog = nvidia ? gt_backend_catalog(nvidia, chip, &machine) : NULL;
	struct gt_strings names = {0}, metrics = {0};
	struct gt_sampling_plan plan = {0};

	if (!catalog) {
		print_message("skipped: no CUPTI\n");
		exit(77);
	}
	gt_strings_split(&names, request, ",");
	if (gt_groups_expand(&names, &metrics) ||
	    nvidia->sampler->plan(&plan, catalog, &metrics, &machine, &(struct gt_device){0}))
		fail_msg("%s: %s", chip, gt_error());
	gt_strings_free(&names);
	gt_strings_free(&metrics);
	gt_catalog_close(catalog);
	return plan;
}

TEST(the_default_group_takes_one_pass_on_an_h100)
{
	struct gt_sampling_plan plan = plan_for("gh100", "default");

	assert_int_equal(plan.plan.passes.count, 1);
	assert_int_equal(plan.plan.unsupported.count, 0);
	assert_true(gt_strings_find(&plan.plan.passes.items[0].counters, plan.activity) >= 0);
	assert_holds(gt_pairs_get(&plan.remarks, "l2_hits"), "sectors");
	gt_sampling_plan_free(&plan);
}

TEST(what_cannot_be_sampled_says_so)
{
	struct gt_sampling_plan plan = plan_for(
		"gh100", "flops,l1tex__t_sector_hit_rate.pct,gr__cycles_active.sum.per_second");

	assert_holds(gt_pairs_get(&plan.plan.unsupported, "flops"), "cannot sample");
	assert_holds(gt_pairs_get(&plan.plan.unsupported, "l1tex__t_sector_hit_rate.pct"),
		     "is a ratio");
	assert_int_equal(plan.plan.unsupported.count, 2);
	assert_int_equal(plan.plan.passes.count, 1);
	gt_sampling_plan_free(&plan);
}

TEST(other_chips_sample_memory_traffic_and_instructions)
{
	/* Older releases of CUPTI have fewer. */
	const char *chosen = getenv("GT_TEST_CHIPS");
	GT_AUTO_STRINGS struct gt_strings chips = {0};

	gt_strings_split(&chips, chosen ? chosen : "tu102 ga100 ad102 gb100 gb202", " ");
	GT_EACH(chip, chips) {
		struct gt_sampling_plan plan = plan_for(*chip, "dram_bandwidth,instructions");

		GT_EACH(metric, plan.plan.unsupported)
			fail_msg("%s: %s", metric->key, metric->value);
		assert_int_equal(plan.plan.passes.count, 1);
		gt_sampling_plan_free(&plan);
	}
}

RUN_TESTS(CASE(the_default_group_takes_one_pass_on_an_h100), CASE(what_cannot_be_sampled_says_so),
	  CASE(other_chips_sample_memory_traffic_and_instructions))
