#include "backends/sim/collector/recorder.h"

#include <stdlib.h>

#include "guest/hash.h"

/* An instruction's loads and stores, to global and to shared memory, and the instruction itself. */
enum {
	USE_GLOBAL_LOAD,
	USE_GLOBAL_STORE,
	USE_SHARED_LOAD,
	USE_SHARED_STORE,
	USE_EXECUTION,
	USE_COUNT
};

struct use {
	uint64_t wave, lane; /* the serial numbers for which the counts hold */
	size_t by_wave, by_lane;
	size_t *requests; /* for each time that the wave came here */
	size_t capacity;
};

struct site {
	const void *instruction;
	struct site *successor, *older;
	struct gt_instruction_cost cost;
	bool has_cost, of_vector;
	struct use uses[USE_COUNT];
};

struct gt_sim_recorder {
	const struct gt_sim_chip *chip;
	struct gt_hash *sites;
	struct site *newest, *last_run;
	struct gt_trace *trace;
	struct gt_size3 group_size;
	const void *item;
	size_t wave_in_group;
	uint64_t wave, lane; /* serial numbers, which rise at each change */
	uint32_t phase;
	struct gt_memory_request *requests; /* of the current wave */
	size_t request_count, request_capacity;
	size_t copied[USE_EXECUTION]; /* 1 + the request that a group's copy is filling */
};

struct gt_sim_recorder *gt_sim_recorder_open(const struct gt_sim_chip *chip)
{
	struct gt_sim_recorder *recorder = calloc(1, sizeof(*recorder));

	if (recorder)
		*recorder = (struct gt_sim_recorder){.chip = chip, .wave = 1};
	return recorder;
}

void gt_sim_recorder_close(struct gt_sim_recorder *recorder)
{
	for (struct site *site = recorder->newest, *older; site; site = older) {
		older = site->older;
		for (int use = 0; use < USE_COUNT; use++)
			free(site->uses[use].requests);
		gt_hash_remove(&recorder->sites, site);
	}
	gt_trace_free(recorder->trace);
	free(recorder->requests);
	free(recorder);
}

bool gt_sim_recorder_begin_group(struct gt_sim_recorder *recorder, uint64_t number,
				 struct gt_size3 size)
{
	uint32_t wave_size = recorder->chip->wave_size;

	recorder->trace = calloc(1, sizeof(*recorder->trace));
	if (!recorder->trace)
		return false;
	recorder->trace->group = number;
	recorder->trace->counts.waves = (size.x * size.y * size.z + wave_size - 1) / wave_size;
	recorder->group_size = size;
	recorder->phase = 0;
	return true;
}

static void end_wave(struct gt_sim_recorder *recorder)
{
	gt_requests_rejoin(recorder->requests, recorder->request_count);
	for (size_t i = 0; i < recorder->request_count; i++)
		gt_trace_add(recorder->trace, recorder->chip, &recorder->requests[i]);
	gt_trace_end_stretch(recorder->trace, recorder->phase);
	for (int use = 0; use < USE_EXECUTION; use++)
		recorder->copied[use] = 0;
	recorder->request_count = 0;
	recorder->item = NULL;
	recorder->wave++;
}

static void change_item(struct gt_sim_recorder *recorder, const void *item)
{
	struct gt_size3 id = gt_oclgrind.local_id(item), size = recorder->group_size;
	size_t wave = (id.x + size.x * (id.y + size.y * id.z)) / recorder->chip->wave_size;

	if (wave != recorder->wave_in_group)
		end_wave(recorder);
	recorder->wave_in_group = wave;
	recorder->item = item;
	recorder->lane++;
}

/* Most instructions follow the one that they followed last time, which spares the look-up. */
static struct site *find_site(struct gt_sim_recorder *recorder, const void *instruction)
{
	struct site *last = recorder->last_run, *site = last ? last->successor : NULL;

	if (site && site->instruction == instruction)
		return site;
	site = gt_hash_find(recorder->sites, &instruction, sizeof(instruction));
	if (!site) {
		site = gt_hash_add(&recorder->sites, &instruction, sizeof(instruction),
				   sizeof(*site));
		if (!site) {
			recorder->trace->incomplete = true;
			return NULL;
		}
		site->instruction = instruction;
		site->of_vector = gt_instruction_accesses_vector(instruction);
		site->older = recorder->newest;
		recorder->newest = site;
	}
	if (last)
		last->successor = site;
	return site;
}

