/* The stand-in SDK's counters: names, block limits, and the two counting services. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sdk.h"

#if FAMILY == 70
#define create_config rocprofiler_create_counter_config
#else
#define create_config rocprofiler_create_profile_config
#endif
#if FAMILY == 62
#define count_dispatches rocprofiler_configure_callback_dispatch_profile_counting_service
#define count_device rocprofiler_configure_agent_profile_counting_service
#define sample_device rocprofiler_sample_agent_profile_counting_service
#else
#define count_dispatches rocprofiler_configure_callback_dispatch_counting_service
#define count_device rocprofiler_configure_device_counting_service
#define sample_device rocprofiler_sample_device_counting_service
#endif

#define MOST_COUNTERS 32768
#define MOST_CONFIGS 256
#define MOST_IN_CONFIG 48
#define MOST_INSTANCES 128
#define RECORD_WORDS (FAMILY == 62 ? 4 : 5)
#define XCC 1
#define INSTANCE 7
#define SHIFT(dimension) (6 * ((dimension)-1))

static struct counter {
	char name[96], event[96], block[8];
	int gpu;
} counters[MOST_COUNTERS];
static size_t counter_count = 1;

static struct config {
	int gpu;
	size_t count;
	uint64_t ids[MOST_IN_CONFIG];
} configs[MOST_CONFIGS];
static _Atomic uint64_t config_count;

struct dispatch_data {
	uint64_t words[FAMILY == 62 ? 19 : 21];
};

/* In 7.2 an id also holds its GPU, and does not fit 32 bits. */
static uint64_t id_of(size_t position)
{
	uint64_t node = standin_gpu(counters[position].gpu)->node;

	if (standin_version() != 10100)
		return position;
	if (node >= 63)
		standin_die("a node's number exceeds the six bits that an id has for it");
	return position | (node + 1) << 32;
}

static const struct counter *counter_of(uint64_t id)
{
	size_t position = id & 0xffff;

	if (!position || position >= counter_count || id_of(position) != id)
		standin_die("no such counter");
	return &counters[position];
}

static uint64_t add_counter(int gpu, const char *name, const char *event, const char *block)
{
	struct counter *counter = &counters[counter_count];

	snprintf(counter->name, sizeof(counter->name), "%s", name);
	snprintf(counter->event, sizeof(counter->event), "%s", event);
	snprintf(counter->block, sizeof(counter->block), "%s", block);
	counter->gpu = gpu;
	return id_of(counter_count++);
}

struct listing {
	int gpu;
	size_t count;
	uint64_t ids[2048];
};

static void list_counter(const char *name, const char *block, void *data)
{
	struct listing *listing = data;

	if (!standin_has_fault(name))
		listing->ids[listing->count++] = add_counter(listing->gpu, name, name, block);
}

int rocprofiler_iterate_agent_supported_counters(uint64_t agent,
						 int (*read)(uint64_t, uint64_t *, size_t, void *),
						 void *data)
{
	struct listing listing = {.gpu = GPU_OF(agent)};

	sdk_each_definition(standin_gpu(listing.gpu)->chip, list_counter, &listing);
	return listing.count  ? read(agent, listing.ids, listing.count, data)
	       : FAMILY == 62 ? 0
			      : 39;
}

#if FAMILY == 70
int rocprofiler_create_counter(const char *name, size_t name_length, const char *formula,
			       size_t formula_length, const char *description,
			       size_t description_length, uint64_t agent, uint64_t *id)
{
	char event[96];

	if (sscanf(formula, "accumulate(%95[^,],", event) != 1)
		return INVALID_ARGUMENT;
	*id = add_counter(GPU_OF(agent), name, event, "SQ");
	return 0;
}
#endif

int rocprofiler_query_counter_info(uint64_t id, int version, void *info)
{
	PUT(info, 0, uint64_t, id);
	PUT(info, 8, const char *, counter_of(id)->name);
	PUT(info, 24, const char *, counter_of(id)->block);
	return version == 1 ? 0 : STATUS(18);
}

/* Strix Halo has eight slices of L2, of which older releases read four. */
static size_t instances_per_die(const struct counter *counter)
{
	if (strcmp(counter->block, "GL2C") == 0 &&
	    strcmp(standin_gpu(counter->gpu)->chip, "gfx1151") == 0)
		return standin_version() < 10200 ? 4 : 8;
	return strcmp(counter->block, "GRBM") == 0   ? 1
	       : strcmp(counter->block, "GL2C") == 0 ? 32
						     : 16;
}

