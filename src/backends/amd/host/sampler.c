/*
 * Samples a whole GPU through the SDK's device counting service, which holds no kernel back. Its
 * values add up from the start of the context, so a sample is the step from one read to the next.
 */
#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "backends/amd/counters.h"
#include "backends/amd/host/host.h"
#include "backends/amd/hsa_tables.h"
#include "backends/amd/sdk_definitions.h"
#include "backends/backend.h"
#include "backends/events.h"
#include "backends/sampler.h"
#include "base/files.h"
#include "base/shared/clock.h"
#include "metrics/faults.h"

#define ACTIVITY "GRBM_GUI_ACTIVE"
#define RUNTIME "libhsa-runtime64.so"
/* From this version on, a read needs no buffer. */
#define FIRST_DIRECT_VERSION 600
/* A flush clears 16 times a buffer's size. One that fills during a read is flushed once more. */
#define BUFFER_BYTES ((size_t)1 << 17)
#define MOST_RECORDS 65536
/* The GPU reads its registers early in the call. The rest goes to waking a thread and decoding. */
#define LATEST_READ_NS 100000

/* The SDK's callbacks have no way to a state of the caller's, and a process samples one GPU. */
static struct {
	const char *key;
	struct gt_rocp_agent agent;
	uint64_t first_agent; /* of its chip */
	uint64_t context, buffer;
	int status; /* of setting up */
	struct gt_facts facts;
	struct gt_amd_set *sets, *running;
	struct gt_width *widths; /* of the running set's counters */
	struct record {
		struct gt_rocp_count count;
		uint64_t agent;
	} * records;
	size_t record_count;
	int64_t last_read_ns;
	double *last_values; /* of the running set's instances */
	/* The sample that has not been given yet, if its end is not 0. */
	int64_t start_ns, end_ns;
	double *steps;
} gpu;

/* It joins every pass, or none. */
static void add_activity(struct gt_sampling_plan *sampling, struct gt_catalog *catalog)
{
	const struct gt_metric *activity = gt_catalog_find(catalog, ACTIVITY);
	bool fits = activity != NULL;

	GT_EACH(pass, sampling->plan.passes)
		GT_EACH(block, catalog->blocks)
			if (activity && gt_same(block->name, activity->block) &&
			    gt_strings_find(&pass->counters, ACTIVITY) < 0 &&
			    gt_plan_slots_taken(catalog, &pass->counters, block) >= block->slots)
				fits = false;
	if (!fits)
		return;
	GT_EACH(pass, sampling->plan.passes)
		gt_strings_intern(&pass->counters, ACTIVITY);
	sampling->activity = gt_strdup(ACTIVITY);
}

/* A program that we start enables the SQ block for its own queues. */
static void leave_out_sq(struct gt_catalog *catalog, const struct gt_machine *machine)
{
	const char *remedy = NULL;
	GT_AUTO_FREE char *why = machine->program ? NULL : gt_amd_why_sq_is_blind(machine, &remedy);

	GT_EACH(metric, catalog->metrics)
		if (why && gt_same((*metric)->block, "SQ") && !(*metric)->unsupported)
			(*metric)->unsupported = gt_format(
				"the SQ block would miss other processes' work: %s. Remedy: %s",
				why, remedy);
}

static int plan(struct gt_sampling_plan *sampling, struct gt_catalog *catalog,
		const struct gt_strings *metrics, const struct gt_machine *machine,
		const struct gt_device *device)
{
	(void)device;
	leave_out_sq(catalog, machine);
	if (gt_plan_resolve(&sampling->plan, catalog, metrics) ||
	    (sampling->plan.needs.count &&
	     gt_plan_by_blocks(&sampling->plan, catalog, machine, GT_ROTATE)))
		return -1;
	add_activity(sampling, catalog);
	return 0;
}

static int find_agent(uint32_t version, const void **agents, size_t count, void *data)
{
	(void)version;
	(void)data;
	for (size_t i = 0; i < count; i++) {
		const struct gt_rocp_agent *agent = agents[i];

		if (agent->type == GT_ROCP_AGENT_GPU &&
		    gt_same(gt_amd_key(agent->domain, agent->location_id).text, gpu.key))
			gpu.agent = *agent;
	}
	for (size_t i = count; gpu.agent.id && i-- > 0;) {
		const struct gt_rocp_agent *agent = agents[i];

		if (agent->type == GT_ROCP_AGENT_GPU && gt_same(agent->name, gpu.agent.name))
			gpu.first_agent = agent->id;
	}
	return 0;
}

static void take_records(uint64_t context, uint64_t buffer, struct gt_rocp_header **headers,
			 size_t count, void *data, uint64_t dropped)
{
	(void)context;
	(void)buffer;
	(void)data;
	(void)dropped;
	for (size_t i = 0; i < count && gpu.record_count < MOST_RECORDS; i++)
		if (headers[i]->category == GT_ROCP_COUNTERS &&
		    headers[i]->kind == GT_ROCP_COUNTER_VALUE)
			memcpy(&gpu.records[gpu.record_count++], headers[i]->payload,
			       sizeof(struct gt_rocp_count));
}

