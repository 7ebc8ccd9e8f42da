/* The OpenCL collector: a layer of the loader, or hooks in the drivers' tables. */
#ifndef GT_BACKENDS_OPENCL_COLLECTOR_LAYER_H
#define GT_BACKENDS_OPENCL_COLLECTOR_LAYER_H

#include <CL/cl_layer.h>

#include "guest/untimed.h"

#define GT_ENTRY_COUNT (sizeof(struct _cl_icd_dispatch) / sizeof(void *))

/* Calls the layer or driver below us. Never do so while holding a lock. */
#define GT_BELOW(function, object, ...) gt_tables_below(object)->function(object, ##__VA_ARGS__)

/* tables.c. Keeps the functions that `table` has now. False if they are kept already. */
bool gt_tables_keep(const struct _cl_icd_dispatch *table, size_t entry_count);
size_t gt_tables_count(void);
/* The kept functions for an OpenCL object. */
const struct _cl_icd_dispatch *gt_tables_below(const void *object);
void gt_tables_hook(struct _cl_icd_dispatch *table);

/* waits.c. Around a transfer that blocks. What the first gives goes to the second. */
struct gt_untimed *gt_waits_before_blocking(cl_command_queue queue);
void gt_waits_after_blocking(struct gt_untimed *untimed, cl_int error);

/* Each puts its functions into a table. */
void gt_queues_hook(struct _cl_icd_dispatch *table);
void gt_launches_hook(struct _cl_icd_dispatch *table);
void gt_command_buffers_hook(struct _cl_icd_dispatch *table);
void gt_programs_hook(struct _cl_icd_dispatch *table);
void gt_waits_hook(struct _cl_icd_dispatch *table);
void gt_transfers_hook(struct _cl_icd_dispatch *table);
void gt_calls_hook(struct _cl_icd_dispatch *table);

/* launches.c. The caller frees it. NULL when it cannot be had. */
char *gt_kernel_name(cl_kernel kernel);
/* programs.c. 0 when it is not known. */
uint64_t gt_kernel_code(cl_kernel kernel);

/* What must be added to a device's times to put them on the host's clock. */
struct gt_clock {
	bool is_set;
	int64_t offset_ns;
	int64_t bounded_at_ns; /* by a quick call */
};

struct gt_queue {
	cl_device_id handle;
	struct gt_collect_device *device;
	struct gt_clock *clock;
	int64_t number;
	bool out_of_order, on_cpu;
	/* These belong to untimed.c. */
	struct gt_duty_cycle *cycle; /* NULL when every launch is timed */
	struct gt_untimed *untimed;  /* since its last command with an event */
	/* These belong to pending.c. */
	struct gt_pending *oldest;
	struct gt_queue *next_used;
	bool is_used;
	int64_t last_end_ns;
};

/* NULL for a queue that is not the runtime's. */
struct gt_queue *gt_queue_of(cl_command_queue handle);

/* A command on its way into a queue. */
struct gt_queued_command {
	struct gt_queue *queue;
	cl_event *programs_event, event;
	cl_event opening;            /* a marker of ours that ends as it starts, or NULL */
	int64_t before_ns, after_ns; /* the host's clock around the call */
	uint64_t call;
	uint32_t caller;
	struct gt_collect_shape *shape; /* of a launch */
	const char *transfer;           /* what else it is; NULL for our own marker */
	int64_t bytes;
	struct gt_untimed *untimed; /* the launches just before it, or NULL */
};

/* The place for the event, to pass instead of the program's. A NULL queue leaves it alone. */
cl_event *gt_command_begin(struct gt_queued_command *command, cl_command_queue queue,
			   cl_event *event);
/* True when the runtime took it. Then follow with gt_pending_add() or gt_command_drop(). */
bool gt_command_end(struct gt_queued_command *command, const char *function, cl_int error);
void gt_command_drop(const struct gt_queued_command *command);

/* Records the command when its event completes. */
void gt_pending_add(const struct gt_queued_command *command);
int64_t gt_pending_take_sequence(void);
/* Records what has completed. */
void gt_pending_harvest(void);
/*
 * Before a call that waits for the whole queue: waits for most of it, and records those commands
 * while the device still works on the rest.
 */
void gt_pending_follow(cl_command_queue handle);

/* untimed.c. What timing costs a launch on this device, or 0 if all are to be timed. */
int64_t gt_untimed_stamp_ns(cl_device_id device);
void gt_untimed_learn(const struct gt_queued_command *command, int64_t duration_ns);
/* Before a launch: whether it may go with no event. If so and it is taken, add it. */
bool gt_untimed_choose(const struct gt_queued_command *command);
void gt_untimed_add(const struct gt_queued_command *command, cl_command_queue handle);
/* Before a call that ends after all in the queue: its untimed launches, or NULL. Accepts NULL. */
struct gt_untimed *gt_untimed_take(struct gt_queue *queue);
void gt_untimed_record(struct gt_untimed *row, int64_t ended_ns);
/* These two accept NULL, and the row is gone afterwards. */
void gt_untimed_free(struct gt_untimed *row);
void gt_untimed_after_wait(struct gt_untimed *row, cl_int error);
/* Follows every queue's untimed launches with a marker. True while some are not recorded. */
bool gt_untimed_close_all(void);

/* clock.c */
void gt_clock_note_call(const struct gt_queued_command *command);
/* Before a launch, whose call may take milliseconds: adds markers if no recent call was quick. */
void gt_clock_refresh(cl_command_queue handle, struct gt_queue *queue);
/* One thread at a time. GT_UNKNOWN if the command has no `queued` time. */
int64_t gt_clock_to_host(const struct gt_queued_command *command, cl_ulong queued, cl_ulong ns);

#endif
