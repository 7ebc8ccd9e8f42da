/* From the plan's passes to the SDK's configs, and from its records to readings. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "backends/amd/collector/collector.h"

static void give_up_on(const struct gt_amd_agent *agent, const char *name, const char *said)
{
	char why[300];

	snprintf(why, sizeof(why), "rocprofiler-sdk %s does not count %s on %s%s%s",
		 gt_rocp.version, name, agent->info.name, *said ? ": " : "", said);
	gt_collect_caveat(agent->device, NULL, name, GT_UNSUPPORTED, why);
}

/* Each part takes as many of the counters that are left, in order, as the SDK will accept. */
static void make_parts(struct gt_amd_agent *agent, struct gt_amd_pass *pass,
		       struct gt_amd_counter *counters, size_t count)
{
	for (size_t first = 0; first < count;) {
		struct gt_amd_set set = {.counters = counters + first, .count = count - first};
		int status;

		while ((status = gt_amd_configure(&set, agent->info.id)) && set.count > 1)
			set.count--;
		if (status)
			give_up_on(agent, counters[first].name, gt_amd_status_text(status));
		else
			pass->parts[pass->part_count++].set = set;
		first += set.count;
	}
}

static void prepare_pass(struct gt_amd_agent *agent, struct gt_amd_pass *pass,
			 const struct gt_collect_pass *planned)
{
	/* One block holds the parts and then their counters, with room for the most of either. */
	size_t most = planned->counter_count, found = 0;

	pass->parts = calloc(most + 1, sizeof(*pass->parts) + sizeof(struct gt_amd_counter));
	if (!pass->parts)
		return;

	struct gt_amd_counter *counters = (struct gt_amd_counter *)(void *)(pass->parts + most);

	for (size_t i = 0; i < most; i++) {
		if (gt_amd_find(&agent->listing, planned->counters[i], &counters[found]))
			found++;
		else
			give_up_on(agent, planned->counters[i], "");
	}
	make_parts(agent, pass, counters, found);
	if (pass->part_count > 1)
		gt_collect_notice(
			GT_WARNING, "pass-split",
			"rocprofiler-sdk refused the pass that starts with %s on %s, so its "
			"launches are shared among %zu parts. For a kernel that is launched "
			"too seldom, ask for fewer metrics",
			counters[0].name, agent->info.name, pass->part_count);
}

void gt_amd_prepare_passes(struct gt_amd_agent *agent)
{
	const struct gt_collect_device *device = agent->device;

	agent->passes = calloc(device->pass_count, sizeof(*agent->passes));
	for (size_t i = 0; agent->passes && i < device->pass_count; i++) {
		prepare_pass(agent, &agent->passes[i], &device->passes[i]);
		agent->can_count |= agent->passes[i].part_count > 0;
	}
}

/* The second half of the readings is room for those that a launch has. */
static bool announce_counters(struct gt_amd_part *part, const struct gt_collect_device *device)
{
	const struct gt_amd_set *set = &part->set;

	if (part->readings)
		return true;
	part->readings = calloc(2 * set->count, sizeof(*part->readings));
	for (size_t i = 0; part->readings && i < set->count; i++) {
		const struct gt_amd_counter *counter = &set->counters[i];

		part->readings[i].counter =
			gt_collect_counter(device, counter->name, counter->layout);
		if (!counter->instance_count)
			gt_collect_caveat(device, NULL, counter->name, GT_NOT_COLLECTED,
					  "rocprofiler-sdk accepted it, but gave no value");
	}
	return part->readings;
}

void gt_amd_write_counted(struct gt_record_launch *launch, const struct gt_collect_device *device,
			  struct gt_amd_part *part, const void *records, size_t count,
			  size_t stride)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct gt_collect_reading *readings = NULL;

	pthread_mutex_lock(&lock);
	if (gt_amd_arrange(&part->set, records, count, stride) && announce_counters(part, device))
		readings = part->readings + part->set.count;
	for (size_t i = 0; readings && i < part->set.count; i++) {
		const struct gt_amd_counter *counter = &part->set.counters[i];

		if (counter->instance_count)
			readings[launch->reading_count++] = (struct gt_collect_reading){
				part->readings[i].counter, (uint32_t)counter->instance_count,
				counter->instances};
	}
	gt_collect_launch(launch, readings);
	pthread_mutex_unlock(&lock);
}
