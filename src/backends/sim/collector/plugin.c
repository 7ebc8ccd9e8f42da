/* The plugin that Oclgrind loads for each OpenCL context: a C++ object, laid out by hand. */
#include <pthread.h>
#include <stdlib.h>

#include "backends/sim/collector/device.h"
#include "backends/sim/collector/recorder.h"
#include "backends/sim/collector/scheduler.h"
#include "guest/budget.h"
#include "guest/code.h"

#define MAP_WRITES 6 /* CL_MAP_WRITE and CL_MAP_WRITE_INVALIDATE_REGION */

GT_EXPORT void initializePlugins(void *context);
GT_EXPORT void releasePlugins(void *context);

typedef void method(void);

struct plugin {
	method *const *methods;
	void *context;
	struct gt_memory *memory;
	struct plugin *older;
};

/* Held for a whole launch. Oclgrind cannot run two at once, even in different contexts. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct plugin *plugins;
static struct gt_sim_chip chip;
static struct gt_collect_device *device;

static struct {
	struct gt_collect_shape *shape; /* NULL when the filters leave it out */
	struct gt_size3 groups;
} launch;

static pthread_key_t recorder_key;
static _Thread_local struct gt_sim_recorder *recorder;

/* A thread that ends inside a group met a fatal error, and the others must not wait for it. */
static void end_thread(void *own)
{
	struct gt_trace *trace = gt_sim_recorder_end_group(own);

	if (trace) {
		trace->incomplete = true;
		gt_scheduler_take(trace);
	}
	gt_sim_recorder_close(own);
	recorder = NULL;
}

static void begin_kernel(struct plugin *plugin, const void *invocation)
{
	const void *kernel = gt_oclgrind.kernel(invocation);
	struct gt_size3 all = gt_oclgrind.global_size(invocation);
	struct gt_size3 group = gt_oclgrind.local_size(invocation);
	size_t group_size = group.x * group.y * group.z, shared = gt_oclgrind.local_bytes(kernel);

	pthread_mutex_lock(&lock);
	launch.groups = gt_oclgrind.group_counts(invocation);
	gt_scheduler_begin(plugin->memory, group_size, shared, gt_kernel_has_atomics(kernel));
	launch.shape = !gt_collect_is_attached()
			       ? NULL
			       : gt_collect_shape_of_hash(
					 device, GT_KERNEL, *gt_oclgrind.kernel_name(kernel),
					 gt_kernel_code(kernel), (uint64_t[]){all.x, all.y, all.z},
					 (uint64_t[]){group.x, group.y, group.z});
	if (!gt_collect_admit(launch.shape)) {
		launch.shape = NULL;
		return;
	}
	gt_collect_resources(launch.shape, GT_UNKNOWN, (int64_t)shared, GT_UNKNOWN);
	gt_collect_expect(1);
	gt_collect_watch(launch.shape);
}

/* Launches that are left out are still played, since they leave their data in the caches. */
static void end_kernel(struct plugin *plugin)
{
	bool whole = gt_scheduler_end(launch.groups.x * launch.groups.y * launch.groups.z);

	if (launch.shape) {
		bool counted = whole && gt_budget_take(launch.shape) != GT_NO_PASS;

		if (!whole)
			gt_collect_caveat(device, launch.shape, NULL, GT_NOT_COLLECTED,
					  "Oclgrind did not run all of it, or memory ran out");
		gt_sim_report(launch.shape, counted ? &plugin->memory->counts : NULL);
		gt_collect_watch(NULL);
	}
	pthread_mutex_unlock(&lock);
}

static void begin_group(struct plugin *plugin, const void *group)
{
	struct gt_size3 id = gt_oclgrind.group_id(group);
	uint64_t number = id.x + launch.groups.x * (id.y + launch.groups.y * id.z);

	(void)plugin;
	if (!recorder) {
		recorder = gt_sim_recorder_open(&chip);
		pthread_setspecific(recorder_key, recorder);
	}
	if (!recorder ||
	    !gt_sim_recorder_begin_group(recorder, number, gt_oclgrind.group_size(group)))
		gt_scheduler_take(NULL);
	gt_scheduler_await(number);
	if (launch.shape)
		gt_collect_progress(number, launch.groups.x * launch.groups.y * launch.groups.z);
}

static void pass_barrier(void)
{
	if (recorder)
		gt_sim_recorder_barrier(recorder);
}

static void end_group(void)
{
	gt_scheduler_take(recorder ? gt_sim_recorder_end_group(recorder) : NULL);
}

static void execute(struct plugin *plugin, const void *item, const void *instruction,
		    const struct gt_typed_value *result)
{
	(void)plugin;
	if (recorder)
		gt_sim_recorder_instruction(recorder, item, instruction, result);
}

