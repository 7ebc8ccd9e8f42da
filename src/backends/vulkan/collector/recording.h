/*
 * What is put into the program's command buffers. Each dispatch and render pass is a mark, with
 * queries around it. The buffer ends by copying their results to rows in the host's memory, and
 * then sets a flag there. So we never wait, never submit anything twice, and know of any end that
 * the program can know of.
 */
#ifndef GT_BACKENDS_VULKAN_COLLECTOR_RECORDING_H
#define GT_BACKENDS_VULKAN_COLLECTOR_RECORDING_H

#include "backends/vulkan/collector/objects.h"
#include "guest/trace.h"

#define GT_BLOCK_ROWS 32
#define GT_DEEPEST_LABEL 32
#define GT_GRAPHICS_STATISTICS 4

/* What the device read from the program's buffers. */
struct gt_vk_parameters {
	uint32_t groups[3], condition;
};

/* Rows lie in columns, since one copy of query results has one stride. */
struct gt_vk_page {
	uint64_t ticks[GT_BLOCK_ROWS][2];
	uint64_t statistics[GT_BLOCK_ROWS][GT_GRAPHICS_STATISTICS];
	struct gt_vk_parameters parameters[GT_BLOCK_ROWS];
	uint32_t done; /* in a buffer's first page: how many of its rows are final */
	uint32_t padding[15];
};

/* Where a column starts in a page, and the size of one row of it. */
#define GT_COLUMN(name) offsetof(struct gt_vk_page, name), sizeof(*((struct gt_vk_page *)0)->name)

enum gt_vk_query {
	GT_TIMESTAMPS,
	GT_COMPUTE_QUERY,
	GT_GRAPHICS_QUERY,
	GT_QUERY_KINDS,
	GT_NO_QUERY = GT_QUERY_KINDS
};

/* A page, and the queries for its rows. */
struct gt_vk_block {
	struct gt_vk_block *next_free;
	struct gt_vk_page *page;
	VkBuffer buffer;
	VkDeviceSize offset;
	VkQueryPool pools[GT_QUERY_KINDS];
	bool is_reset[GT_QUERY_KINDS]; /* in the buffer that has the block now */
};

struct gt_vk_blocks {
	GT_VK_LIST(struct gt_vk_block *) list;
};

/* blocks.c. Call these with the device's lock. */
bool gt_vk_blocks_add(struct gt_vk_device *device, struct gt_vk_blocks *blocks);
void gt_vk_blocks_release(struct gt_vk_device *device, struct gt_vk_blocks *blocks);
void gt_vk_blocks_destroy(struct gt_vk_device *device);
/* The block's pool of this kind, reset once for `commands`; or none. It needs no lock. */
VkQueryPool gt_vk_block_pool(const struct gt_vk_device *device, struct gt_vk_block *block,
			     enum gt_vk_query kind, VkCommandBuffer commands);
/* These record: transfers so far end before later ones, and before the host reads. */
void gt_vk_order_transfers(const struct gt_vk_device *device, VkCommandBuffer commands);
void gt_vk_copy_rows(const struct gt_vk_device *device, VkCommandBuffer commands,
		     const struct gt_vk_blocks *from, const struct gt_vk_blocks *to,
		     uint32_t to_row, uint32_t count);
void gt_vk_signal_done(const struct gt_vk_device *device, VkCommandBuffer commands,
		       const struct gt_vk_blocks *blocks, uint32_t row_count);

static inline struct gt_vk_block *gt_vk_block_of(const struct gt_vk_blocks *blocks, uint32_t row)
{
	return blocks->list.items[row / GT_BLOCK_ROWS];
}

static inline VkDeviceSize gt_vk_offset(const struct gt_vk_blocks *blocks, uint32_t row,
					size_t column, size_t size)
{
	return gt_vk_block_of(blocks, row)->offset + column + row % GT_BLOCK_ROWS * size;
}

/* What conditional rendering asks of its value, for a launch to run. */
enum gt_vk_condition {
	GT_ALWAYS,
	GT_IF_SET,
	GT_IF_ZERO
};

/* The n-th mark of a buffer has its n-th row. */
struct gt_vk_mark {
	struct gt_collect_shape *shape; /* with no work items, if they are in the row */
	const char *indirect_name;      /* lives as long as the process */
	uint64_t group_size[3];         /* of an indirect dispatch; 0 for rays */
	uint64_t code;
	bool heeds_condition;
	enum gt_vk_condition condition;
	bool timed, borrowed; /* from a secondary buffer, which has the queries */
	enum gt_vk_query statistics;
	int pass; /* or GT_NO_PASS */
	uint32_t counter_query;
	uint32_t empty_query; /* plus 1; see gt_vk_counters_before_secondary() */
};

/* A label opens, or with no name closes, before the mark at `row`. */
struct gt_vk_step {
	uint32_t row;
	const char *name;
};

/* Past the deepest, labels are only counted. */
struct gt_vk_labels {
	const struct gt_trace_label *open[GT_DEEPEST_LABEL];
	int64_t start_ns[GT_DEEPEST_LABEL];
	uint32_t depth;
};

struct gt_vk_pool {
	struct gt_vk_pool *prev, *next;
	uint32_t family;
	struct gt_vk_buffer *buffers;
};

enum gt_vk_bind_point {
	GT_BIND_COMPUTE,
	GT_BIND_RAYS,
	GT_BIND_GRAPH,
	GT_BIND_POINTS
};

/* A pipeline or a shader object. */
struct gt_vk_binding {
	VkObjectType type;
	uint64_t handle;
};

