/* What one work-group did, as the waves of a GPU would have done it. */
#ifndef GT_BACKENDS_SIM_COLLECTOR_TRACE_H
#define GT_BACKENDS_SIM_COLLECTOR_TRACE_H

#include <stddef.h>

#include "backends/sim/collector/memory.h"

/* One wave's touches from one barrier to the next. */
struct gt_stretch {
	size_t next, end;
	uint32_t phase; /* the barriers before it */
};

struct gt_trace {
	uint64_t group; /* its place in the launch */
	struct gt_touch *touches;
	size_t touch_count, touch_capacity;
	struct gt_stretch *stretches; /* in order of phase */
	size_t stretch_count, stretch_capacity;
	struct gt_sim_counts counts; /* those that need no cache */
	bool incomplete;             /* memory ran out, or Oclgrind gave up */
	/* The rest belongs to the scheduler. */
	size_t first_stretch;
	uint32_t unit;
	struct gt_trace *later;
};

void gt_trace_free(struct gt_trace *trace);

/* Makes room for `wanted` items in the array that `items` points to. */
bool gt_make_room(void *items, size_t *capacity, size_t wanted, size_t size);

/* The lanes of one wave that ran one memory instruction together. */
struct gt_memory_request {
	uint64_t addresses[GT_SIM_WIDEST_WAVE];
	uint32_t lane_count, size;
	uint8_t access;
	bool shared, of_vector;
};

/* Oclgrind splits some accesses to vectors into elements. This joins them, as a GPU does. */
void gt_requests_rejoin(struct gt_memory_request *requests, size_t count);

/* Adds a request's touches to the trace, or for shared memory its bank conflicts. */
void gt_trace_add(struct gt_trace *trace, const struct gt_sim_chip *chip,
		  const struct gt_memory_request *request);
/* Makes a stretch of the touches that are in none. */
void gt_trace_end_stretch(struct gt_trace *trace, uint32_t phase);

#endif
