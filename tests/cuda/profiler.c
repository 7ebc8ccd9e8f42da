/*
 * A library that uses CUPTI as Kineto, the core of torch.profiler, does. It takes these commands:
 *
 *   load        nothing more
 *   subscribe   as up to PyTorch 2.11, which then traces only if that went well
 *   look-up     from now on, call what dlsym() gives now, as XLA does
 *   start stop  a trace on its own clock; stop prints what it saw
 *   toggle      switch its tracing off or on
 *   teardown    as with TEARDOWN_CUPTI=1: finalise CUPTI from the next call's callback
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "standin.h"

#define BUFFER_SIZE ((size_t)64 << 10)
#define MOST_BUFFERS 32
#define FUNCTIONS(X)                                                                               \
	X(cuptiActivityRegisterCallbacks)                                                          \
	X(cuptiActivityEnable) X(cuptiActivityDisable) X(cuptiActivityFlushAll)
#define FIELD(name) __typeof__(name) *name;
#define LOOK_UP(name) *(void **)&found.name = dlsym(RTLD_DEFAULT, #name);
#define CALL(name, ...) (found.name ? found.name(__VA_ARGS__) : name(__VA_ARGS__))

static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
					   CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_DRIVER};
static struct {
	FUNCTIONS(FIELD)
} found;
static struct {
	uint8_t *data;
	size_t used;
	bool is_out;
} buffers[MOST_BUFFERS];
static size_t buffer_count, callbacks;
static CUpti_SubscriberHandle subscriber;
static bool is_refused, is_on, tears_down;
static uint64_t began;

void standin_profiler(const char *command);

static uint64_t ticks(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return STANDIN_TICKS_PER_NS * ((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
}

static void request(uint8_t **buffer, size_t *size, size_t *most)
{
	if (buffer_count == MOST_BUFFERS)
		standin_violation("the program's profiler was asked for too many buffers");
	*buffer =
		mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	*size = BUFFER_SIZE;
	*most = 0;
	buffers[buffer_count].data = *buffer;
	buffers[buffer_count++].is_out = true;
}

/* One that is not its own is dropped. */
static void complete(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
	for (size_t i = 0; i < buffer_count; i++)
		if (buffers[i].data == buffer) {
			buffers[i].is_out = false;
			buffers[i].used = used;
		}
}

static void free_buffers(void)
{
	while (buffer_count)
		munmap(buffers[--buffer_count].data, BUFFER_SIZE);
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
			const void *data)
{
	callbacks++;
	if (!tears_down || domain != CUPTI_CB_DOMAIN_DRIVER_API ||
	    ((const CUpti_CallbackData *)data)->callbackSite != CUPTI_API_EXIT)
		return;
	tears_down = false;
	cuptiUnsubscribe(subscriber);
	cuptiFinalize();
	subscriber = NULL;
}

static void subscribe(void)
{
	is_refused =
		!subscriber && (cuptiSubscribe(&subscriber, on_callback, NULL) ||
				cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
						    CUPTI_DRIVER_TRACE_CBID_cuEventSynchronize));
}

static void toggle(void)
{
	static bool has_destructor;

	if (!has_destructor)
		has_destructor = !atexit(free_buffers);
	is_on = !is_on && !is_refused;
	if (is_on && !found.cuptiActivityEnable)
		cuptiActivityRegisterTimestampCallback(ticks);
	if (is_on)
		CALL(cuptiActivityRegisterCallbacks, request, complete);
	for (size_t i = 0; !is_refused && i < sizeof(kinds) / sizeof(*kinds); i++)
		is_on ? CALL(cuptiActivityEnable, kinds[i]) : CALL(cuptiActivityDisable, kinds[i]);
}

/* The stand-in's device runs ahead of the clock. */
static bool is_in_trace(uint64_t time)
{
	return found.cuptiActivityEnable || (time + 100000 > began && time < ticks() + 1000000000);
}

static void report(void)
{
	size_t kernels = 0, calls = 0, copies = 0;
	uint64_t time = 0;
	const char *name = "";

	for (size_t i = 0; i < buffer_count; i++)
		for (CUpti_Activity *record = NULL;
		     !buffers[i].is_out &&
		     !cuptiActivityGetNextRecord(buffers[i].data, buffers[i].used, &record);) {
			const CUpti_ActivityKernel9 *kernel = (const void *)record;

			if (record->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
				calls += is_in_trace(((const CUpti_ActivityAPI *)record)->start);
			} else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
				copies +=
					is_in_trace(((const CUpti_ActivityMemcpy5 *)record)->start);
			} else if (is_in_trace(kernel->start)) {
				name = !kernels++ || !strcmp(name, kernel->name) ? kernel->name
										 : "several";
				time += kernel->end - kernel->start;
			}
		}
	printf("{\"kernels\": %zu, \"name\": \"%s\", \"ns\": %llu, \"calls\": %zu, \"copies\": "
	       "%zu, "
	       "\"callbacks\": %zu}\n",
	       kernels, name, (unsigned long long)(time / STANDIN_TICKS_PER_NS), calls, copies,
	       callbacks);
}

static void stop(void)
{
	uint8_t off = 0;
	size_t size = sizeof(off);
	bool any_is_out = false;

	if (is_on)
		toggle();
	for (size_t i = 0; i < buffer_count; i++)
		any_is_out |= buffers[i].is_out;
	/* With no buffer out, the older Kineto does not look at those that have come back. */
	if (any_is_out || found.cuptiActivityFlushAll) {
		CALL(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
		cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, &size,
					  &off);
	} else {
		free_buffers();
	}
	report();
	free_buffers();
}

void standin_profiler(const char *command)
{
	if (!strcmp(command, "subscribe")) {
		subscribe();
	} else if (!strcmp(command, "look-up")) {
		FUNCTIONS(LOOK_UP)
	} else if (!strcmp(command, "start")) {
		began = ticks();
		toggle();
	} else if (!strcmp(command, "toggle")) {
		CALL(cuptiActivityFlushAll, 0);
		toggle();
	} else if (!strcmp(command, "stop")) {
		stop();
	} else if (!strcmp(command, "teardown")) {
		subscribe();
		cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
		CALL(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
		tears_down = true;
	}
}
