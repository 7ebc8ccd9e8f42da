/*
 * The binary interface of rocprofiler-sdk from ROCm 6.2 on, and the little of HSA's that we touch.
 * Only the fields that we read have names. Every id is a struct of one 64-bit word in AMD's
 * headers, and passes as that word.
 */
#ifndef GT_BACKENDS_AMD_ABI_H
#define GT_BACKENDS_AMD_ABI_H

#include <stddef.h>
#include <stdint.h>

enum {
	GT_ROCP_AGENT_INFO_V0 = 1,
	GT_ROCP_COUNTER_INFO_V0 = 1,
	GT_ROCP_AGENT_GPU = 2,
	GT_ROCP_LOSSLESS = 2,
	GT_ROCP_HSA_TABLE = 1,
	GT_ROCP_APPEND_DEFINITIONS = 2,
};

enum gt_rocp_phase {
	GT_ROCP_INSTANT,
	GT_ROCP_ENTER,
	GT_ROCP_EXIT
};

enum gt_rocp_callback_kind {
	GT_ROCP_HSA_CORE = 1,
	GT_ROCP_HSA_AMD = 2,
	GT_ROCP_HIP = 5,
	GT_ROCP_MARKER = 7,
	GT_ROCP_MARKER_CONTROL = 8,
	GT_ROCP_CODE_OBJECT = 10,
	GT_ROCP_DISPATCH = 12,
};

/* Operations, by kind. */
enum {
	GT_ROCP_OBJECT_LOAD = 1,
	GT_ROCP_OBJECT_SYMBOL = 2,
	GT_ROCP_ENQUEUE = 1,
	GT_ROCP_COMPLETE = 2,
	GT_ROCP_MARK = 0,
	GT_ROCP_PUSH = 1,
	GT_ROCP_POP = 2,
	GT_ROCP_START = 3,
	GT_ROCP_STOP = 4,
	GT_ROCP_PAUSE = 0,
	GT_ROCP_RESUME = 1,
	GT_ROCP_HOST_TO_HOST = 1,
	GT_ROCP_HOST_TO_DEVICE = 2,
	GT_ROCP_DEVICE_TO_HOST = 3,
	GT_ROCP_DEVICE_TO_DEVICE = 4,
};

/* Categories of buffered records, each with the kind that we take. */
enum {
	GT_ROCP_TRACING = 1,
	GT_ROCP_COPY = 10,
	GT_ROCP_COUNTERS = 3,
	GT_ROCP_COUNTER_VALUE = 2,
};

struct gt_rocp_tool {
	size_t size;
	int (*initialize)(void *finalizer, void *data);
	void (*finalize)(void *data);
	void *data;
};

/* The part that every release has. */
struct gt_rocp_agent {
	uint64_t size, id;
	uint32_t type;
	uint32_t unread_1[22];
	uint32_t location_id, domain;
	uint32_t unread_2[33];
	const char *name, *vendor_name, *product_name;
	const char *model_name;
	uint32_t node, logical_node;
	uint64_t unread_3;
};

struct gt_rocp_dispatch {
	uint64_t size, agent, queue, kernel, id;
	uint32_t scratch_bytes, shared_bytes;
	uint32_t group_size[3], work_items[3];
	uint8_t reserved[56];
};

/* These four are passed by value, so each layout needs a callback of its own. */
struct gt_rocp_counted_62 {
	uint64_t size, correlation[2];
	struct gt_rocp_dispatch dispatch;
};

struct gt_rocp_counted_63 {
	uint64_t size, correlation[2], start, end;
	struct gt_rocp_dispatch dispatch;
};

struct gt_rocp_event {
	uint32_t kind;
	int32_t operation;
	uint32_t phase;
	const void *payload;
};

struct gt_rocp_callback_6 {
	uint64_t context, thread, correlation[2];
	struct gt_rocp_event event;
};

struct gt_rocp_callback_7 {
	uint64_t context, thread, correlation[3];
	struct gt_rocp_event event;
};

/* Payloads of events. */
struct gt_rocp_timed_dispatch {
	uint64_t size, start, end;
	struct gt_rocp_dispatch dispatch;
};

struct gt_rocp_code_object {
	uint64_t size, id, agent;
};

struct gt_rocp_symbol {
	uint64_t size, kernel, code_object;
	const char *name;
	uint64_t address;
	uint32_t unread[4];
	uint32_t scalar_registers, vector_registers, accumulator_registers;
};

struct gt_rocp_marker {
	uint64_t size;
	union {
		const char *message;
		uint64_t id;
	};
	uint64_t unread, result;
};

