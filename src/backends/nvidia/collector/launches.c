/* The driver's launch calls. The runtime API comes through them too. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/trace.h"
#include "guest/budget.h"
#include "guest/hash.h"
#include "guest/wakeup.h"

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

/* To time a kernel that may overlap others costs for each block. From here on, more than to
 * serialise it. */
#define WIDE_BLOCKS 50000

enum form {
	PLAIN,
	EXTENDED,
	GRAPH,
	GRAPH_GONE,
	LEGACY
};

static const struct hook {
	CUpti_CallbackId id;
	enum form form;
	bool per_thread; /* stream 0 means the thread's own */
} hooks[] = {
	{CALL(cuLaunchKernel), PLAIN, false},
	{CALL(cuLaunchKernel_ptsz), PLAIN, true},
	{CALL(cuLaunchKernelEx), EXTENDED, false},
	{CALL(cuLaunchKernelEx_ptsz), EXTENDED, true},
	{CALL(cuLaunchCooperativeKernel), PLAIN, false},
	{CALL(cuLaunchCooperativeKernel_ptsz), PLAIN, true},
	{CALL(cuGraphLaunch), GRAPH, false},
	{CALL(cuGraphLaunch_ptsz), GRAPH, true},
	{CALL(cuGraphExecDestroy), GRAPH_GONE, false},
	{CALL(cuLaunchCooperativeKernelMultiDevice), LEGACY, false},
	{CALL(cuLaunch), LEGACY, false},
	{CALL(cuLaunchGrid), LEGACY, false},
	{CALL(cuLaunchGridAsync), LEGACY, false},
};

struct graph {
	uint32_t number;
	bool launched;
};

/* From the entry of a call to its exit. */
static _Thread_local struct {
	struct gt_cuda_launch launch;
	struct gt_cuda_kernel *kernel; /* NULL for a graph */
	bool active, counted, may_wait, announced;
} current;

static pthread_mutex_t graph_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *graphs;
static uint32_t graph_count;
/* While every launch goes to one stream, no kernel can overlap or wait for another. */
static CUstream first_stream;
static CUcontext first_context;
static bool has_several_streams;

/* Notes a launch of the graph, and gives what was known before. */
static struct graph note_graph(CUgraphExec handle)
{
	struct graph before = {0};

	pthread_mutex_lock(&graph_lock);

	struct graph *graph = gt_hash_find(graphs, &handle, sizeof(handle));

	if (!graph && (graph = gt_hash_add(&graphs, &handle, sizeof(handle), sizeof(*graph))))
		graph->number = ++graph_count;
	if (graph) {
		before = *graph;
		graph->launched = true;
	}
	pthread_mutex_unlock(&graph_lock);
	return before;
}

static void forget_graph(CUgraphExec handle)
{
	pthread_mutex_lock(&graph_lock);

	struct graph *graph = gt_hash_find(graphs, &handle, sizeof(handle));

	if (graph)
		gt_hash_remove(&graphs, graph);
	pthread_mutex_unlock(&graph_lock);
}

/* Its first launch runs free: that gives its kernels' times, and shows if one may wait. */
static void describe_graph(const cuGraphLaunch_params *call)
{
	struct gt_cuda_launch *launch = &current.launch;

	launch->gpu = launch->context ? gt_gpu_of_context(launch->context) : NULL;
	if (!launch->gpu)
		return;

	struct graph graph = note_graph(call->hGraph);
	char name[32];

	snprintf(name, sizeof(name), "graph %u", graph.number);
	launch->stream = call->hStream;
	launch->shape = gt_collect_shape(launch->gpu->device, GT_GRAPH, name, NULL, NULL);
	current.announced = !graph.launched;
	current.may_wait = !graph.launched || gt_peers_are_in_graphs();
	if (launch->shape && gt_peers_are_in_graphs() && !launch->shape->has_resources) {
		gt_collect_resources(launch->shape, GT_UNKNOWN, GT_UNKNOWN, GT_UNKNOWN);
		gt_collect_caveat(launch->gpu->device, launch->shape, NULL, GT_NOT_COLLECTED,
				  "the program has graphs with kernels that may wait for another "
				  "process; see --never-count");
	}
}

static void describe_kernel(const char *symbol, CUfunction function, const CUlaunchConfig *config,
			    void **arguments)
{
	struct gt_cuda_launch *launch = &current.launch;
	struct gt_cuda_kernel *kernel = gt_kernel_find(launch->context, function, symbol, config);

	launch->stream = config->hStream;
	current.kernel = kernel;
	if (!kernel)
		return;
	launch->gpu = kernel->gpu;
	launch->shape = kernel->shape;
	launch->is_wide =
		(uint64_t)config->gridDimX * config->gridDimY * config->gridDimZ >= WIDE_BLOCKS;
	current.announced = !kernel->was_launched;
	if (gt_gpu_can_count(kernel->gpu) && gt_budget_takes_extras())
		launch->arguments = gt_kernel_arguments(kernel, arguments);
}

/* The plain, per-thread and cooperative forms start with the same fields. */
static void describe_plain(const char *symbol, const cuLaunchCooperativeKernel_params *call)
{
	const CUlaunchConfig config = {.gridDimX = call->gridDimX,
				       .gridDimY = call->gridDimY,
				       .gridDimZ = call->gridDimZ,
				       .blockDimX = call->blockDimX,
				       .blockDimY = call->blockDimY,
				       .blockDimZ = call->blockDimZ,
				       .sharedMemBytes = call->sharedMemBytes,
				       .hStream = call->hStream};

	describe_kernel(symbol, call->f, &config, call->kernelParams);
}