static void choose_config(uint64_t context, uint64_t agent, int (*choose)(uint64_t, uint64_t),
			  void *data)
{
	(void)agent;
	(void)data;
	choose(context, gpu.running->config);
}

static int initialize(void *finalizer, void *data)
{
	int status = gt_rocp.list_agents(GT_ROCP_AGENT_INFO_V0, find_agent,
					 sizeof(struct gt_rocp_agent), NULL);

	(void)finalizer;
	(void)data;
	status = status ? status : gt_rocp.create_context(&gpu.context);
	if (!status && gt_rocp.version_number < FIRST_DIRECT_VERSION)
		status = gt_rocp.create_buffer(gpu.context, BUFFER_BYTES, BUFFER_BYTES,
					       GT_ROCP_LOSSLESS, take_records, NULL, &gpu.buffer);
	if (!status && gpu.agent.id)
		status = gt_rocp.count_device(gpu.context, gpu.buffer, gpu.agent.id, choose_config,
					      NULL);
	gt_hsa_hides_npus = true;
	gt_hsa_take_tables(NULL);
	gpu.status = status;
	return 0;
}

static struct gt_rocp_tool *configure(uint32_t version, const char *text, uint32_t priority,
				      void *client)
{
	static struct gt_rocp_tool tool = {sizeof(tool), initialize, NULL, NULL};

	(void)version;
	(void)text;
	(void)priority;
	(void)client;
	return &tool;
}

static int refused(const char *what, int status)
{
	return gt_fail("rocprofiler-sdk would not %s: %s", what, gt_amd_status_text(status));
}

static int start_runtime(const struct gt_machine *machine)
{
	GT_AUTO_FREE char *beside = gt_amd_beside_sdk(machine, RUNTIME "*");
	void *runtime = dlopen(beside ? beside : RUNTIME ".1", RTLD_LAZY | RTLD_GLOBAL);
	int (*start)(void) = runtime ? (int (*)(void))dlsym(runtime, "hsa_init") : NULL;
	int status = start ? start() : 0;

	if (!start)
		return gt_fail("cannot load " RUNTIME "; install ROCm's hsa-rocr");
	return status ? gt_fail("HSA did not start (%#x); `gputally doctor` may say why", status)
		      : 0;
}

static bool supply_definitions(const struct gt_machine *machine, const char *chip,
			       const struct gt_plan *planned)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog =
		gt_backend_catalog(gt_backend_find("amd"), chip, machine);
	GT_AUTO_FREE char *blank = gt_installed_file(GT_AMD_BLANK_FOLDER);
	GT_AUTO_TEXT struct gt_text events = {0};

	if (catalog)
		gt_list_events(&events, catalog, planned);
	return gt_amd_supply_definitions(blank, events.data);
}

static int start_sdk(const struct gt_machine *machine, const char *chip,
		     const struct gt_plan *planned)
{
	const char *path = gt_pairs_get(&machine->facts, GT_FACT_SDK);

	unsetenv("ROCP_TOOL_LIBRARIES");
	unsetenv("ROCR_VISIBLE_DEVICES");
	/* Without privilege it would warn at each start, of what `plan` has allowed for. */
	setenv("ROCPROFILER_LOG_LEVEL", "error", 0);

	void *sdk = path ? dlopen(path, RTLD_LAZY | RTLD_GLOBAL) : NULL;

	if (!sdk || !gt_amd_bind(sdk))
		return gt_fail("rocprofiler-sdk cannot be used; `gputally doctor` says why");
	if (!supply_definitions(machine, chip, planned))
		return gt_fail(GT_AMD_NO_DEFINITIONS);
	setenv("ROCPROFILER_REGISTER_LIBRARY", path, 1);

	int status = gt_rocp.force_configure(configure);

	if (status || gpu.status)
		return refused("count the device", status ? status : gpu.status);
	return gpu.agent.id ? start_runtime(machine)
			    : gt_fail("rocprofiler-sdk does not list %s", gpu.key);
}

static int make_set(struct gt_amd_set *set, const struct gt_amd_listing *listing,
		    const struct gt_strings *names)
{
	set->counters = gt_alloc(names->count, sizeof(*set->counters));
	GT_EACH(name, *names)
		if (!gt_amd_find(listing, *name, &set->counters[set->count++]))
			return gt_fail("rocprofiler-sdk %s does not count %s here", gt_rocp.version,
				       *name);

	int status = gt_amd_configure(set, gpu.agent.id);

	return status ? refused("take a set of counters; ask for fewer", status) : 0;
}

/* Whoever has settled the clocks also answers for the zeros. */
static int check_clocks(const struct gt_machine *machine, const struct gt_device *device)
{
	struct gt_clocks clocks = {.policy = GT_CLOCKS_LEAVE};

	gt_amd_settle_clocks(&clocks, machine, device);

	bool is_gated = clocks.gated && !gt_pairs_get(&machine->facts, GT_FACT_CLOCKS_SETTLED);
	GT_AUTO_FREE char *command = gt_amd_level_command(device, "profile_standard");

	if (is_gated)
		gt_error_set(
			"at these clocks its counters would read 0; use --clocks stable, or: %s",
			command);
	gt_clocks_release(&clocks);
	return is_gated ? -1 : 0;
}

