/* The stand-in's HSA: how it loads the SDK, its tables of functions, and how queues are made. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "inside.h"

#define MOST_STREAMS 8
#define DESCRIPTOR_BYTES 96
#define HAS_DESCRIPTORS (standin_version() >= 10305)

typedef int queue_maker(uint64_t, uint32_t, uint32_t, void *, void *, uint32_t, uint32_t,
			struct queue **);
typedef int agent_iterator(int (*)(uint64_t, void *), void *);
typedef int described_queue_maker(uint64_t, char *, uint32_t);

const struct sdk_hooks *standin_sdk;
static uint64_t core[130], amd[92], tables[8];

static int succeed(void)
{
	return 0;
}

static int add_handler(uint64_t signal, int condition, int64_t value, handler *function, void *data)
{
	if (signal || condition || value)
		standin_die("a handler that would never run");
	queue_add_task(function, data);
	return 0;
}

/* Agents go by their kinds: 0 a CPU, 1 a GPU, and with the fault "npu" 3, as a Ryzen AI has. */
static int iterate_agents(int (*visit)(uint64_t, void *), void *data)
{
	int status = visit(0, data);

	status = status || !standin_has_fault("npu") ? status : visit(3, data);
	return status ? status : visit(1, data);
}

static int get_agent_info(uint64_t agent, int attribute, uint32_t *value)
{
	*value = (uint32_t)agent;
	return attribute != 17;
}

static int visit_as_aqlprofile(uint64_t agent, void *gpus)
{
	*(int *)gpus += agent == 1;
	return agent > 1 && standin_version() <= 10100;
}

void hsa_start_aqlprofile(void)
{
	int gpus = 0;

	if (GET(core, 56, agent_iterator *)(visit_as_aqlprofile, &gpus) || !gpus)
		standin_die("Error Calling hsa_iterate_agents");
}

static int create_queue(uint64_t agent, uint32_t size, uint32_t type, void *on_error, void *data,
			uint32_t scratch_bytes, uint32_t shared_bytes, struct queue **queue)
{
	if (standin_sdk && standin_sdk->may_count())
		hsa_start_aqlprofile();
	*queue = queue_make(size);
	return 0;
}

static int set_priority(struct queue *queue, uint32_t priority)
{
	queue_granted(queue)->priority = priority;
	return 0;
}

static int set_units(struct queue *queue, uint32_t bits, const uint32_t *mask)
{
	queue_granted(queue)->units = bits == 32 ? *mask : 0;
	return 0;
}

/* The queue that the SDK puts in its place, when a tool may count, lacks its priority and mask. */
static int create_described_queues(uint64_t agent, char *descriptor, uint32_t count)
{
	for (; count--; descriptor += DESCRIPTOR_BYTES) {
		bool computes = !GET(descriptor, 4, uint8_t);
		struct queue *queue = computes ? queue_make(GET(descriptor, 8, uint32_t) / 64)
					       : (struct queue *)tables;

		PUT(descriptor, 32, void *, queue);
		if (!computes || (standin_sdk && standin_sdk->may_count()))
			continue;
		set_priority(queue, GET(descriptor, 12, uint32_t));
		set_units(queue, GET(descriptor, 56, uint32_t), GET(descriptor, 40, uint32_t *));
	}
	return 0;
}

static int add_interceptor(struct queue *queue, interceptor *function, void *data)
{
	if (queue == (struct queue *)tables)
		standin_die("an interceptor on a copy engine's queue");
	return queue_add_interceptor(queue, function, data);
}

static void fill_tables(void)
{
	uint64_t major = standin_has_fault("new-hsa") ? 3 : 2;

	PUT(core, 0, uint64_t, major | sizeof(core) << 32);
	PUT(core, 56, void *, (void *)iterate_agents);
	PUT(core, 64, void *, (void *)get_agent_info);
	PUT(core, 72, void *, (void *)create_queue);
	PUT(core, 312, void *, (void *)succeed);
	PUT(amd, 0, uint64_t, major | (HAS_DESCRIPTORS ? sizeof(amd) : 640) << 32);
	PUT(amd, 72, void *, (void *)add_handler);
	PUT(amd, 96, void *, (void *)set_units);
	PUT(amd, 320, void *, (void *)add_interceptor);
	PUT(amd, 328, void *, (void *)set_priority);
	PUT(amd, 704, void *, (void *)create_described_queues);
	PUT(tables, 16, void *, core);
	PUT(tables, 24, void *, amd);
}