struct gt_rocp_header {
	uint32_t category, kind;
	const void *payload; /* not always aligned */
};

struct gt_rocp_copy {
	uint64_t size;
	uint32_t kind, operation;
	uint64_t correlation, external_correlation, thread, start, end, to_agent, from_agent, bytes;
};

/* An array of these has a stride of 32 bytes, or of 40 once the agent's id was added. */
struct gt_rocp_count {
	uint64_t id;
	double value;
	uint64_t dispatch, user_data;
};

struct gt_rocp_counter {
	uint64_t id;
	const char *name, *description, *block, *expression;
	uint8_t flags;
};

struct gt_rocp_dimension {
	const char *name;
	size_t extent;
	uint64_t id;
};

/* HSA's tables of functions only ever grow at the end within a major version. */
#define GT_HSA_NEWEST_TABLE 2
#define GT_HSA_PACKET_VENDOR 0
#define GT_HSA_PACKET_KERNEL 2
#define GT_HSA_FORMAT_CLUSTERS 3
#define GT_HSA_AGENT_KIND 17
#define GT_HSA_AGENT_GPU 1
#define GT_HSA_ENGINE_COMPUTE 0
#define GT_HSA_NORMAL_PRIORITY 1
#define GT_HSA_CONDITION_EQUAL 0

struct gt_hsa_version {
	uint32_t major, bytes, step, reserved;
};

/* A kernel's packet, or AMD's own for a kernel whose groups come in clusters, as on gfx1250. */
struct gt_hsa_packet {
	uint8_t type, flags, format, unread_1;
	uint16_t group_size[3], reserved;
	union {
		uint32_t work_items[3];
		struct {
			uint32_t x;
			uint16_t y, z;
			uint8_t size[3];
		} clusters;
	};
	uint32_t scratch_bytes, shared_bytes;
	uint64_t kernel_address, unread_2[3];
};

struct gt_hsa_queue {
	uint64_t unread[3];
	uint32_t slots;
};

struct gt_hsa_queue_descriptor {
	uint32_t unread_1;
	uint8_t engine;
	uint32_t bytes, priority;
	void *unread_2[2];
	struct gt_hsa_queue *queue;
	const uint32_t *unit_mask;
	uint32_t unread_3[2], unit_mask_bits, unread_4[9];
};

_Static_assert(sizeof(struct gt_hsa_packet) == 64 && sizeof(struct gt_hsa_queue_descriptor) == 96,
	       "these come in arrays");

typedef int gt_hsa_visitor(uint64_t agent, void *data);
typedef _Bool gt_hsa_handler(int64_t value, void *data);
typedef void gt_hsa_writer(const void *packets, uint64_t count);
typedef void gt_hsa_interceptor(const void *packets, uint64_t count, uint64_t index, void *data,
				gt_hsa_writer *writer);
typedef int gt_hsa_queue_create(uint64_t agent, uint32_t size, uint32_t type, void *on_error,
				void *data, uint32_t scratch_bytes, uint32_t shared_bytes,
				struct gt_hsa_queue **queue);
typedef int gt_hsa_queues_create(uint64_t agent, struct gt_hsa_queue_descriptor *descriptors,
				 uint32_t count);

struct gt_hsa_core {
	struct gt_hsa_version version;
	void *unread_1[5];
	int (*iterate_agents)(gt_hsa_visitor *visitor, void *data);
	int (*agent_get_info)(uint64_t agent, int attribute, void *value);
	gt_hsa_queue_create *queue_create;
	void *unread_2[29];
	int (*signal_create)(int64_t value, uint32_t count, const void *agents, uint64_t *signal);
};

struct gt_hsa_amd {
	struct gt_hsa_version version;
	void *unread_1[7];
	int (*signal_async_handler)(uint64_t signal, int condition, int64_t value,
				    gt_hsa_handler *handler, void *data);
	void *unread_2[2];
	int (*queue_set_unit_mask)(struct gt_hsa_queue *queue, uint32_t bits, const uint32_t *mask);
	void *unread_3[27];
	int (*queue_intercept_register)(struct gt_hsa_queue *queue, gt_hsa_interceptor *interceptor,
					void *data);
	int (*queue_set_priority)(struct gt_hsa_queue *queue, uint32_t priority);
	/* Older tables end before the last. */
	void *unread_4[46];
	gt_hsa_queues_create *queues_create;
};

struct gt_hsa_tables {
	struct gt_hsa_version version;
	struct gt_hsa_core *core;
	struct gt_hsa_amd *amd;
};

#endif
