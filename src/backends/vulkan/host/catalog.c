/* The counters that a driver lists, and passes for them. */
#include "backends/machine.h"
#include "backends/vulkan/host/host.h"
#include "base/helper.h"
#include "base/yaml.h"

#define DATA_FILE "chips/vulkan.yaml"

static const char *unit_name(VkPerformanceCounterUnitKHR unit)
{
	static const char *const names[] = {"count", "percent", "ns", "bytes", "bytes/s", "K",
					    "W",     "V",       "A",  "Hz",    "cycles"};

	return (size_t)unit < GT_COUNT(names) ? names[unit] : "count";
}

static int list_counters(void *chip, FILE *answer)
{
	struct gt_vulkan_system system;
	struct gt_vulkan_identity identity;

	if (!gt_vulkan_open_chip(&system, chip, &identity))
		return -1;
	for (uint32_t i = 0; i < identity.counter_count; i++) {
		const struct gt_vulkan_counter *counter = &identity.counters[i];

		GT_HELPER_ROW(answer, counter->name, unit_name(counter->kind.unit),
			      counter->about.category, counter->about.description);
	}
	free(identity.counters);
	return 0;
}

/* What data/ says of a counter stands, since drivers get units wrong. */
static int add_drivers_counters(struct gt_catalog *catalog)
{
	const char *row[GT_ROW_FIELDS];
	GT_AUTO_FREE char *rows = NULL;
	GT_AUTO_STRINGS struct gt_strings listed = {0};
	int failed = gt_helper_run("listing Vulkan's counters", list_counters, catalog->chip,
				   GT_VULKAN_HELPER_LIMIT_NS, &rows);

	for (char *cursor = rows; !failed && gt_helper_next_row(&cursor, row);) {
		struct gt_metric *metric = gt_catalog_define(catalog, row[0], GT_METRIC_COUNTER);

		gt_strings_add(&listed, row[0]);
		if (metric->unit)
			continue;
		gt_set_text(&metric->unit, row[1]);
		gt_set_text(&metric->block, row[2]);
		gt_set_text(&metric->description, row[3]);
	}
	/* Intel's chips from Lunar Lake and Battlemage on do not count threads, for one. */
	GT_EACH(metric, catalog->metrics)
		if (!failed && (*metric)->kind == GT_METRIC_COUNTER &&
		    gt_vulkan_is_drivers((*metric)->name) &&
		    gt_strings_find(&listed, (*metric)->name) < 0)
			gt_set_text(&(*metric)->unsupported,
				    "the driver does not have this counter on this chip");
	return failed;
}

int gt_vulkan_extend_catalog(struct gt_catalog *catalog, const struct gt_machine *machine)
{
	static const char *const additive[] = {"count", "ns", "bytes", "cycles"};
	bool is_listed = gt_starts_with(catalog->chip, "radv-");

	if (!is_listed && gt_vulkan_machine_has(machine, catalog->chip) &&
	    add_drivers_counters(catalog))
		return -1;
	GT_EACH(metric, catalog->metrics)
		if (gt_vulkan_is_drivers((*metric)->name) && (*metric)->unit)
			(*metric)->ratio =
				gt_word_index(additive, GT_COUNT(additive), (*metric)->unit) < 0;
	return 0;
}

struct job {
	struct gt_plan *plan;
	const char *chip;
	struct gt_vulkan_system system;
	struct gt_vulkan_identity identity;
	VkPhysicalDevice device;
};

/* Statistics come from queries of their own, and take no room in a pass. */
static int runs_by_driver(void *context, const struct gt_strings *counters)
{
	const struct job *job = context;
	uint32_t *indices = gt_alloc(counters->count, sizeof(*indices)), runs = 1;
	VkQueryPoolPerformanceCreateInfoKHR info = {
		VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL,
		job->identity.counting_family, 0, indices};

	GT_EACH(name, *counters) {
		const struct gt_vulkan_counter *counter =
			gt_vulkan_find_counter(&job->identity, *name);

		if (counter)
			indices[info.counterIndexCount++] = counter->index;
	}
	if (info.counterIndexCount > 1)
		job->system.api.GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(job->device,
										      &info, &runs);
	free(indices);
	return runs ? (int)runs : 1;
}

static int pack_by_driver(void *context, FILE *answer)
{
	struct job *job = context;

	job->device = gt_vulkan_open_chip(&job->system, job->chip, &job->identity);
	if (!job->device ||
	    gt_plan_pack(job->plan,
			 &(struct gt_limits){.runs_needed = runs_by_driver, .context = job},
			 GT_ROTATE))
		return -1;
	GT_EACH(pass, job->plan->passes)
		GT_EACH(counter, pass->counters)
			GT_HELPER_ROW(answer, *counter,
				      counter == pass->counters.items ? "first" : "");
	return 0;
}

static int runs_by_data(void *pairs, const struct gt_strings *counters)
{
	GT_EACH(pair, ((const struct gt_yaml *)pairs)->children)
		if (gt_strings_find(counters, pair->children.items[0].text) >= 0 &&
		    gt_strings_find(counters, pair->children.items[1].text) >= 0)
			return 2;
	return 1;
}

static int pack_by_data(struct gt_plan *plan)
{
	const struct gt_yaml *root = gt_data_yaml(DATA_FILE);
	int failed =
		gt_plan_pack(plan,
			     &(struct gt_limits){.runs_needed = runs_by_data,
						 .context = (void *)gt_yaml_child(root, "apart")},
			     GT_ROTATE);

	return failed;
}

int gt_vulkan_plan(struct gt_plan *plan, struct gt_catalog *catalog,
		   const struct gt_machine *machine, enum gt_passes how)
{
	struct job job = {.plan = plan, .chip = catalog->chip};
	const char *row[GT_ROW_FIELDS];
	char *rows = NULL;
	int failed;

	if (gt_vulkan_machine_has(machine, catalog->chip)) {
		failed = gt_helper_run("Vulkan's planning", pack_by_driver, &job,
				       GT_VULKAN_HELPER_LIMIT_NS, &rows);
		for (char *cursor = rows; !failed && gt_helper_next_row(&cursor, row);) {
			if (*row[1] || !plan->passes.count)
				GT_PUSH(plan->passes)->replays = 1;
			gt_strings_add(&plan->passes.items[plan->passes.count - 1].counters,
				       row[0]);
		}
		free(rows);
	} else {
		failed = pack_by_data(plan);
	}
	if (!failed && how == GT_REPLAY && plan->passes.count > 1)
		return gt_fail(
			"these counters take %zu passes, and Vulkan work cannot be replayed; "
			"use --passes rotate or rerun",
			plan->passes.count);
	return failed;
}
