/* Between the stand-in's runtime and its SDK. */
#ifndef GT_TESTS_ROCM_INSIDE_H
#define GT_TESTS_ROCM_INSIDE_H

#include <stdbool.h>
#include <string.h>

#include "standin.h"

#define MOST_GPUS 64
#define PACKET_BARRIER 3

/*
 * The stand-in fills AMD's structs by their published offsets, and shares no declaration with the
 * back end, so that a slip in either shows.
 */
#define PUT(bytes, offset, type, value)                                                            \
	memcpy((char *)(bytes) + (offset), &(type){value}, sizeof(type))
#define GET(bytes, offset, type)                                                                   \
	(*(type *)memcpy(&(type){0}, (char *)(bytes) + (offset), sizeof(type)))

struct gpu {
	char chip[16], address[16];
	uint32_t node, location, render_minor, wave_size, dies;
};

struct dispatch {
	struct standin_kernel kernel;
	int gpu;
	uint64_t kernel_id, id, config, start, end;
	uint64_t place; /* among its queue's kernels */
	bool serialised, counts_in_sq;
};

/* A kernel's has its dispatch where the real one has the address of its arguments. */
struct packet {
	uint8_t type, fields[39];
	struct dispatch *dispatch;
	uint64_t rest[2];
};

typedef void writer(const void *packets, uint64_t count);
typedef void interceptor(const void *packets, uint64_t count, uint64_t index, void *data,
			 writer *next);
typedef bool handler(int64_t value, void *data);

/* What the SDK gives the runtime. */
struct sdk_hooks {
	void (*take_tables)(void *tables);
	void (*load)(int gpu, uint64_t kernel_id, const char *name, uint64_t address);
	void (*enqueue)(struct dispatch *dispatch);
	void (*complete)(struct dispatch *dispatch);
	void (*event)(int kind, int operation, int phase, void *payload);
	void (*copy)(int gpu, uint64_t bytes, uint64_t start, uint64_t end);
	void (*finalize)(void);
	bool (*may_count)(void); /* a tool has a counting context, started or not */
};

/* hsa.c */
extern const struct sdk_hooks *standin_sdk; /* NULL with no tool */
int hsa_init(void);
/* Up to ROCm 7.2 it aborts at an agent that is neither a CPU nor a GPU. */
void hsa_start_aqlprofile(void);
struct queue *hsa_queue_of(int gpu, int stream, struct standin_queue_wish wish);

/* queue.c */
void queue_start_handlers(void);
void queue_add_task(handler *function, void *data);
struct queue *queue_make(uint32_t size);
struct standin_queue_wish *queue_granted(struct queue *queue);
int queue_add_interceptor(struct queue *queue, interceptor *function, void *data);
/* Waits for room, writes the packets, and rings the doorbell once. */
void queue_write(struct queue *queue, const struct packet *packets, uint64_t count);
void queue_wait_until_idle(void);

/* gpu.c */
_Noreturn void standin_die(const char *why);
/* Whether $STANDIN_FAULTS has this word. */
bool standin_has_fault(const char *name);
/* The SDK's, which stands for the release of ROCm. */
unsigned standin_version(void);
uint64_t standin_now(void);
/* NULL past the last. */
const struct gpu *standin_gpu(int index);
bool standin_is_gated(int gpu);
/* Runs a kernel to its end, where other processes can see it, and sets its times. */
void standin_execute(struct dispatch *dispatch);
/* With the fault "kfd-proc", KFD lists this process as one with a queue on the GPU. */
void standin_list_process(int gpu);
/* What any process has done on a GPU until now. SQ sees only some of it, without privilege. */
struct standin_work standin_work_so_far(int gpu, bool for_sq);
double standin_count(int gpu, const char *counter, const struct standin_work *work);

#endif