/* Gives how often this lane has been here before. */
static size_t visit(const struct gt_sim_recorder *recorder, struct use *use)
{
	if (use->lane != recorder->lane) {
		use->by_wave = use->wave == recorder->wave ? use->by_wave : 0;
		use->wave = recorder->wave;
		use->lane = recorder->lane;
		use->by_lane = 0;
	}
	return use->by_lane++;
}

void gt_sim_recorder_instruction(struct gt_sim_recorder *recorder, const void *item,
				 const void *instruction, const struct gt_typed_value *result)
{
	struct site *site = recorder->trace ? find_site(recorder, instruction) : NULL;

	if (!site)
		return;
	if (item != recorder->item)
		change_item(recorder, item);
	if (!site->has_cost)
		site->cost = gt_instruction_cost(instruction, result);
	site->has_cost = true;
	recorder->last_run = site;
	recorder->trace->counts.flops += site->cost.flops;

	struct use *use = &site->uses[USE_EXECUTION];

	if (!site->cost.is_free && visit(recorder, use) == use->by_wave) {
		use->by_wave++;
		recorder->trace->counts.instructions++;
	}
}

static struct gt_memory_request *add_request(struct gt_sim_recorder *recorder, bool of_vector)
{
	if (!gt_make_room(&recorder->requests, &recorder->request_capacity,
			  recorder->request_count + 1, sizeof(*recorder->requests)))
		return NULL;

	struct gt_memory_request *request = &recorder->requests[recorder->request_count++];

	request->lane_count = request->size = 0;
	request->of_vector = of_vector;
	return request;
}

static struct gt_memory_request *request_of_item(struct gt_sim_recorder *recorder, const void *item,
						 int kind)
{
	if (item != recorder->item)
		change_item(recorder, item);

	struct site *site = find_site(recorder, gt_oclgrind.instruction(item));

	if (!site)
		return NULL;

	struct use *use = &site->uses[kind];
	size_t time = visit(recorder, use);

	if (time < use->by_wave)
		return &recorder->requests[use->requests[time]];
	if (!gt_make_room(&use->requests, &use->capacity, use->by_wave + 1, sizeof(size_t)))
		return NULL;

	struct gt_memory_request *request = add_request(recorder, site->of_vector);

	if (request)
		use->requests[use->by_wave++] = recorder->request_count - 1;
	return request;
}

/* The elements of a group's copy are dealt to lanes in turn. */
static struct gt_memory_request *request_of_group(struct gt_sim_recorder *recorder, int kind,
						  size_t size)
{
	size_t open = recorder->copied[kind];
	struct gt_memory_request *request = open ? &recorder->requests[open - 1] : NULL;

	if (request && request->lane_count < recorder->chip->wave_size && request->size == size)
		return request;
	request = add_request(recorder, false);
	recorder->copied[kind] = request ? recorder->request_count : 0;
	return request;
}

void gt_sim_recorder_access(struct gt_sim_recorder *recorder, const void *item,
			    enum gt_access access, bool shared, uint64_t address, size_t size)
{
	if (!recorder->trace || recorder->trace->incomplete || !size)
		return;

	int kind = (shared ? USE_SHARED_LOAD : USE_GLOBAL_LOAD) + (access != GT_LOAD);
	struct gt_memory_request *request = item ? request_of_item(recorder, item, kind)
						 : request_of_group(recorder, kind, size);

	if (!request || request->lane_count == GT_SIM_WIDEST_WAVE || size > INT32_MAX) {
		recorder->trace->incomplete = true;
		return;
	}
	request->addresses[request->lane_count++] = address;
	request->size = size > request->size ? (uint32_t)size : request->size;
	request->access = (uint8_t)access;
	request->shared = shared;
}

void gt_sim_recorder_barrier(struct gt_sim_recorder *recorder)
{
	if (recorder->trace)
		end_wave(recorder);
	recorder->phase++;
}

struct gt_trace *gt_sim_recorder_end_group(struct gt_sim_recorder *recorder)
{
	struct gt_trace *trace = recorder->trace;

	if (trace)
		end_wave(recorder);
	recorder->trace = NULL;
	return trace;
}
