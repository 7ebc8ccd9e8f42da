/* The driver's launch calls. The runtime API comes through them too. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/trace.h"
#include "guest/hash.h"

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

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
	CUfunction function;
	uint32_t dynamic_shared_bytes;
	bool active, counted, may_wait;
} current;

static pthread_mutex_t graph_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *graphs;
static uint32_t graph_count;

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
	struct graph graph = note_graph(call->hGraph);
	char name[32];

	snprintf(name, sizeof(name), "graph %u", graph.number);
	launch->stream = call->hStream;
	launch->shape = gt_collect_shape(launch->gpu->device, GT_GRAPH, name, NULL, NULL);
	current.may_wait = !graph.launched || gt_peers_are_in_graphs();
	if (launch->shape && gt_peers_are_in_graphs() && !launch->shape->has_resources) {
		gt_collect_resources(launch->shape, GT_UNKNOWN, GT_UNKNOWN, GT_UNKNOWN);
		gt_collect_caveat(launch->gpu->device, launch->shape, NULL, GT_NOT_COLLECTED,
				  "the program has graphs with kernels that may wait for another "
				  "process; see --never-count");
	}
}

static void describe_kernel(const char *symbol, CUfunction function, const CUlaunchConfig *config)
{
	const uint32_t grid[] = {config->gridDimX, config->gridDimY, config->gridDimZ};
	const uint32_t block[] = {config->blockDimX, config->blockDimY, config->blockDimZ};

	current.function = function;
	current.dynamic_shared_bytes = config->sharedMemBytes;
	current.launch.stream = config->hStream;
	current.launch.shape = gt_gpu_shape(current.launch.gpu, symbol, grid, block);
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

	describe_kernel(symbol, call->f, &config);
}

static void describe(const struct hook *hook, const CUpti_CallbackData *call)
{
	const cuLaunchKernelEx_params *extended = call->functionParams;

	if (hook->form == GRAPH)
		describe_graph(call->functionParams);
	else if (hook->form == EXTENDED && extended->config)
		describe_kernel(call->symbolName, extended->f, extended->config);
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

static void enter(const struct hook *hook, const CUpti_CallbackData *call)
{
	struct gt_cuda_launch *launch = &current.launch;

	*launch = (struct gt_cuda_launch){.gpu = call->context ? gt_gpu_of_context(call->context)
							       : NULL,
					  .context = call->context,
					  .correlation = call->correlationId};
	current.may_wait = false;
	if (launch->gpu)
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
	launch->countable = shape && !current.may_wait;
	/* The kernels of a graph that --kernel leaves out are each judged by their own names. */
	bool undecided = !shape || (shape->kind == GT_GRAPH && !shape->selected);
	enum gt_count_decision otherwise = undecided ? GT_UNDECIDED : GT_DROP;

	gt_activity_decide(launch->correlation, launch->admitted ? GT_TAKE : otherwise);
	gt_collect_expect(launch->admitted);
	current.counted = gt_window_enter(launch);
	current.active = true;
}

/* From CUDA 12 on, the runtime launches a CUkernel in the place of a CUfunction. */
static int64_t attribute(CUfunction_attribute which)
{
	__typeof__(cuKernelGetAttribute) *of_kernel = dlsym(gt_nv.driver, "cuKernelGetAttribute");
	int value;

	if (!gt_nv.cuFuncGetAttribute(&value, which, current.function) ||
	    (of_kernel &&
	     !of_kernel(&value, which, (CUkernel)current.function, current.launch.gpu->ordinal)))
		return value;
	return GT_UNKNOWN;
}

/* A counted launch has no activity record to tell them. */
static void note_resources(struct gt_collect_shape *shape)
{
	int64_t shared =
		shape->has_resources ? GT_UNKNOWN : attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);

	if (shared != GT_UNKNOWN)
		gt_collect_resources(shape, attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
				     shared + current.dynamic_shared_bytes,
				     attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
}

static void note_launched(const struct gt_cuda_launch *launch)
{
	if (current.may_wait && launch->gpu->device->pass_count)
		gt_peers_follow(launch->context, launch->stream);
	if (!launch->admitted)
		return;
	if (launch->shape->kind == GT_KERNEL && current.counted)
		note_resources(launch->shape);
	/* The store works out its time from its kernels. */
	if (launch->shape->kind == GT_GRAPH && !current.counted)
		gt_collect_launch(&(struct gt_record_launch){.shape = launch->shape->id,
							     .sequence = launch->correlation,
							     .queue = GT_UNKNOWN,
							     .start_ns = GT_UNKNOWN,
							     .duration_ns = GT_UNKNOWN,
							     .range = gt_label_id(gt_nvtx_range_of(
								     launch->correlation))},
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
