/* The collector that rocprofiler-sdk loads as a tool. Shared by its files. */
#ifndef GT_BACKENDS_AMD_COLLECTOR_COLLECTOR_H
#define GT_BACKENDS_AMD_COLLECTOR_COLLECTOR_H

#include "backends/amd/counters.h"
#include "guest/trace.h"

/* A pass of the plan. It has one part, unless the SDK refused to take it whole. */
struct gt_amd_pass {
	struct gt_amd_part {
		struct gt_amd_set set;
		struct gt_collect_reading *readings; /* NULL until its counters are announced */
	} * parts;
	size_t part_count;
};

struct gt_amd_agent {
	struct gt_rocp_agent info;
	struct gt_amd_listing listing;
	/* The rest is set when the program first uses it. */
	struct gt_collect_device *device;
	struct gt_amd_pass *passes;
	bool can_count;
};

struct gt_amd_kernel {
	struct gt_amd_agent *agent; /* NULL when unknown */
	int64_t registers;
	struct gt_register_kinds register_kinds;
	char name[];
};

/* A launch on its way to the queue. */
struct gt_amd_choice {
	const struct gt_amd_kernel *kernel;
	struct gt_collect_shape *shape;
	const struct gt_trace_label *range;
	bool admitted, wanted; /* by the filters, and by the budget too */
};

/* What a queue is handed at one ring of its doorbell. */
struct gt_amd_batch {
	uint64_t launches, ring_slots;
	bool wanted;        /* the budget wants one of its launches */
	bool must_run_free; /* one of them may wait for another process */
};

/* tool.c */
extern int64_t gt_amd_offset_ns;    /* from the SDK's clock to ours */
extern bool gt_amd_has_definitions; /* so that the SDK may be asked about counters */
/* Has the events of a kind, or of some of its operations, given to `reader`. */
struct gt_amd_listener {
	void (*read)(const struct gt_rocp_event *event);
};
int gt_amd_listen(uint64_t context, enum gt_rocp_callback_kind kind, const int32_t *operations,
		  size_t count, const struct gt_amd_listener *listener);

/* agents.c */
int gt_amd_find_agents(void);
/* False in a run for times alone, which need not pay for the SDK's reading its definitions. */
bool gt_amd_wants_counters(void);
/* The GPU with this id, or NULL. */
struct gt_amd_agent *gt_amd_agent(uint64_t id);
/* Its device, with the passes made ready at the first call. Accepts and may give NULL. */
struct gt_collect_device *gt_amd_use(struct gt_amd_agent *agent);

/* passes.c */
void gt_amd_prepare_passes(struct gt_amd_agent *agent);
/* Writes a launch with the readings that `count` records hold for a part. */
void gt_amd_write_counted(struct gt_record_launch *launch, const struct gt_collect_device *device,
			  struct gt_amd_part *part, const void *records, size_t count,
			  size_t stride);

/* kernels.c. Both give NULL for a kernel that was never loaded. */
int gt_amd_watch_kernels(uint64_t context);
const struct gt_amd_kernel *gt_amd_kernel_by_id(uint64_t id);
const struct gt_amd_kernel *gt_amd_kernel_at(uint64_t address);

/* launches.c */
int gt_amd_watch_launches(uint64_t context);
int gt_amd_count_launches(uint64_t context);
/* Call once for each launch. `kernel` may be NULL. */
struct gt_amd_choice gt_amd_choose(struct gt_amd_agent *agent, const struct gt_amd_kernel *kernel,
				   const uint32_t work_items[3], const uint32_t group_size[3]);
void gt_amd_finish_launches(void);

/* queues.c */
/* For a process that has a counting context. With `gated`, its launches pass the gate. */
void gt_amd_watch_queues(bool gated);
/* What was chosen for the next launch of the batch that this thread is handing on, or NULL. */
const struct gt_amd_choice *gt_amd_queued_choice(const struct gt_amd_kernel *kernel);
/* Has HSA's one thread for handlers run this, after those that are due. False if it will not. */
bool gt_amd_run_as_handler(gt_hsa_handler *handler);

/* gate.c */
/* Starts the context that counts, and from then on stops it between windows. */
int gt_amd_gate_open(uint64_t context);
/* A handler by which the gate learns the thread that it must never hold. */
gt_hsa_handler gt_amd_gate_meet_handlers;
/* Around the handing on of a batch. The first says whether counting is on for it. */
bool gt_amd_gate_enter(const struct gt_amd_batch *batch);
void gt_amd_gate_leave(void);
/* For every launch as it is enqueued. Says whether it will run alone. */
bool gt_amd_gate_enqueued(void);
void gt_amd_gate_completed(void);

/* timeline.c */
void gt_amd_watch_timeline(uint64_t context);
/* The number of the API call that this thread is in, or 0. */
uint64_t gt_amd_current_call(void);
void gt_amd_finish_timeline(void);

#endif
