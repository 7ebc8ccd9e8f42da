#include "backends/sim/collector/scheduler.h"

#include <pthread.h>
#include <stdlib.h>

/* Beyond this, fewer groups are resident than the chip would hold. */
#define MOST_RESIDENT_TOUCHES (UINT64_C(2) << 20)
/* How far the fastest of Oclgrind's threads may get ahead of the slowest. */
#define MOST_GROUPS_AHEAD 128

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;

static struct scheduler {
	struct gt_memory *memory;
	struct gt_trace *early[MOST_GROUPS_AHEAD];
	uint64_t next_group, lead;
	struct gt_trace *resident, **resident_end;
	uint64_t resident_count, most_resident, resident_touches;
	bool failed;
} now;

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

void gt_scheduler_begin(struct gt_memory *memory, uint64_t group_size, uint64_t shared_bytes,
			bool in_order)
{
	const struct gt_sim_chip *chip = &memory->chip;
	uint64_t lanes = (group_size + chip->wave_size - 1) / chip->wave_size * chip->wave_size;
	uint64_t groups =
		least(chip->groups_per_compute_unit, chip->threads_per_compute_unit / lanes);

	if (shared_bytes)
		groups = least(groups, chip->shared_bytes_per_compute_unit / shared_bytes);
	groups += !groups;
	now = (struct scheduler){.memory = memory,
				 .lead = in_order ? 1 : MOST_GROUPS_AHEAD,
				 .resident_end = &now.resident,
				 .most_resident = groups * chip->compute_units};
	gt_memory_begin_launch(memory, groups * shared_bytes);
}

/* One instruction from each wave that is not at a barrier. False when the group has ended. */
static bool step_group(struct gt_trace *trace)
{
	size_t end = trace->first_stretch;
	bool unfinished = false;

	for (; end < trace->stretch_count &&
	       trace->stretches[end].phase == trace->stretches[trace->first_stretch].phase;
	     end++) {
		struct gt_stretch *wave = &trace->stretches[end];

		while (wave->next < wave->end) {
			const struct gt_touch *touch = &trace->touches[wave->next++];

			gt_memory_touch(now.memory, trace->unit, touch);
			if (touch->ends_instruction)
				break;
		}
		unfinished |= wave->next < wave->end;
	}
	if (!unfinished)
		trace->first_stretch = end;
	return trace->first_stretch < trace->stretch_count;
}

static void step(void)
{
	struct gt_trace **link = &now.resident;

	while (*link) {
		struct gt_trace *trace = *link;

		if (step_group(trace)) {
			link = &trace->later;
			continue;
		}
		*link = trace->later;
		now.resident_count--;
		now.resident_touches -= trace->touch_count;
		gt_trace_free(trace);
	}
	now.resident_end = link;
}

static void admit(struct gt_trace *trace)
{
	while (now.resident_count >= now.most_resident ||
	       now.resident_touches > MOST_RESIDENT_TOUCHES)
		step();
#define X(name) now.memory->counts.name += trace->counts.name;
	GT_SIM_COUNTERS(X)
#undef X
	trace->unit = (uint32_t)(trace->group % now.memory->chip.compute_units);
	*now.resident_end = trace;
	now.resident_end = &trace->later;
	now.resident_count++;
	now.resident_touches += trace->touch_count;
}

void gt_scheduler_await(uint64_t group)
{
	pthread_mutex_lock(&lock);
	while (!now.failed && group >= now.next_group + now.lead)
		pthread_cond_wait(&progress, &lock);
	pthread_mutex_unlock(&lock);
}

void gt_scheduler_take(struct gt_trace *trace)
{
	pthread_mutex_lock(&lock);
	now.failed = now.failed || !trace || trace->incomplete;
	if (now.failed)
		gt_trace_free(trace);
	else
		now.early[trace->group % MOST_GROUPS_AHEAD] = trace;
	for (struct gt_trace **next; *(next = &now.early[now.next_group % MOST_GROUPS_AHEAD]);
	     now.next_group++) {
		admit(*next);
		*next = NULL;
	}
	pthread_cond_broadcast(&progress);
	pthread_mutex_unlock(&lock);
}

bool gt_scheduler_end(uint64_t group_count)
{
	while (now.resident)
		step();
	for (size_t i = 0; i < MOST_GROUPS_AHEAD; i++)
		gt_trace_free(now.early[i]);
	gt_memory_end_launch(now.memory);
	return !now.failed && now.next_group == group_count;
}
