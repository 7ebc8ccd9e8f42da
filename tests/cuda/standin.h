/*
 * A stand-in for an H100's driver and CUPTI, built against their real headers. Kernels take no
 * time, and report the time that they were given. It models these facts, which were measured:
 *
 *  - tracing of concurrent kernels adds instructions, and gives counted launches records too
 *  - automatic ranges around a graph give NaN, as does a second configuration of one profiler
 *  - a configuration's passes come in turn, one for each start
 *  - under this driver, CUPTI 12 makes no automatic ranges; a pushed one includes the host's delays
 *  - a graph's kernels share the correlation id of its launch, as does one of CUPTI's if it is
 * counted
 *
 * What would break or hang a real program ends this one with status 97. STANDIN_CUPTI names a way
 * to misbehave: no-permission, busy, subscribed, late, dropping, extra-range, mig, wsl, 12.6
 * or 13.0.48.
 */
#ifndef STANDIN_H
#define STANDIN_H

#include <cuda.h>
#include <cupti.h>
#include <elf.h>
#include <stdbool.h>

#define STANDIN_GPUS 2
/* Of a client's own clock. */
#define STANDIN_TICKS_PER_NS 3

/* Each work item reads 8 bytes and writes 4, and each warp runs 20 instructions. */
struct CUfunc_st {
	const char *name;
	uint64_t ns;
	bool waits_for_peer; /* until standin_release() */
	bool hangs;
	uint16_t registers;
	CUmodule module;
	uint64_t work; /* it reads, writes and runs so many times as much */
};

struct CUctx_st {
	uint32_t device;
};

/* A module's image has one section, which holds its own name. */
struct standin_cubin {
	Elf64_Ehdr header;
	Elf64_Shdr section;
	char text[64];
};

void standin_release(void);

/* The rest is between the stand-in's own files. */

struct standin_launch {
	const struct CUfunc_st *function;
	uint32_t grid, block, device, stream, correlation, graph;
};

/* While a green context exists. */
extern _Atomic bool standin_is_green;
/* The time between two events is a millisecond for each of these, and no more. */
extern _Atomic uint64_t standin_counted_launches;

bool standin_misbehaves(const char *way);
_Noreturn void standin_violation(const char *what);
bool standin_is_capturing(void);

/* Runs `body` between the subscriber's two callbacks. */
CUresult standin_call(CUpti_CallbackId id, CUcontext context, const char *symbol,
		      const void *parameters,
		      CUresult (*body)(const void *parameters, uint32_t correlation));
void standin_resource(CUpti_CallbackId id, CUcontext context, void *descriptor);
uint64_t standin_ticks(uint64_t ns);
void standin_reset_activity(void);
void standin_trace_call(CUpti_CallbackId id, uint32_t correlation);

void standin_trace(const struct standin_launch *launch);
void standin_trace_copy(uint32_t device, size_t bytes, uint32_t correlation);
bool standin_traces_concurrently(void);
void standin_count(const struct standin_launch *launch);

#endif
