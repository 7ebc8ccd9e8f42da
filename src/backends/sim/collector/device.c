#include "backends/sim/collector/device.h"

#include <stdlib.h>

#include "backends/sim/collector/oclgrind.h"

enum {
#define X(name) COUNTER_##name,
	GT_SIM_COUNTERS(X)
#undef X
	COUNTER_COUNT
};

static uint32_t counter_ids[COUNTER_COUNT];

static uint32_t ordered_number(const char *key)
{
	const char *text = gt_collect_config(key);

	return text ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

static void state_caveats(const struct gt_collect_device *device, const struct gt_sim_chip *chip)
{
	static const char no_llvm[] = "this build of Oclgrind hides LLVM's C interface";

	gt_collect_caveat(device, NULL, NULL, GT_SIMULATED,
			  chip->starts_cold
				  ? "from a model of the chip's caches, fed by Oclgrind and "
				    "emptied before each launch"
				  : "from a model of the chip's caches, fed by Oclgrind; with "
				    "--cold-caches no launch profits from an earlier one");
	gt_collect_caveat(device, NULL, "time_ns", GT_UNSUPPORTED, "the cache model has no clock");
	if (gt_oclgrind.has_llvm)
		return;
	gt_collect_caveat(device, NULL, "instructions", GT_UNSUPPORTED, no_llvm);
	gt_collect_caveat(device, NULL, "flops", GT_UNSUPPORTED, no_llvm);
}

struct gt_collect_device *gt_sim_announce(struct gt_sim_chip *chip)
{
	struct gt_collect_device *device = gt_collect_device(&(struct gt_device_description){
		gt_collect_config(GT_SIM_CONFIG "key"), gt_collect_config(GT_SIM_CONFIG "vendor"),
		gt_collect_config(GT_SIM_CONFIG "name"), gt_collect_config(GT_SIM_CONFIG "arch"),
		"sim"});

	if (!device)
		return NULL;
	device->switches_freely = device->counts_freely = true;
#define X(name) chip->name = ordered_number(GT_SIM_CONFIG #name);
	GT_SIM_CHIP_NUMBERS(X)
#undef X
#define X(name) counter_ids[COUNTER_##name] = gt_collect_counter(device, "sim_" #name, NULL);
	GT_SIM_COUNTERS(X)
#undef X
	state_caveats(device, chip);
	return device;
}

/* Every counter is stored whatever was asked for, since each costs nothing more. */
void gt_sim_report(const struct gt_collect_shape *shape, const struct gt_sim_counts *counts)
{
	static int64_t sequence;
	struct gt_record_launch launch = {.shape = shape->id,
					  .sequence = sequence,
					  .caller = gt_caller_current(),
					  .queue = GT_UNKNOWN,
					  .start_ns = GT_UNKNOWN,
					  .duration_ns = GT_UNKNOWN};
	struct gt_collect_reading readings[COUNTER_COUNT];
	double values[COUNTER_COUNT];

#define X(name) values[COUNTER_##name] = counts ? (double)counts->name : 0;
	GT_SIM_COUNTERS(X)
#undef X
	for (int i = 0; counts && i < COUNTER_COUNT; i++)
		if (gt_oclgrind.has_llvm || (i != COUNTER_instructions && i != COUNTER_flops))
			readings[launch.reading_count++] =
				(struct gt_collect_reading){counter_ids[i], 1, &values[i]};
	gt_collect_launch(&launch, readings);
	sequence++;
}