static void record(const void *memory, const void *item, enum gt_access access, size_t address,
		   size_t size)
{
	unsigned space = gt_oclgrind.address_space(memory);

	if (recorder && space != GT_SPACE_PRIVATE)
		gt_sim_recorder_access(recorder, item, access, space == GT_SPACE_LOCAL, address,
				       size);
}

#define ACCESS(name, item, access)                                                                 \
	static void name(struct plugin *plugin, const void *memory, const void *who,               \
			 size_t address, size_t size)                                              \
	{                                                                                          \
		(void)plugin, (void)who;                                                           \
		record(memory, item, access, address, size);                                       \
	}
ACCESS(item_loads, who, GT_LOAD)
ACCESS(item_stores, who, GT_STORE)
ACCESS(group_loads, NULL, GT_LOAD)
ACCESS(group_stores, NULL, GT_STORE)

/* Every atomic is announced as a load, and all but a failed exchange as a store too. */
static void item_updates(struct plugin *plugin, const void *memory, const void *item, int operation,
			 size_t address, size_t size)
{
	(void)plugin, (void)operation;
	record(memory, item, GT_ATOMIC, address, size);
}

static void host_stores(struct plugin *plugin, const void *memory, size_t address, size_t size)
{
	if (gt_oclgrind.address_space(memory) != GT_SPACE_GLOBAL)
		return;
	pthread_mutex_lock(&lock);
	gt_memory_forget(plugin->memory, address, size);
	pthread_mutex_unlock(&lock);
}

static void host_maps(struct plugin *plugin, const void *memory, size_t address, size_t offset,
		      size_t size, uint64_t flags)
{
	if (flags & MAP_WRITES)
		host_stores(plugin, memory, address + offset, size);
}

/* A new buffer may get the number, and so the addresses, of one that was freed. */
static void allocate(struct plugin *plugin, const void *memory, size_t address, size_t size)
{
	host_stores(plugin, memory, address, size);
}

static bool is_thread_safe(void)
{
	return true;
}

static void ignore(void)
{
}

/* oclgrind::Plugin's table, as from 19.10 to 26.03. Arguments that we do not need are left off. */
static method *const table[] = {
	NULL, /* offset to the top */
	NULL, /* type information */
	ignore,
	ignore, /* the destructors */
	ignore, /* hostMemoryLoad */
	(method *)host_stores,
	(method *)execute,
	(method *)begin_kernel,
	(method *)end_kernel,
	ignore, /* log */
	(method *)allocate,
	(method *)item_updates,
	ignore, /* memoryAtomicStore */
	ignore, /* memoryDeallocated */
	(method *)item_loads,
	(method *)group_loads,
	(method *)host_maps,
	(method *)item_stores,
	(method *)group_stores,
	ignore, /* memoryUnmap */
	pass_barrier,
	(method *)begin_group,
	end_group,
	ignore, /* workItemBegin */
	ignore, /* workItemComplete */
	(method *)is_thread_safe,
};

static void start(void)
{
	if (!gt_collect_attach("sim") || !gt_collect_config(GT_SIM_CONFIG "key"))
		return;

	const char *missing = gt_oclgrind_bind(gt_collect_config(GT_SIM_CONFIG "driver"));

	if (missing)
		gt_collect_notice(GT_ERROR, "oclgrind-unknown",
				  "this Oclgrind lacks %s; versions 19.10 to 26.03 have it",
				  missing);
	else if (pthread_key_create(&recorder_key, end_thread) == 0)
		device = gt_sim_announce(&chip);
}

void initializePlugins(void *context)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start);
	if (!device || !gt_collect_is_attached())
		return;

	struct gt_memory *memory = gt_memory_open(&chip);
	struct plugin *plugin = memory ? malloc(sizeof(*plugin)) : NULL;

	if (!plugin) {
		gt_memory_close(memory);
		gt_collect_notice(GT_ERROR, "out-of-memory", "there is no memory for the model");
		return;
	}
	pthread_mutex_lock(&lock);
	*plugin = (struct plugin){table + 2, context, memory, plugins};
	plugins = plugin;
	pthread_mutex_unlock(&lock);
	gt_oclgrind.register_plugin(context, plugin);
}

void releasePlugins(void *context)
{
	struct plugin **link = &plugins, *plugin;

	pthread_mutex_lock(&lock);
	while (*link && (*link)->context != context)
		link = &(*link)->older;
	plugin = *link;
	if (plugin)
		*link = plugin->older;
	pthread_mutex_unlock(&lock);
	if (!plugin)
		return;
	gt_oclgrind.unregister_plugin(context, plugin);
	gt_memory_close(plugin->memory);
	free(plugin);
}
