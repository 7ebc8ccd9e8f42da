/* The GPUs that the SDK lists. Only those that the program uses become devices of the run. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/amd/collector/collector.h"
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

static const char *why_skipped(const struct gt_amd_agent *agent)
{
	return chip_of(agent) ? "rocprofiler-sdk has no counters for this chip"
			      : "rocprofiler-sdk cannot open this GPU's render node";
}

/* Listing them makes the SDK read its definitions, which a run for times alone need not pay for. */
static bool wants_counters(void)
{
	const char *per_kernel = gt_collect_config(GT_CONFIG_PER_KERNEL);

	return per_kernel && strcmp(per_kernel, "0") != 0;
}

int gt_amd_find_agents(void)
{
	int status = gt_rocp.list_agents(GT_ROCP_AGENT_INFO_V0, take_agents,
					 sizeof(struct gt_rocp_agent), NULL);

	for (struct gt_amd_agent *agent = agents; wants_counters() && agent < agents + agent_count;
	     agent++) {
		gt_amd_list(&agent->listing, agent->info.id);
		if (!agent->listing.count)
			gt_collect_notice(
				GT_INFO, "device-skipped",
				"the %s at %s is not counted: %s. Any kernels on it are timed",
				chip_of(agent) ? chip_of(agent) : "GPU", key_of(agent).text,
				why_skipped(agent));
	}
	return status;
}

struct gt_amd_agent *gt_amd_agent(uint64_t id)
{
	for (size_t i = 0; i < agent_count; i++)
		if (agents[i].info.id == id)
			return &agents[i];
	return NULL;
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
	if (wants_counters() && !agent->listing.count)
		gt_collect_caveat(device, NULL, NULL, GT_UNSUPPORTED, why_skipped(agent));
	else if (device->pass_count)
		gt_amd_prepare_passes(agent);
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
