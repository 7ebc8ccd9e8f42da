/* Shared by the files of the stand-in's SDK, which is built once for each FAMILY: 62, 63 or 70. */
#ifndef GT_TESTS_ROCM_SDK_H
#define GT_TESTS_ROCM_SDK_H

#include "inside.h"

#define FIRST_AGENT 4711 /* the CPU; the real ids start at random */
#define AGENT_OF(gpu) (FIRST_AGENT + 1 + (uint64_t)(gpu))
#define GPU_OF(agent) ((int)((agent)-FIRST_AGENT - 1))

/* 6.3 put a new status at 13. */
#define STATUS(code) ((code) - (FAMILY == 62 && (code) > 13))
#define CONFIGURATION_LOCKED STATUS(16)
#define INVALID_ARGUMENT STATUS(19)

struct context {
	_Atomic bool active;
	void *callbacks[16], *callback_data[16]; /* by kind */
	uint64_t copy_buffer;
	void *before, *after; /* of a counted dispatch */
	/* For counting a whole device. */
	void *chooser, *chooser_data;
	uint64_t agent, buffer, config;
	struct standin_work at_start[2]; /* as the other blocks and as SQ see it */
};

/* sdk.c */
extern bool is_configurable, has_hsa;
struct context *sdk_context(uint64_t id);
void sdk_describe(void *info, const struct dispatch *dispatch);
void sdk_deliver(uint64_t buffer, uint32_t category, uint32_t kind, const void *payloads,
		 size_t count, size_t stride);

/* sdk_definitions.c */
/* Aborts, as the real one does, when it has no file of definitions. */
void sdk_load_definitions(void);
/* Calls `take` for each counter that is defined for a chip. */
void sdk_each_definition(const char *chip,
			 void (*take)(const char *name, const char *block, void *data), void *data);

/* sdk_counting.c */
void sdk_count_before(const struct context *context, struct dispatch *dispatch);
void sdk_count_after(const struct context *context, const struct dispatch *dispatch);
int sdk_start_device(uint64_t id);

#endif