int rocprofiler_iterate_counter_dimensions(uint64_t id,
					   int (*read)(uint64_t, void *, size_t, void *),
					   void *data)
{
	const struct counter *counter = counter_of(id);
	size_t dies = standin_gpu(counter->gpu)->dies, announced = instances_per_die(counter);
	size_t instances = standin_has_fault("few-announced") ? (announced + 1) / 2 : announced;
	/* Innermost first, as the real one lists them. */
	uint64_t dimensions[][3] = {{(uintptr_t) "DIMENSION_INSTANCE", instances, INSTANCE},
				    {(uintptr_t) "DIMENSION_XCC", dies, XCC}};

	return read(id, dimensions, dies > 1 ? 2 : 1, data);
}

int rocprofiler_query_record_counter_id(uint64_t record, uint64_t *id)
{
	*id = id_of(record >> 48);
	return 0;
}

int rocprofiler_query_record_dimension_position(uint64_t record, uint64_t dimension,
						size_t *position)
{
	*position = record >> SHIFT(dimension) & 63;
	return 0;
}

static size_t slots_of(const char *block)
{
	if (strcmp(block, "SQ") == 0 || strcmp(block, "SPI") == 0)
		return block[1] == 'Q' ? 8 : 6;
	if (strncmp(block, "TC", 2) == 0 || strcmp(block, "GL2C") == 0)
		return standin_has_fault("narrow-l2") ? 2 : 4;
	return 2;
}

int create_config(uint64_t agent, const uint64_t *ids, size_t count, uint64_t *id)
{
	if (*id || count > MOST_IN_CONFIG || config_count + 1 >= MOST_CONFIGS)
		standin_die("a config that adds to another, or too many");
	for (size_t i = 0; i < count; i++) {
		size_t taken = 0;

		if (counter_of(ids[i])->gpu != GPU_OF(agent))
			return STATUS(20);
		for (size_t other = 0; other < count; other++)
			taken += strcmp(counter_of(ids[i])->block, counter_of(ids[other])->block) ==
				 0;
		if (taken > slots_of(counter_of(ids[i])->block))
			return STATUS(38);
	}
	*id = ++config_count;
	configs[*id] = (struct config){.gpu = GPU_OF(agent), .count = count};
	memcpy(configs[*id].ids, ids, count * sizeof(*ids));
	return 0;
}

/* SQ_WAVES is exact even when all else is gated. */
static uint64_t total_of(const struct counter *counter, const struct standin_work *work,
			 const struct standin_value *values, bool gated)
{
	if (gated && strcmp(counter->event, "SQ_WAVES") != 0)
		return 0;
	for (; values && values->counter; values++)
		if (strcmp(values->counter, counter->event) == 0)
			return (uint64_t)values->value;
	return (uint64_t)standin_count(counter->gpu, counter->event, work);
}

static bool is_halved(const struct counter *counter)
{
	return instances_per_die(counter) == 4;
}

/* The SQ block of gfx11 and gfx12 has registers of 32 bits. */
static bool is_narrow(const struct counter *counter)
{
	const char *chip = standin_gpu(counter->gpu)->chip;

	return strcmp(counter->block, "SQ") == 0 &&
	       (strncmp(chip, "gfx11", 5) == 0 || strncmp(chip, "gfx120", 6) == 0);
}

/* The instances come last first, and the first has what does not divide evenly. */
static size_t make_records(uint64_t *records, const struct config *config, uint64_t dispatch,
			   const struct standin_work *work, const struct standin_work *in_sq,
			   const struct standin_value *values)
{
	bool gated = standin_is_gated(config->gpu), same_ids = standin_has_fault("same-ids");
	const char *crasher = getenv("STANDIN_CRASH_ON");
	/* So that in samples each instance of SQ_WAVES wraps at a time of its own. */
	uint64_t head_start = standin_has_fault("near-wrap") ? 120 : 0;
	size_t count = 0;

	for (size_t i = 0; i < config->count; i++) {
		const struct counter *counter = counter_of(config->ids[i]);
		size_t per_die = instances_per_die(counter),
		       all = per_die * standin_gpu(config->gpu)->dies;
		uint64_t total = total_of(counter, strcmp(counter->block, "SQ") == 0 ? in_sq : work,
					  values, gated);

		if (crasher && strcmp(crasher, counter->event) == 0)
			standin_die("a counter that $STANDIN_CRASH_ON names was read");
		for (size_t instance = all; instance-- > 0; count++) {
			uint64_t *record = records + RECORD_WORDS * count;
			uint64_t place = instance / per_die << SHIFT(XCC) |
					 instance % per_die << SHIFT(INSTANCE);
			uint64_t share = total / all + (instance ? 0 : total % all);

			if (is_halved(counter))
				share /= 2;
			if (is_narrow(counter))
				share = (share - (dispatch ? 0 : head_start * (instance + 1))) &
					UINT32_MAX;
			memset(record, 0, RECORD_WORDS * sizeof(*record));
			record[0] = config->ids[i] << 48 | (same_ids ? 0 : place);
			PUT(record, 8, double, (double)share);
			record[2] = dispatch;
		}
	}
	return count;
}