static void describe(const struct hook *hook, const CUpti_CallbackData *call)
{
	const cuLaunchKernelEx_params *extended = call->functionParams;

	if (hook->form == GRAPH)
		describe_graph(call->functionParams);
	else if (hook->form == EXTENDED && extended->config)
		describe_kernel(call->symbolName, extended->f, extended->config,
				extended->kernelParams);
	else if (hook->form == PLAIN)
		describe_plain(call->symbolName, call->functionParams);
	if (hook->per_thread && !current.launch.stream)
		current.launch.stream = CU_STREAM_PER_THREAD;
}

static bool is_captured(CUstream stream)
{
	CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;

	if (gt_window_any_capture())
		gt_nv.cuStreamIsCapturing(stream, &status);
	return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static bool is_the_only_stream(const struct gt_cuda_launch *launch)
{
	CUcontext none = NULL;

	if (__atomic_compare_exchange_n(&first_context, &none, launch->context, false,
					__ATOMIC_RELAXED, __ATOMIC_RELAXED))
		first_stream = launch->stream;
	if (!launch->shape || launch->context != first_context || launch->stream != first_stream ||
	    launch->stream == CU_STREAM_PER_THREAD)
		__atomic_store_n(&has_several_streams, true, __ATOMIC_RELAXED);
	return !__atomic_load_n(&has_several_streams, __ATOMIC_RELAXED);
}

static bool is_spared(const struct gt_cuda_launch *launch)
{
	if (!gt_timer_is_running() || !gt_budget_spares_timers())
		return false;
	if (launch->admitted && current.kernel && !current.kernel->was_explained &&
	    gt_gpu_can_count(launch->gpu)) {
		current.kernel->was_explained = true;
		gt_collect_caveat(
			launch->gpu->device, launch->shape, NULL, GT_NOT_COLLECTED,
			"the program was timing its launches, and counting would have changed "
			"those times; --mode exact counts them all the same");
	}
	return true;
}

static void enter(const struct hook *hook, const CUpti_CallbackData *call)
{
	struct gt_cuda_launch *launch = &current.launch;

	*launch = (struct gt_cuda_launch){.context = call->context,
					  .correlation = call->correlationId};
	current.kernel = NULL;
	current.may_wait = current.announced = false;
	describe(hook, call);

	struct gt_collect_shape *shape = launch->shape;

	/* A captured launch runs later, as part of its graph. */
	if (shape && is_captured(launch->stream)) {
		if (shape->never_count)
			gt_peers_seen_in_graph();
		return;
	}
	current.may_wait |= shape && shape->never_count;
	launch->admitted = gt_nvtx_note_launch(launch->correlation) && gt_collect_admit(shape);
	launch->countable = shape && !current.may_wait && !is_spared(launch);
	launch->is_wide &= is_the_only_stream(launch);
	/* The kernels of a graph that --kernel leaves out are each judged by their own names. */
	bool undecided = !shape || (shape->kind == GT_GRAPH && !shape->selected);
	enum gt_count_decision otherwise = undecided ? GT_UNDECIDED : GT_DROP;

	gt_activity_decide(launch->correlation, current.kernel ? shape : NULL,
			   launch->admitted ? GT_TAKE : otherwise);
	gt_collect_expect(launch->admitted);
	current.announced &= launch->admitted && launch->gpu->device->sampled;
	if (current.announced && current.kernel)
		current.kernel->was_launched = true;
	if (current.announced)
		gt_timers_await_window(launch);
	else if (shape && launch->gpu->device->sampled)
		gt_wakeup_follow(shape);
	current.counted = gt_window_enter(launch);
	current.active = true;
}

static void note_launched(const struct gt_cuda_launch *launch)
{
	if (current.may_wait && launch->gpu->device->pass_count)
		gt_peers_follow(launch->context, launch->stream);
	if (!launch->admitted)
		return;

	/* The store works out its time from its kernels. */
	if (launch->shape->kind == GT_GRAPH && !current.counted)
		gt_collect_launch(
			&(struct gt_record_launch){
				.shape = launch->shape->id,
				.sequence = launch->correlation,
				.queue = GT_UNKNOWN,
				.start_ns = GT_UNKNOWN,
				.duration_ns = GT_UNKNOWN,
				.caller = gt_nvtx_caller_of(launch->correlation),
				.range = gt_label_id(gt_nvtx_range_of(launch->correlation))},
			NULL);
}

static void leave(const CUpti_CallbackData *call)
{
	bool launched = *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS;

	current.active = false;
	if (launched)
		note_launched(&current.launch);
	else
		gt_collect_expect(-current.launch.admitted);
	gt_window_exit(&current.launch, launched);
	if (current.announced)
		gt_wakeup_launched(current.launch.gpu->device);
}

bool gt_launches_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
	for (const struct hook *hook = hooks; hook < hooks + sizeof(hooks) / sizeof(*hooks);
	     hook++) {
		if (hook->id != id)
			continue;
		if (hook->form == GRAPH_GONE)
			forget_graph(((const cuGraphExecDestroy_params *)call->functionParams)
					     ->hGraphExec);
		else if (call->callbackSite == CUPTI_API_ENTER && !current.active)
			enter(hook, call);
		else if (call->callbackSite == CUPTI_API_EXIT && current.active)
			leave(call);
		return true;
	}
	return false;
}

void gt_launches_subscribe(CUpti_SubscriberHandle subscriber)
{
	for (size_t i = 0; i < sizeof(hooks) / sizeof(*hooks); i++)
		gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, hooks[i].id);
}
