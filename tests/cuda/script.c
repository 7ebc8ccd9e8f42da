/*
 * Does what its arguments say, through the driver API of the stand-in.
 *
 *   gpu=N items=N block=N ns=N times=N threads=N extended=1    settings for what follows
 *   registers=N work=N    more of them; `work` multiplies a launch's time and counts
 *   run=NAME        launch; hang=NAME never ends, and peer=NAME runs until `release`
 *   capture ... end launches in between go into a graph, which `graph` launches
 *   sync event copy=BYTES reset raise=SIGNAL green=1|0 graph_flags=N
 *   module=SECTION    load one; later kernels are its own
 *   start stop        record a timing event; `stop` prints the time between the two
 *   profiler=COMMAND  see profiler.c
 *   init              CUDA starts here, and not before the first word
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "standin.h"

#define MOST_THREADS 16

static long gpu, items = 1 << 20, block = 256, nanoseconds = 10000, times = 1, threads = 1,
		 extended, graph_flags, registers = 24, work = 1;
static CUmodule module;
static CUgraphExec graph;

static void use_gpu(void)
{
	CUcontext context;

	cuDevicePrimaryCtxRetain(&context, (CUdevice)gpu);
	cuCtxSetCurrent(context);
}

static void *launch_all(void *function)
{
	const CUlaunchConfig config = {(unsigned)(items / block),  1, 1, (unsigned)block, 1, 1,
				       .hStream = CU_STREAM_LEGACY};

	use_gpu();
	for (long i = 0; i < times; i++)
		if (extended)
			cuLaunchKernelEx(&config, function, NULL, NULL);
		else
			cuLaunchKernel(function, config.gridDimX, 1, 1, config.blockDimX, 1, 1, 0,
				       config.hStream, NULL, NULL);
	return NULL;
}

static void run(const char *name, bool waits_for_peer, bool hangs)
{
	/* Graphs point to them. */
	static struct CUfunc_st functions[1024], *next = functions;
	pthread_t others[MOST_THREADS];
	long started = 0;

	*next = (struct CUfunc_st){name,
				   (uint64_t)(nanoseconds * work),
				   waits_for_peer,
				   hangs,
				   (uint16_t)registers,
				   module,
				   (uint64_t)work};
	while (started < threads - 1 && started < MOST_THREADS)
		pthread_create(&others[started++], NULL, launch_all, next);
	launch_all(next++);
	while (started > 0)
		pthread_join(others[--started], NULL);
}

static void load_module(const char *section)
{
	static struct standin_cubin cubins[16], *next = cubins;

	*next = (struct standin_cubin){
		{ELFMAG, .e_shoff = offsetof(struct standin_cubin, section), .e_shnum = 1},
		{.sh_type = SHT_PROGBITS,
		 .sh_flags = SHF_EXECINSTR,
		 .sh_offset = offsetof(struct standin_cubin, text),
		 .sh_size = sizeof(next->text)},
		""};
	snprintf(next->text, sizeof(next->text), "%s", section);
	cuModuleLoadData(&module, next++);
}

static CUevent record_event(long flags)
{
	CUevent event;

	cuEventCreate(&event, (unsigned)flags);
	cuEventRecord(event, NULL);
	return event;
}

static void use_timer(bool starts)
{
	static CUevent began;
	CUevent now = record_event(CU_EVENT_DEFAULT);
	float milliseconds;

	if (starts) {
		began = now;
	} else {
		cuEventSynchronize(now);
		cuEventElapsedTime(&milliseconds, began, now);
		printf("%g\n", milliseconds);
	}
}

static void tell_profiler(const char *command)
{
	void *library = dlopen("libstandin-profiler.so", RTLD_NOW | RTLD_GLOBAL);

	((void (*)(const char *))dlsym(library, "standin_profiler"))(command);
}

static bool set(const char *word, long number)
{
	static const struct {
		const char *name;
		long *value;
	} settings[] = {{"gpu", &gpu},
			{"items", &items},
			{"block", &block},
			{"ns", &nanoseconds},
			{"times", &times},
			{"threads", &threads},
			{"extended", &extended},
			{"graph_flags", &graph_flags},
			{"registers", &registers},
			{"work", &work}};

	for (size_t i = 0; i < sizeof(settings) / sizeof(*settings); i++)
		if (!strcmp(word, settings[i].name)) {
			*settings[i].value = number;
			return true;
		}
	return false;
}

static bool perform(const char *word, const char *text, long number)
{
	CUgraph captured;

	use_gpu();
	if (!strcmp(word, "run") || !strcmp(word, "peer") || !strcmp(word, "hang")) {
		run(text, *word == 'p', *word == 'h');
	} else if (!strcmp(word, "release")) {
		standin_release();
	} else if (!strcmp(word, "capture")) {
		cuStreamBeginCapture(CU_STREAM_LEGACY, CU_STREAM_CAPTURE_MODE_GLOBAL);
	} else if (!strcmp(word, "end")) {
		cuStreamEndCapture(CU_STREAM_LEGACY, &captured);
		cuGraphInstantiateWithFlags(&graph, captured, (unsigned long long)graph_flags);
	} else if (!strcmp(word, "graph")) {
		for (long i = 0; i < times; i++)
			cuGraphLaunch(graph, NULL);
	} else if (!strcmp(word, "sync")) {
		cuCtxSynchronize();
	} else if (!strcmp(word, "event")) {
		cuEventSynchronize(record_event(CU_EVENT_DISABLE_TIMING));
	} else if (!strcmp(word, "start") || !strcmp(word, "stop")) {
		use_timer(!strcmp(word, "start"));
	} else if (!strcmp(word, "copy")) {
		cuMemcpyDtoH(NULL, 0, (size_t)number);
	} else if (!strcmp(word, "reset")) {
		cuDevicePrimaryCtxReset((CUdevice)gpu);
	} else if (!strcmp(word, "green")) {
		number ? cuGreenCtxCreate(NULL, NULL, (CUdevice)gpu, 0) : cuGreenCtxDestroy(NULL);
	} else if (!strcmp(word, "module")) {
		load_module(text);
	} else if (!strcmp(word, "profiler")) {
		tell_profiler(text);
	} else if (!strcmp(word, "init")) {
		cuInit(0);
	} else if (!strcmp(word, "raise")) {
		raise((int)number);
	} else {
		return set(word, number);
	}
	return true;
}

int main(int count, char **arguments)
{
	bool starts_later = false;

	for (int i = 1; i < count; i++)
		starts_later |= !strcmp(arguments[i], "init");
	if (!starts_later)
		cuInit(0);
	for (int i = 1; i < count; i++) {
		char *text = arguments[i];
		const char *word = strsep(&text, "=");

		if (!perform(word, text, text ? strtol(text, NULL, 10) : 0)) {
			fprintf(stderr, "unknown word %s\n", word);
			return 2;
		}
	}
	return 0;
}
