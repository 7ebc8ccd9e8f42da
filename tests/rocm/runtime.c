/* The stand-in's HSA, HIP and roctx: one queue, with interceptors, and one thread behind it. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "inside.h"

#define MOST_KERNELS 256
#define HSA_CORE 1
#define HIP 5
#define MARKER 7

enum call {
	LAUNCH,
	SYNCHRONIZE,
	MEMCPY,
	DOORBELL
};

typedef void writer(const void *packets, uint64_t count);
typedef void interceptor(const void *packets, uint64_t count, uint64_t index, void *data,
			 writer *next);
typedef bool handler(int64_t value, void *data);
typedef int queue_maker(uint64_t, uint32_t, uint32_t, void *, void *, uint32_t, uint32_t, void **);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static const struct sdk_hooks *sdk;
static struct dispatch *first, **last = &first;
static interceptor *tool_interceptor;
static handler *waiting_handler;
static _Thread_local struct dispatch *submitted;

static void *run_queue(void *unused)
{
	pthread_mutex_lock(&lock);
	for (;;) {
		struct dispatch *dispatch = first;
		handler *fence = waiting_handler;

		if (!dispatch && !fence) {
			pthread_cond_wait(&changed, &lock);
			continue;
		}
		waiting_handler = NULL;
		pthread_mutex_unlock(&lock);
		if (fence)
			fence(0, NULL);
		if (dispatch)
			standin_execute(dispatch);
		if (dispatch && sdk)
			sdk->complete(dispatch);
		pthread_mutex_lock(&lock);
		if (dispatch && !(first = dispatch->next))
			last = &first;
		free(dispatch);
		pthread_cond_broadcast(&changed);
	}
	return unused;
}

static void submit(const void *packets, uint64_t count)
{
	(void)packets;
	(void)count;
	if (sdk)
		sdk->enqueue(submitted);
	pthread_mutex_lock(&lock);
	*last = submitted;
	last = &submitted->next;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
}

static void wait_until_idle(void)
{
	pthread_mutex_lock(&lock);
	while (first)
		pthread_cond_wait(&changed, &lock);
	pthread_mutex_unlock(&lock);
}

static int succeed(void)
{
	return 0;
}

static int add_handler(uint64_t signal, int condition, int64_t value, handler *function)
{
	if (signal || condition || value)
		standin_die("a handler that would never run");
	pthread_mutex_lock(&lock);
	waiting_handler = function;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
	return 0;
}

static int add_interceptor(void *queue, interceptor *function)
{
	(void)queue;
	tool_interceptor = function;
	return 0;
}

static void make_queue(void)
{
	static uint64_t core[130], amd[80], tables[8];
	uint32_t major = standin_has_fault("new-hsa") ? 3 : 2;
	queue_maker *create;
	void *queue = NULL;

	PUT(core, 0, uint64_t, major | sizeof(core) << 32);
	PUT(core, 72, void *, (void *)succeed);
	PUT(core, 312, void *, (void *)succeed);
	PUT(amd, 0, uint64_t, major | sizeof(amd) << 32);
	PUT(amd, 72, void *, (void *)add_handler);
	PUT(amd, 320, void *, (void *)add_interceptor);
	PUT(tables, 16, void *, core);
	PUT(tables, 24, void *, amd);
	sdk->take_tables(tables);
	memcpy((void *)&create, (char *)core + 72, sizeof(create));
	create(0, 64, 0, NULL, NULL, 0, 0, &queue);
}

static void finish(void)
{
	wait_until_idle();
	sdk->finalize();
}

static void start(void)
{
	const char *tools = getenv("ROCP_TOOL_LIBRARIES"),
		   *path = getenv("ROCPROFILER_REGISTER_LIBRARY");
	const char *own = getenv("STANDIN_OWN_SDK");
	bool is_forced = dlsym(RTLD_DEFAULT, "standin_sdk_start");
	pthread_t thread;

	standin_gpu(0);
	pthread_create(&thread, NULL, run_queue, NULL);
	pthread_detach(thread);
	if (!is_forced && (!tools || !*tools || standin_has_fault("no-register")))
		return;
	if (own)
		setenv("STANDIN_VERSION", own, 1);
	if (!is_forced && !dlopen(path ? path : "librocprofiler-sdk.so", RTLD_LAZY | RTLD_GLOBAL))
		standin_die(dlerror());
	sdk = ((const struct sdk_hooks *(*)(void))dlsym(RTLD_DEFAULT, "standin_sdk_start"))();
	make_queue();
	atexit(finish);
}

int hsa_init(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	return pthread_once(&once, start);
}

static void event(int kind, int operation, int phase, void *payload)
{
	hsa_init();
	if (sdk)
		sdk->event(kind, operation, phase, payload);
}

int standin_gpu_count(void)
{
	int count = 0;

	hsa_init();
	while (standin_gpu(count))
		count++;
	return count;
}

const char *standin_gpu_chip(int gpu)
{
	return standin_gpu(gpu)->chip;
}

const char *standin_gpu_address(int gpu)
{
	return standin_gpu(gpu)->address;
}

static uint64_t address_of(uint64_t kernel_id)
{
	return 0x7000000 + 64 * kernel_id;
}

/* A kernel is loaded on a GPU at its first launch there. */
static uint64_t load(int gpu, const char *name)
{
	static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
	static char loaded[MOST_KERNELS][200];
	char key[sizeof(*loaded)];
	uint64_t id = 1;

	snprintf(key, sizeof(key), "%d%s.kd", gpu, name);
	pthread_mutex_lock(&loading);
	while (id < MOST_KERNELS - 1 && *loaded[id] && strcmp(loaded[id], key) != 0)
		id++;
	if (!*loaded[id] && sdk)
		sdk->load(gpu, id, key + 1, address_of(id));
	memcpy(loaded[id], key, sizeof(key));
	pthread_mutex_unlock(&loading);
	return id;
}

