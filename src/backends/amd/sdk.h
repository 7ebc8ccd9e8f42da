/*
 * rocprofiler-sdk's functions, under one set of names for every release that we know. Shared by the
 * collector and the helper, so it uses libc alone. A function gives 0 or the SDK's status.
 */
#ifndef GT_BACKENDS_AMD_SDK_H
#define GT_BACKENDS_AMD_SDK_H

#include <stdbool.h>

#include "backends/amd/abi.h"

#define GT_AMD_SDK_FILE "librocprofiler-sdk.so"
#define GT_AMD_KNOWN_SDKS "0.4 to 0.6 and 1.x (ROCm 6.2 to 10.x)"

enum gt_amd_family {
	GT_ROCM_62,
	GT_ROCM_63, /* and 6.4 */
	GT_ROCM_7,  /* and later */
	GT_AMD_FAMILY_COUNT
};

/* For a callback whose type depends on the family. */
typedef void gt_rocp_callback(void);
typedef int gt_rocp_agents_reader(uint32_t version, const void **agents, size_t count, void *data);
typedef int gt_rocp_counters_reader(uint64_t agent, uint64_t *counters, size_t count, void *data);
typedef int gt_rocp_dimensions_reader(uint64_t counter, const struct gt_rocp_dimension *dimensions,
				      size_t count, void *data);
typedef void gt_rocp_buffer_reader(uint64_t context, uint64_t buffer,
				   struct gt_rocp_header **headers, size_t count, void *data,
				   uint64_t dropped);
typedef void gt_rocp_table_reader(int table, uint64_t version, uint64_t instance, void **tables,
				  uint64_t count, void *data);
typedef void gt_rocp_config_chooser(uint64_t context, uint64_t agent,
				    int (*choose)(uint64_t context, uint64_t config), void *data);
typedef struct gt_rocp_tool *gt_rocp_configure(uint32_t version, const char *text,
					       uint32_t priority, void *client);

struct gt_amd_sdk {
	enum gt_amd_family family;
	uint32_t version_number; /* 10000 * major + 100 * minor + patch */
	char version[40];
	char trouble[200]; /* why it was refused */

	const char *(*status_text)(int status);
	int (*force_configure)(gt_rocp_configure *configure);
	int (*create_context)(uint64_t *context);
	int (*start_context)(uint64_t context);
	int (*stop_context)(uint64_t context);
	int (*create_buffer)(uint64_t context, size_t bytes, size_t watermark, int policy,
			     gt_rocp_buffer_reader *reader, void *data, uint64_t *buffer);
	int (*flush_buffer)(uint64_t buffer);
	int (*trace_to_buffer)(uint64_t context, int kind, const int32_t *operations, size_t count,
			       uint64_t buffer);
	int (*trace_by_callback)(uint64_t context, int kind, const int32_t *operations,
				 size_t count, gt_rocp_callback *callback, void *data);
	int (*operation_name)(int kind, int32_t operation, const char **name, uint64_t *length);
	int (*push_correlation)(uint64_t context, uint64_t thread, uint64_t number);
	int (*pop_correlation)(uint64_t context, uint64_t thread, uint64_t *number);
	int (*at_table_registration)(gt_rocp_table_reader *reader, int tables, void *data);
	int (*list_agents)(int version, gt_rocp_agents_reader *reader, size_t size, void *data);
	int (*list_counters)(uint64_t agent, gt_rocp_counters_reader *reader, void *data);
	int (*describe_counter)(uint64_t counter, int version, struct gt_rocp_counter *description);
	int (*list_dimensions)(uint64_t counter, gt_rocp_dimensions_reader *reader, void *data);
	int (*counter_of_record)(uint64_t record, uint64_t *counter);
	int (*position_of_record)(uint64_t record, uint64_t dimension, size_t *position);
	int (*create_config)(uint64_t agent, uint64_t *counters, size_t count, uint64_t *config);
	int (*count_dispatches)(uint64_t context, gt_rocp_callback *before, void *before_data,
				gt_rocp_callback *after, void *after_data);
	int (*count_device)(uint64_t context, uint64_t buffer, uint64_t agent,
			    gt_rocp_config_chooser *chooser, void *data);
	/* The last two arguments came with 6.4. With both NULL, all use the buffer. */
	int (*sample_device)(uint64_t context, uint64_t user_data, int flags, void *records,
			     size_t *count);
	/* These are NULL before ROCm 7. */
	int (*load_definitions)(const char *yaml, size_t size, int flags);
	int (*create_counter)(const char *name, size_t name_length, const char *formula,
			      size_t formula_length, const char *description,
			      size_t description_length, uint64_t agent, uint64_t *counter);
};

extern struct gt_amd_sdk gt_rocp;

/* Fills gt_rocp from a handle for dlsym(). False for an interface that we do not know. */
bool gt_amd_bind(void *library);
const char *gt_amd_status_text(int status);

/* An agent's or a KFD node's PCI address, which is the key of its device. */
struct gt_amd_key {
	char text[24];
} gt_amd_key(uint32_t domain, uint32_t location);

#endif
