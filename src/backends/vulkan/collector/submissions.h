/* One submission of one command buffer, until its rows have been read. */
#ifndef GT_BACKENDS_VULKAN_COLLECTOR_SUBMISSIONS_H
#define GT_BACKENDS_VULKAN_COLLECTOR_SUBMISSIONS_H

#include "backends/vulkan/collector/recording.h"

/*
 * A buffer for simultaneous use may run again before we have read its rows. So a command buffer of
 * ours follows each submission, and takes them to pages of its own.
 */
struct gt_vk_readback {
	struct gt_vk_readback *next;
	VkCommandBuffer commands;
	struct gt_vk_blocks blocks;
	bool busy;
};

struct gt_vk_ticket {
	int64_t sequence; /* GT_UNKNOWN for a mark that the filters leave out */
	const struct gt_trace_label *range;
	uint32_t caller;
};

struct gt_vk_submission {
	struct gt_vk_submission *prev, *next;
	struct gt_vk_queue *queue;
	struct gt_vk_buffer *buffer;
	struct gt_vk_readback *readback;
	const struct gt_collect_shape *first_shape;
	uint64_t call;
	int64_t submitted_ns;
	struct gt_vk_instant calibration;
	int launch_count;
	bool has_counters;
	bool overrun; /* the buffer went again, and there was no readback */
	struct gt_vk_ticket tickets[];
};

struct gt_vk_queue {
	struct gt_vk_queue *next;
	int64_t number;
	struct gt_vk_labels labels; /* the queue's own */
	const char
		*carried[GT_DEEPEST_LABEL]; /* those of command buffers, which may span several */
	uint32_t carried_depth;
	struct gt_vk_submission *submissions; /* oldest first */
};

/* NULL when memory has run out. */
struct gt_vk_queue *gt_vk_queue_of(struct gt_vk_device *device, VkQueue handle);

/* Who asks for a harvest. Only the program's calls may read the counters of fresh submissions. */
enum gt_vk_harvester {
	GT_AFTER_WAIT,
	GT_IN_PASSING
};

/* submissions.c. All but the first two need the device's lock. */
void gt_vk_harvest(struct gt_vk_device *device, enum gt_vk_harvester harvester);
/* For struct gt_flushable. */
bool gt_vk_flush(void *device, bool exiting);
/* NULL when there is nothing to record. `may_follow`: a readback can be put after the buffer. */
struct gt_vk_submission *gt_vk_submission_start(struct gt_vk_queue *queue,
						struct gt_vk_buffer *buffer, uint64_t call,
						bool may_follow);
/* Takes back the submissions of a call that the driver refused. */
void gt_vk_submissions_cancel(struct gt_vk_queue *queue, uint64_t call);
/* Reads or gives up the submissions of a buffer that the program knows to have ended. */
void gt_vk_submissions_settle(struct gt_vk_buffer *buffer);
/* Tells --stall what the device runs now. */
void gt_vk_submissions_watch(const struct gt_vk_device *device);

/* launches.c. Records the launch of one mark. `page` is NULL when its row is not to be had. */
void gt_vk_record_launch(const struct gt_vk_submission *submission, uint32_t position,
			 const struct gt_vk_page *page);
/* Says why a launch may lack a pipeline statistic. */
void gt_vk_explain_statistics(const struct gt_vk_device *device);
/* Compares the clocks, unless that was done a moment ago. */
void gt_vk_calibrate(struct gt_vk_device *device, int64_t now_ns);

/* own_buffers.c: our own command buffers, with the device's lock. Both give NULL on a failure. */
/* The one that resets a buffer's performance queries, which that buffer may not do itself. */
VkCommandBuffer gt_vk_query_reset(struct gt_vk_buffer *buffer);
struct gt_vk_readback *gt_vk_readback_take(struct gt_vk_buffer *buffer);
void gt_vk_own_buffers_release(struct gt_vk_buffer *buffer);

#endif
