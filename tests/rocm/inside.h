/* Between the stand-in's runtime and its SDK. */
#ifndef GT_TESTS_ROCM_INSIDE_H
#define GT_TESTS_ROCM_INSIDE_H

#include <stdbool.h>
#include <string.h>

#include "standin.h"

#define MOST_GPUS 8

/*
 * The stand-in fills AMD's structs by their published offsets, and shares no declaration with the
 * back end, so that a slip in either shows.
 */
#define PUT(bytes, offset, type, value)                                                            \
	memcpy((char *)(bytes) + (offset), &(type){value}, sizeof(type))

struct gpu {
	char chip[16], address[16];
	uint32_t location, render_minor, wave_size, dies;
};

struct dispatch {
	struct standin_kernel kernel;
	int gpu;
	uint64_t kernel_id, id, config, start, end;
	bool serialised;
	struct dispatch *next;
};

/* What the SDK gives the runtime. */
struct sdk_hooks {
	void (*take_tables)(void *tables);
	void (*load)(int gpu, uint64_t kernel_id, const char *name, uint64_t address);
	void (*enqueue)(struct dispatch *dispatch);
	void (*complete)(struct dispatch *dispatch);
	void (*event)(int kind, int operation, int phase, void *payload);
	void (*copy)(int gpu, uint64_t bytes, uint64_t start, uint64_t end);
	void (*finalize)(void);
};

/* runtime.c */
int hsa_init(void);

/* gpu.c */
_Noreturn void standin_die(const char *why);
/* Whether $STANDIN_FAULTS has this word. */
bool standin_has_fault(const char *name);
uint64_t standin_now(void);
/* NULL past the last. */
const struct gpu *standin_gpu(int index);
bool standin_is_gated(int gpu);
/* Runs a kernel to its end, where other processes can see it, and sets its times. */
void standin_execute(struct dispatch *dispatch);
/* All that any process has done on a GPU until now. */
struct standin_work standin_work_so_far(int gpu);
double standin_count(int gpu, const char *counter, const struct standin_work *work);

#endif