void standin_launch(int gpu, const struct standin_kernel *kernel)
{
	uint64_t packet[8] = {0}, groups = 1, group_size = 1;

	event(HIP, LAUNCH, 1, NULL);
	submitted = calloc(1, sizeof(*submitted));
	if (!submitted || !standin_gpu(gpu))
		standin_die("no such GPU");
	*submitted = (struct dispatch){
		.kernel = *kernel, .gpu = gpu, .kernel_id = load(gpu, kernel->name)};
	PUT(packet, 0, uint16_t, 0x1502);
	PUT(packet, 32, uint64_t, address_of(submitted->kernel_id));
	for (size_t i = 0; i < 3; i++) {
		PUT(packet, 4 + 2 * i, uint16_t, (uint16_t)kernel->group_size[i]);
		PUT(packet, 12 + 4 * i, uint32_t, kernel->work_items[i]);
		groups *=
			(kernel->work_items[i] + kernel->group_size[i] - 1) / kernel->group_size[i];
		group_size *= kernel->group_size[i];
	}

	uint64_t waves = groups * ((group_size - 1) / standin_gpu(gpu)->wave_size + 1);

	submitted->kernel.work.waves = (double)waves;
	event(HSA_CORE, DOORBELL, 1, NULL);
	if (tool_interceptor)
		tool_interceptor(packet, 1, 0, NULL, submit);
	else
		submit(packet, 1);
	event(HSA_CORE, DOORBELL, 2, NULL);
	event(HIP, LAUNCH, 2, NULL);
}

void standin_synchronize(void)
{
	event(HIP, SYNCHRONIZE, 1, NULL);
	wait_until_idle();
	event(HIP, SYNCHRONIZE, 2, NULL);
}

/* It rings a doorbell outside any HIP call too, as the runtime's own threads do. */
void standin_copy(int gpu, uint64_t bytes)
{
	event(HIP, MEMCPY, 1, NULL);

	uint64_t begun = standin_now();

	if (sdk)
		sdk->copy(gpu, bytes, begun, standin_now());
	event(HIP, MEMCPY, 2, NULL);
	event(HSA_CORE, DOORBELL, 1, NULL);
	event(HSA_CORE, DOORBELL, 2, NULL);
}

uint64_t standin_roctx(int operation, const char *message, uint64_t id)
{
	static _Atomic uint64_t next_id = 700;
	uint64_t payload[4] = {sizeof(payload), message ? (uintptr_t)message : id};

	event(MARKER, operation, 1, payload);
	payload[3] = next_id++;
	event(MARKER, operation, 2, payload);
	return payload[3];
}
