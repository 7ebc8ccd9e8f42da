/* Metric names and planning against CUPTI's real host API, which needs no GPU. */
#include "backends/backend.h"
#include "metrics/definitions.h"
#include "unit.h"

static const struct gt_backend *nvidia;
static struct gt_machine machine;

static struct gt_catalog *open_chip(const char *chip)
{
	nvidia = gt_backend_find("nvidia");

	struct gt_catalog *catalog = nvidia ? gt_backend_catalog(nvidia, chip, &machine) : NULL;

	if (!nvidia || (!catalog && strstr(gt_error(), "not found"))) {
		print_message("skipped: no CUPTI\n");
		exit(77);
	}
	if (!catalog)
		fail_msg("%s", gt_error());
	return catalog;
}

static struct gt_plan plan_for(struct gt_catalog *catalog, const char *request, enum gt_passes how)
{
	struct gt_strings names = {0}, metrics = {0};
	struct gt_plan plan = {0};

	gt_strings_split(&names, request, ",");
	assert_int_equal(gt_groups_expand(&names, &metrics), 0);
	assert_int_equal(gt_plan_resolve(&plan, catalog, &metrics), 0);
	if (how != GT_PASSES_COUNT && nvidia->plan(&plan, catalog, &machine, how))
		fail_msg("%s: %s", catalog->chip, gt_error());
	gt_strings_free(&names);
	gt_strings_free(&metrics);
	return plan;
}

TEST(every_chip_has_the_portable_metrics_and_the_default_in_one_pass)
{
	static const char *const chips[] = {"tu102", "tu104", "tu106", "tu116", "tu117",
					    "ga100", "ga102", "ga104", "ga107", "ad102",
					    "ad104", "ad107", "gh100", "gb100", "gb102",
					    "gb110", "gb202", "gb203", "gb205", "gb207"};

	for (size_t i = 0; i < GT_COUNT(chips); i++) {
		struct gt_catalog *catalog = open_chip(chips[i]);
		struct gt_plan full = plan_for(catalog, "full", GT_PASSES_COUNT);
		struct gt_plan usual = plan_for(catalog, "default", GT_ROTATE);

		GT_EACH(metric, full.unsupported)
			fail_msg("%s: %s: %s", chips[i], metric->key, metric->value);
		if (usual.passes.count != 1 || usual.passes.items[0].replays != 1)
			fail_msg("%s: the default group is not one pass", chips[i]);
		gt_plan_free(&full);
		gt_plan_free(&usual);
		gt_catalog_close(catalog);
	}
}

TEST(passes_keep_ratios_together_and_flops_need_no_replay)
{
	struct gt_catalog *catalog = open_chip("gh100");
	struct gt_plan rotated = plan_for(catalog, "full", GT_ROTATE);
	struct gt_plan replayed = plan_for(catalog, "full", GT_REPLAY);

	GT_EACH(need, rotated.needs)
		assert_int_equal(gt_plan_splits(&rotated, need),
				 gt_same(need->metric, "arithmetic_intensity") ||
					 gt_same(need->metric, "flops"));
	GT_EACH(pass, rotated.passes)
		assert_int_equal(pass->replays, 1);
	assert_int_equal(replayed.passes.count, 1);
	assert_true(replayed.passes.items[0].replays > 1);
	gt_plan_free(&rotated);
	gt_plan_free(&replayed);
	gt_catalog_close(catalog);
}

TEST(suffixes_are_checked_and_give_units)
{
	struct gt_catalog *catalog = open_chip("gh100");
	struct gt_plan bare = plan_for(catalog, "sm__warps_launched,sm__throughput", GT_REPLAY);

	assert_string_equal(gt_catalog_find(catalog, "dram__bytes_read.sum")->unit, "bytes");
	assert_string_equal(gt_catalog_find(catalog, "dram__bytes_read.sum.per_second")->unit,
			    "bytes/s");
	assert_string_equal(gt_catalog_find(catalog, "gpu__time_duration.sum")->unit, "ns");
	assert_true(gt_catalog_find(catalog, "lts__t_sector_hit_rate.pct")->ratio);
	assert_null(gt_catalog_find(catalog, "lts__t_sector_hit_rate.sum"));
	assert_null(gt_catalog_find(catalog, "dram__bytes_read.total"));
	assert_int_equal(bare.passes.count, 1);
	gt_plan_free(&bare);
	gt_catalog_close(catalog);
}

RUN_TESTS(CASE(every_chip_has_the_portable_metrics_and_the_default_in_one_pass),
	  CASE(passes_keep_ratios_together_and_flops_need_no_replay),
	  CASE(suffixes_are_checked_and_give_units))
