#include "backends/amd/counters.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ACCUMULATE "accumulate("
#define DIMENSION_PREFIX "DIMENSION_"

static int take_counters(uint64_t agent, uint64_t *ids, size_t count, void *data)
{
	struct gt_amd_listing *listing = data;
	struct gt_rocp_counter *grown =
		realloc(listing->counters, (listing->count + count + 1) * sizeof(*grown));

	(void)agent;
	if (!grown)
		return 0;
	listing->counters = grown;
	for (size_t i = 0; i < count; i++) {
		struct gt_rocp_counter *counter = &grown[listing->count];

		*counter = (struct gt_rocp_counter){0};
		if (gt_rocp.describe_counter(ids[i], GT_ROCP_COUNTER_INFO_V0, counter) ||
		    !counter->name)
			continue;
		counter->id = ids[i];
		listing->count++;
	}
	return 0;
}

static int find_node_in_ids(uint64_t agent, uint64_t *ids, size_t count, void *found)
{
	(void)agent;
	*(bool *)found = count && ids[0] > UINT32_MAX;
	return 0;
}

const char *gt_amd_list(struct gt_amd_listing *listing, const struct gt_rocp_agent *agent,
			uint64_t first)
{
	/* With no lower GPU to ask, the versions that may have the fault are taken to. */
	bool would_abort = agent->logical_node >= GT_AMD_MOST_NODES_IN_IDS &&
			   gt_rocp.version_number >= 10100 && gt_rocp.version_number < 10300;

	*listing = (struct gt_amd_listing){.agent = agent->id};
	if (!agent->name || !*agent->name)
		return "rocprofiler-sdk cannot open this GPU's render node";
	if (would_abort && first != agent->id)
		gt_rocp.list_counters(first, find_node_in_ids, &would_abort);
	if (would_abort)
		return "this rocprofiler-sdk aborts on KFD's nodes from number 63 on; use a lower "
		       "GPU or partition, or ROCm 7.13 or later";
	gt_rocp.list_counters(agent->id, take_counters, listing);
	return listing->count ? NULL : "rocprofiler-sdk has no counters for this chip";
}

/* The SDK lists them in any order, and numbers them from the outermost. */
static int by_id(const void *first, const void *second)
{
	const struct gt_rocp_dimension *a = first, *b = second;

	return (a->id > b->id) - (a->id < b->id);
}

static int take_dimensions(uint64_t id, const struct gt_rocp_dimension *dimensions, size_t count,
			   void *data)
{
	struct gt_amd_counter *counter = data;

	(void)id;
	counter->dimension_count = 0;
	for (size_t i = 0; i < count && count <= GT_AMD_MOST_DIMENSIONS; i++)
		if (strcmp(dimensions[i].name, DIMENSION_PREFIX "AGENT") != 0)
			counter->dimensions[counter->dimension_count++] = dimensions[i];
	qsort(counter->dimensions, counter->dimension_count, sizeof(*dimensions), by_id);
	return 0;
}

/* The SDK accumulates only inside a derived counter, so we define one. */
static bool define_accumulator(uint64_t agent, const char *formula, uint64_t *id)
{
	char name[200];

	if (!gt_rocp.create_counter || strncmp(formula, ACCUMULATE, strlen(ACCUMULATE)) != 0)
		return false;
	snprintf(name, sizeof(name), "GT%llu_%s", (unsigned long long)agent, formula);
	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c))
			*c = '_';
	return !gt_rocp.create_counter(name, strlen(name), formula, strlen(formula), name,
				       strlen(name), agent, id);
}

bool gt_amd_find(const struct gt_amd_listing *listing, const char *name,
		 struct gt_amd_counter *counter)
{
	size_t i = 0;

	*counter = (struct gt_amd_counter){.name = name};
	while (i < listing->count && strcmp(listing->counters[i].name, name) != 0)
		i++;
	if (i < listing->count)
		counter->id = listing->counters[i].id;
	else if (!listing->count || !define_accumulator(listing->agent, name, &counter->id))
		return false;
	gt_rocp.list_dimensions(counter->id, take_dimensions, counter);
	return true;
}

int gt_amd_configure(struct gt_amd_set *set, uint64_t agent)
{
	uint64_t *ids = calloc(set->count, sizeof(*ids));

	for (size_t i = 0; ids && i < set->count; i++)
		ids[i] = set->counters[i].id;
	/* Anything else would be taken for a config to add to. */
	set->config = 0;

	int status = ids ? gt_rocp.create_config(agent, ids, set->count, &set->config) : 1;

	free(ids);
	return status;
}