static void *open_device(const struct gt_machine *machine, const struct gt_source *source,
			 const struct gt_plan *planned)
{
	const struct gt_device *device = &machine->devices.items[source->device];
	struct gt_amd_listing listing;
	size_t widest = 1;

	gpu.key = device->key;
	if (check_clocks(machine, device) || start_sdk(machine, source->chip, planned))
		return NULL;

	const char *why = gt_amd_list(&listing, &gpu.agent, gpu.first_agent);

	if (why) {
		gt_error_set("%s", why);
		return NULL;
	}
	gpu.records = gt_alloc(MOST_RECORDS, sizeof(*gpu.records));
	gpu.sets = gt_alloc(planned->passes.count, sizeof(*gpu.sets));
	for (size_t i = 0; i < planned->passes.count; i++) {
		if (make_set(&gpu.sets[i], &listing, &planned->passes.items[i].counters))
			return NULL;
		widest = gpu.sets[i].count > widest ? gpu.sets[i].count : widest;
	}
	gpu.last_values = gt_alloc(MOST_RECORDS + 1, sizeof(double));
	gpu.facts = gt_facts_of(device, source);
	gpu.widths = gt_alloc(widest, sizeof(*gpu.widths));
	gpu.steps = gt_alloc(widest, sizeof(double));
	return &gpu;
}

/*
 * A narrow register may have wrapped once. A step in which it could have done so twice is NAN, and
 * a wide one that fell gives a step below 0. Either spoils the sample.
 */
static double step_of(const struct gt_amd_counter *counter, const struct gt_width *width,
		      int64_t ns)
{
	double *last = gpu.last_values + (counter->instances - gpu.running->values), sum = 0;

	for (size_t i = 0; i < counter->instance_count; i++) {
		double step = counter->instances[i] - last[i];

		sum += step < 0 ? step + (double)width->top : step;
		last[i] = counter->instances[i];
	}
	return width->most_per_ns * (gt_number)ns > width->top ? NAN : sum;
}

static int take_reading(bool is_first)
{
	struct gt_amd_set *set = gpu.running;
	int64_t before = gt_real_now_ns();

	gpu.record_count = gpu.buffer ? 0 : MOST_RECORDS;

	int status = gpu.buffer ? gt_rocp.sample_device(gpu.context, 0, 0, NULL, NULL)
				: gt_rocp.sample_device(gpu.context, 0, 0, gpu.records,
							&gpu.record_count);
	int64_t half_ns = (gt_real_now_ns() - before) / 2;
	int64_t time_ns = before + (half_ns < LATEST_READ_NS ? half_ns : LATEST_READ_NS);

	status = status || !gpu.buffer ? status : gt_rocp.flush_buffer(gpu.buffer);
	if (status)
		return refused("read the device", status);
	if (!gt_amd_arrange(set, gpu.records, gpu.record_count, sizeof(*gpu.records)))
		return gt_fail("out of memory");
	for (size_t i = 0; i < set->count; i++) {
		if (!set->counters[i].instance_count)
			return gt_fail("rocprofiler-sdk gave no value of %s",
				       set->counters[i].name);
		gpu.steps[i] =
			step_of(&set->counters[i], &gpu.widths[i], time_ns - gpu.last_read_ns);
	}
	if (!is_first) {
		gpu.start_ns = gpu.last_read_ns;
		gpu.end_ns = time_ns;
	}
	gpu.last_read_ns = time_ns;
	return 0;
}

static int start(void *state, size_t pass, int64_t interval_ns)
{
	(void)state;
	gpu.running = &gpu.sets[pass];
	for (size_t i = 0; i < gpu.running->count; i++) {
		const char *name = gpu.running->counters[i].name;
		const struct gt_width width = gpu.widths[i] = gt_width_of(&gpu.facts, name);

		if (width.most_per_ns * (gt_number)interval_ns > width.top)
			return gt_fail("%s can wrap around in %s; use a shorter --interval", name,
				       gt_scaled(width.top / width.most_per_ns, "ns").text);
	}

	int status = gt_rocp.start_context(gpu.context);

	return status ? refused("start counting the device", status) : take_reading(true);
}

static int stop(void *state)
{
	int failed = take_reading(false), status = gt_rocp.stop_context(gpu.context);

	(void)state;
	return !failed && status ? refused("stop counting the device", status) : failed;
}

static int give_sample(void *state, const struct gt_sample_sink *sink)
{
	(void)state;
	if (!gpu.end_ns && take_reading(false))
		return -1;
	sink->take(sink->context, gpu.start_ns, gpu.end_ns, gpu.steps);
	gpu.end_ns = 0;
	return 0;
}

const struct gt_sampler gt_amd_sampler = {
	.coarse_ns = GT_NS_PER_MS,
	.shortest_ns = GT_NS_PER_MS / 10,
	.plan = plan,
	.open = open_device,
	.start = start,
	.stop = stop,
	.read = give_sample,
};