struct gt_vk_buffer {
	struct gt_vk_buffer *prev, *next;
	VkCommandBuffer handle;
	struct gt_vk_device *device;
	struct gt_vk_pool *pool;
	bool is_secondary;
	GT_VK_LIST(struct gt_vk_mark) marks;
	GT_VK_LIST(struct gt_vk_step) steps;
	struct gt_vk_blocks blocks;

	/* Cleared at each vkBeginCommandBuffer. */
	struct {
		bool simultaneous;
		bool in_pass;
		bool inherits_condition;
		bool holds_counters; /* a performance query of ours */
		bool in_mark;        /* the last mark has begun and not ended */
		bool suspended; /* a render pass will go on, and nothing may come before it does */
		bool resumes;   /* it goes on with another buffer's render pass */
		bool has_new_arguments; /* since the last launch */
		uint64_t arguments;     /* a hash */
		int open_queries;       /* the program's own */
		int pass;
		uint32_t flushed; /* rows whose copying is recorded */
		struct gt_vk_binding bound[GT_BIND_POINTS];
		enum gt_vk_condition condition;
		struct gt_vk_place condition_place;
		struct gt_vk_labels labels;
	} now;

	/* These belong to submissions. */
	uint32_t submission_count;
	VkCommandBuffer reset;
	struct gt_vk_readback *readbacks;
};

/* NULL for one that we keep out of. */
static inline struct gt_vk_buffer *gt_vk_buffer_of(VkCommandBuffer handle)
{
	return gt_vk_find(VK_OBJECT_TYPE_COMMAND_BUFFER, NULL, (uintptr_t)handle);
}

/* Spares a second search. `buffer` is what the above gave. */
static inline struct gt_vk_device *gt_vk_device_for(const struct gt_vk_buffer *buffer,
						    VkCommandBuffer handle)
{
	return buffer ? buffer->device : gt_vk_device_of(handle);
}

/* What a mark is for. */
struct gt_vk_work {
	enum gt_kind kind;
	const char *name;
	const uint64_t *work_items, *group_size; /* NULL when unknown */
	uint64_t code;
	uint64_t hidden_size;     /* a hash of the groups of a dispatch that has no shape */
	struct gt_vk_place sizes; /* of an indirect launch */
	bool is_compute;          /* it has invocations */
	bool heeds_condition;
	bool allows_queries; /* one may stay open over it */
};

/* What has been recorded for one shape. */
struct gt_vk_history {
	uint64_t statistics, turns;
	bool explained; /* why it cannot be counted */
};

/* marks.c */
struct gt_vk_history *gt_vk_history_of(const struct gt_collect_shape *shape);
void gt_vk_mark_begin(struct gt_vk_buffer *buffer, const struct gt_vk_work *work);
void gt_vk_mark_end(struct gt_vk_buffer *buffer);
/* Records the copying of the rows of the marks that have ended. */
void gt_vk_marks_flush(struct gt_vk_buffer *buffer);
/* After `buffer` has executed `secondary`. */
void gt_vk_marks_borrow(struct gt_vk_buffer *buffer, const struct gt_vk_buffer *secondary);

/* labels.c */
const struct gt_trace_label *gt_vk_innermost(const struct gt_vk_labels *labels);
void gt_vk_add_step(struct gt_vk_buffer *buffer, uint32_t row, const char *name);

/* buffers.c. Lets go of the program's command pools. */
void gt_vk_pools_destroy(struct gt_vk_device *device);

/* counters.c: VK_KHR_performance_query. */
void gt_vk_counters_start(struct gt_vk_device *device, const struct gt_vk_instance *instance,
			  VkPhysicalDevice physical, const struct gt_vulkan_identity *identity);
void gt_vk_counters_stop(struct gt_vk_device *device);
/* Gives the mark a pass and a query, if the budget wants it counted, and records the start. */
void gt_vk_counters_begin(struct gt_vk_buffer *buffer, struct gt_vk_mark *mark,
			  const struct gt_vk_work *work);
void gt_vk_counters_end(const struct gt_vk_buffer *buffer, const struct gt_vk_mark *mark);
/*
 * RADV counts only in a submission whose primary buffers hold a query themselves, and otherwise
 * gives zeros. So the primary one gets an empty query, which the secondary one has taken for it.
 */
void gt_vk_counters_before_secondary(struct gt_vk_buffer *buffer,
				     const struct gt_vk_buffer *secondary);
/* The rest need the device's lock, and a mark that has a pass. */
void gt_vk_counters_reset(const struct gt_vk_device *device, VkCommandBuffer commands,
			  const struct gt_vk_mark *mark);
void gt_vk_counters_release(struct gt_vk_device *device, const struct gt_vk_mark *mark);

#define GT_MOST_COUNTERS_IN_PASS 128

struct gt_vk_readings {
	struct gt_collect_reading items[GT_MOST_COUNTERS_IN_PASS + GT_GRAPHICS_STATISTICS];
	double values[GT_MOST_COUNTERS_IN_PASS + GT_GRAPHICS_STATISTICS];
	uint32_t count;
};

static inline void gt_vk_add_reading(struct gt_vk_readings *readings, uint32_t counter,
				     double value)
{
	readings->values[readings->count] = value;
	readings->items[readings->count] =
		(struct gt_collect_reading){counter, 1, &readings->values[readings->count]};
	readings->count++;
}

void gt_vk_counters_read(const struct gt_vk_device *device, const struct gt_vk_mark *mark,
			 const struct gt_collect_shape *shape, struct gt_vk_readings *readings);

#endif
