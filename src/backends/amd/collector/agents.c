/* The GPUs that the SDK lists. Only those that the program uses become devices of the run. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/amd/collector/collector.h"
#include "backends/amd/sdk_definitions.h"
#include "base/shared/config.h"

#define CLOCKS_PATIENCE_NS INT64_C(10000000000)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_amd_agent *agents;
static size_t agent_count;

static int take_agents(uint32_t version, const void **listed, size_t count, void *data)
{
	(void)version;
	(void)data;
	agents = calloc(count + 1, sizeof(*agents));
	for (size_t i = 0; agents && i < count; i++) {
		const struct gt_rocp_agent *info = listed[i];

		if (info->type == GT_ROCP_AGENT_GPU)
			agents[agent_count++].info = *info;
	}
	return 0;
}

static struct gt_amd_key key_of(const struct gt_amd_agent *agent)
{
	return gt_amd_key(agent->info.domain, agent->info.location_id);
}

/* The SDK leaves the name empty when it cannot open the render node. */
static const char *chip_of(const struct gt_amd_agent *agent)
{
	return agent->info.name && *agent->info.name ? agent->info.name : NULL;
}

bool gt_amd_wants_counters(void)
{
	const char *per_kernel = gt_collect_config(GT_CONFIG_PER_KERNEL);

	return per_kernel && strcmp(per_kernel, "0") != 0;
}

int gt_amd_find_agents(void)
{
	return gt_rocp.list_agents(GT_ROCP_AGENT_INFO_V0, take_agents, sizeof(struct gt_rocp_agent),
				   NULL);
}

struct gt_amd_agent *gt_amd_agent(uint64_t id)
{
	for (size_t i = 0; i < agent_count; i++)
		if (agents[i].info.id == id)
			return &agents[i];
	return NULL;
}

static uint64_t first_of_its_chip(const struct gt_amd_agent *agent)
{
	const struct gt_amd_agent *first = agents;

	while (first != agent &&
	       !(chip_of(first) && chip_of(agent) && strcmp(chip_of(first), chip_of(agent)) == 0))
		first++;
	return first->info.id;
}

static void prepare_counting(struct gt_amd_agent *agent)
{
	const char *why = gt_amd_has_definitions ? gt_amd_list(&agent->listing, &agent->info,
							       first_of_its_chip(agent))
						 : GT_AMD_NO_DEFINITIONS;

	if (why) {
		gt_collect_caveat(agent->device, NULL, NULL, GT_UNSUPPORTED, why);
		gt_collect_notice(GT_INFO, "device-skipped",
				  "the %s at %s is timed but not counted: %s",
				  chip_of(agent) ? chip_of(agent) : "GPU", key_of(agent).text, why);
	} else if (agent->device->pass_count) {
		gt_amd_prepare_passes(agent);
	}
}

static void announce(struct gt_amd_agent *agent)
{
	struct gt_amd_key key = key_of(agent);
	struct gt_collect_device *device = gt_collect_device(&(struct gt_device_description){
		key.text, "amd", agent->info.product_name, chip_of(agent), chip_of(agent)});

	if (!device)
		return;
	agent->device = device;
	device->switches_freely = true;
	gt_collect_property(device, "rocprofiler_sdk", "%s", gt_rocp.version);
	if (gt_amd_wants_counters())
		prepare_counting(agent);
	if (gt_collect_config(GT_CONFIG_AWAIT_CLOCKS))
		gt_collect_await(GT_CONFIG_CLOCKS_READY, key.text, CLOCKS_PATIENCE_NS);
}

struct gt_collect_device *gt_amd_use(struct gt_amd_agent *agent)
{
	if (!agent)
		return NULL;
	pthread_mutex_lock(&lock);
	if (!agent->device)
		announce(agent);
	pthread_mutex_unlock(&lock);
	return agent->device;
}