/* As HIP does from ROCm 10 on. A copy engine's queue comes first, to be left alone. */
static struct queue *make_described_queue(uint32_t size, struct standin_queue_wish wish)
{
	char descriptors[2][DESCRIPTOR_BYTES] = {{1, 0, 0, 0, 1}, {1}};

	PUT(descriptors[1], 8, uint32_t, size * 64);
	PUT(descriptors[1], 12, uint32_t, wish.priority);
	PUT(descriptors[1], 40, uint32_t *, wish.units ? &wish.units : NULL);
	PUT(descriptors[1], 56, uint32_t, wish.units ? 32 : 0);
	GET(amd, 704, described_queue_maker *)(0, descriptors[0], 2);

	struct queue *queue = GET(descriptors[1], 32, struct queue *);

	if (memcmp(queue_granted(queue), &wish, sizeof(wish)) != 0)
		standin_die("a queue lost its priority or its compute units");
	return queue;
}

static struct queue *make_queue(int gpu, struct standin_queue_wish wish)
{
	const char *slots = getenv("STANDIN_RING");
	uint32_t size = slots ? (uint32_t)strtoul(slots, NULL, 10) : 16384;
	struct queue *queue = NULL;

	standin_list_process(gpu);
	if (HAS_DESCRIPTORS)
		return make_described_queue(size, wish);
	GET(core, 72, queue_maker *)(0, size, 0, NULL, NULL, 0, 0, &queue);
	return queue;
}

struct queue *hsa_queue_of(int gpu, int stream, struct standin_queue_wish wish)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct queue *queues[MOST_GPUS][MOST_STREAMS];
	struct queue **queue = &queues[gpu][stream % MOST_STREAMS];

	pthread_mutex_lock(&lock);
	if (!*queue)
		*queue = make_queue(gpu, wish);
	pthread_mutex_unlock(&lock);
	return *queue;
}

static void finish(void)
{
	queue_wait_until_idle();
	standin_sdk->finalize();
}

/*
 * PyTorch starts its wheel's SDK before HSA. That copy names itself to rocprofiler-register, unless
 * another is named and it is not told to overrule that.
 */
static void *load_sdk(void)
{
	const char *started = getenv("STANDIN_STARTED_SDK"),
		   *named = getenv("ROCPROFILER_REGISTER_LIBRARY");
	void *first = started ? dlopen(started, RTLD_LAZY | RTLD_LOCAL) : NULL;

	if (first && (!named || getenv("ROCPROFILER_FORCE_ROCPROFILER_REGISTER_LIBRARY")))
		named = started;

	void *sdk = dlopen(named ? named : "librocprofiler-sdk.so", RTLD_LAZY | RTLD_GLOBAL);

	if (!sdk || (first && first != sdk))
		standin_die(sdk ? "two copies of the SDK in one process" : dlerror());
	return sdk;
}

static void start(void)
{
	const char *tools = getenv("ROCP_TOOL_LIBRARIES"), *own = getenv("STANDIN_OWN_SDK");
	bool is_forced = dlsym(RTLD_DEFAULT, "standin_sdk_start");

	standin_gpu(0);
	queue_start_handlers();
	fill_tables();
	if (!is_forced && (!tools || !*tools || standin_has_fault("no-register")))
		return;
	if (own)
		setenv("STANDIN_VERSION", own, 1);
	standin_sdk = ((const struct sdk_hooks *(*)(void))dlsym(
		is_forced ? RTLD_DEFAULT : load_sdk(), "standin_sdk_start"))();
	standin_sdk->take_tables(tables);
	atexit(finish);
}

int hsa_init(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	return pthread_once(&once, start);
}