static uint64_t *room_for_records(void)
{
	return malloc(sizeof(uint64_t) * RECORD_WORDS * MOST_INSTANCES * MOST_IN_CONFIG);
}

int count_dispatches(uint64_t context, void *before, void *before_data, void *after,
		     void *after_data)
{
	if (!is_configurable)
		return CONFIGURATION_LOCKED;
	sdk_load_definitions();
	sdk_context(context)->before = before;
	sdk_context(context)->after = after;
	return 0;
}

static struct dispatch_data data_of(const struct dispatch *dispatch)
{
	struct dispatch_data data = {{sizeof(data)}};

	sdk_describe((char *)&data + (FAMILY == 62 ? 24 : 40), dispatch);
	return data;
}

void sdk_count_before(const struct context *context, struct dispatch *dispatch)
{
	uint64_t user_data = 0;

	((void (*)(struct dispatch_data, uint64_t *, uint64_t *, void *))context->before)(
		data_of(dispatch), &dispatch->config, &user_data, NULL);
	if (dispatch->config > config_count ||
	    (dispatch->config && configs[dispatch->config].gpu != dispatch->gpu))
		standin_die("unordered_map::at: no such config on this agent");
}

void sdk_count_after(const struct context *context, const struct dispatch *dispatch)
{
	uint64_t *records = room_for_records();
	size_t count = make_records(records, &configs[dispatch->config], dispatch->id,
				    &dispatch->kernel.work, &dispatch->kernel.work,
				    dispatch->kernel.values);

	((void (*)(struct dispatch_data, void *, size_t, uint64_t, void *))context->after)(
		data_of(dispatch), records, count, 0, NULL);
	free(records);
}

int count_device(uint64_t id, uint64_t buffer, uint64_t agent, void *chooser, void *data)
{
	struct context *context = sdk_context(id);

	if (!is_configurable || context->before)
		return context->before ? STATUS(31) : CONFIGURATION_LOCKED;
	sdk_load_definitions();
	context->agent = agent;
	context->buffer = buffer;
	context->chooser = chooser;
	context->chooser_data = data;
	return 0;
}

static int choose(uint64_t context, uint64_t config)
{
	if (!config || config > config_count)
		return STATUS(30);
	sdk_context(context)->config = config;
	return 0;
}

int sdk_start_device(uint64_t id)
{
	struct context *context = sdk_context(id);

	if (!has_hsa)
		return STATUS(22);
	hsa_start_aqlprofile();
	context->config = 0;
	((void (*)(uint64_t, uint64_t, void *, void *))context->chooser)(
		id, context->agent, (void *)choose, context->chooser_data);
	for (int for_sq = 0; for_sq < 2; for_sq++)
		context->at_start[for_sq] = standin_work_so_far(GPU_OF(context->agent), for_sq);
	return 0;
}

static struct standin_work work_since_start(const struct context *context, bool for_sq)
{
	struct standin_work work = standin_work_so_far(GPU_OF(context->agent), for_sq);

	for (size_t i = 0; i < sizeof(work) / sizeof(double); i++)
		((double *)&work)[i] -= ((const double *)&context->at_start[for_sq])[i];
	return work;
}

/* Values add up from the start. Before 6.4 the last two arguments are not looked at. */
int sample_device(uint64_t id, uint64_t user_data, int flags, void *out, size_t *room)
{
	const struct context *context = sdk_context(id);
	size_t stride = RECORD_WORDS * sizeof(uint64_t);
	int status = 0;

	if (!context->active || !context->config || (!context->buffer && standin_version() < 600))
		return 11;

	struct standin_work work = work_since_start(context, false),
			    in_sq = work_since_start(context, true);
	uint64_t *records = room_for_records();
	size_t count = make_records(records, &configs[context->config], 0, &work, &in_sq, NULL);

	/* The GPU has read its registers by now, and the SDK decodes them. */
	if (standin_has_fault("slow-read"))
		usleep(4000);
	if (context->buffer)
		sdk_deliver(context->buffer, 3, 2, records, count, stride);
	if (standin_version() >= 600 && out) {
		status = count > *room ? STATUS(29) : 0;
		memcpy(out, records, status ? 0 : count * stride);
		*room = *room ? count : 0;
	}
	free(records);
	return status;
}