/* SIZE_MAX for a record that lies outside the dimensions that were announced. */
static size_t position_of(const struct gt_amd_counter *counter, uint64_t record)
{
	size_t flat = 0;

	for (size_t i = 0; i < counter->dimension_count; i++) {
		const struct gt_rocp_dimension *dimension = &counter->dimensions[i];
		size_t position = 0;

		if (gt_rocp.position_of_record(record, dimension->id, &position) ||
		    position >= dimension->extent)
			return SIZE_MAX;
		flat = flat * dimension->extent + position;
	}
	return flat;
}

/* Some releases announce too few instances, and some give every instance the same id. */
static bool fills_dimensions(const struct gt_amd_set *set, struct gt_amd_counter *counter,
			     const size_t *records)
{
	size_t announced = 1;

	for (size_t i = 0; i < counter->dimension_count; i++)
		announced *= counter->dimensions[i].extent;
	if (!counter->dimension_count || announced != counter->instance_count)
		return false;
	for (size_t i = 0; i < announced; i++) {
		size_t position = position_of(counter, set->places[records[i]].record);

		if (position == SIZE_MAX || counter->instances[position] > 0)
			return false;
		counter->instances[position] = 1;
	}
	return true;
}

static void name_layout(struct gt_amd_counter *counter)
{
	for (size_t i = 0; i < counter->dimension_count; i++) {
		const char *name = counter->dimensions[i].name;
		size_t used = strlen(counter->layout);

		if (strncmp(name, DIMENSION_PREFIX, strlen(DIMENSION_PREFIX)) == 0)
			name += strlen(DIMENSION_PREFIX);
		snprintf(counter->layout + used, sizeof(counter->layout) - used, "%s%s=%zu",
			 i ? " " : "", name, counter->dimensions[i].extent);
	}
}

/*
 * Gives its records the slots from `first` on. `own` is room for their numbers. In some releases
 * the upper half of an id names the GPU.
 */
static void place_counter(struct gt_amd_set *set, struct gt_amd_counter *counter, size_t first,
			  size_t *own)
{
	counter->instances = set->values + first;
	counter->instance_count = 0;
	counter->layout[0] = '\0';
	for (size_t i = 0; i < set->place_count; i++) {
		uint64_t id = 0;

		if (set->places[i].slot == set->place_count &&
		    !gt_rocp.counter_of_record(set->places[i].record, &id) &&
		    (uint32_t)id == (uint32_t)counter->id)
			own[counter->instance_count++] = i;
	}

	bool by_position = fills_dimensions(set, counter, own);

	for (size_t i = 0; i < counter->instance_count; i++) {
		struct gt_amd_place *place = &set->places[own[i]];

		place->slot = first + (by_position ? position_of(counter, place->record) : i);
	}
	if (by_position)
		name_layout(counter);
}

static struct gt_rocp_count record_at(const void *records, size_t position, size_t stride)
{
	struct gt_rocp_count record;

	memcpy(&record, (const char *)records + position * stride, sizeof(record));
	return record;
}

/* The slot after the last takes the records that belong to none of our counters. */
static bool place_records(struct gt_amd_set *set, const void *records, size_t count, size_t stride)
{
	size_t *own = calloc(count + 1, sizeof(*own)), first = 0;

	free(set->places);
	free(set->values);
	set->places = calloc(count + 1, sizeof(*set->places));
	set->values = calloc(count + 1, sizeof(*set->values));

	bool has_room = own && set->places && set->values;

	set->place_count = has_room ? count : 0;
	for (size_t i = 0; i < set->place_count; i++)
		set->places[i] = (struct gt_amd_place){record_at(records, i, stride).id, count};
	for (size_t i = 0; has_room && i < set->count; i++) {
		place_counter(set, &set->counters[i], first, own);
		first += set->counters[i].instance_count;
	}
	free(own);
	return has_room;
}

bool gt_amd_arrange(struct gt_amd_set *set, const void *records, size_t count, size_t stride)
{
	bool as_before = count && count == set->place_count;

	for (size_t i = 0; as_before && i < count; i++)
		as_before = record_at(records, i, stride).id == set->places[i].record;
	if (!as_before && !place_records(set, records, count, stride))
		return false;
	for (size_t i = 0; i < count; i++)
		set->values[set->places[i].slot] = record_at(records, i, stride).value;
	return true;
}
