/* roctx ranges, and while tracing also HIP and HSA calls and copies. */
#include <pthread.h>
#include <string.h>

#include "backends/amd/collector/collector.h"
#include "base/shared/clock.h"
#include "guest/hash.h"

#define COPY_BUFFER_BYTES ((size_t)1 << 16)

static uint64_t tracing_context, copy_buffer;

/* One HIP call makes dozens of HSA calls, so only the outermost call of a thread is recorded. */
static _Thread_local struct {
	int depth;
	uint64_t number;
	int64_t start_ns;
} call;

uint64_t gt_amd_current_call(void)
{
	return call.depth ? call.number : 0;
}

static bool is_wait(const char *name)
{
	return strstr(name, "Synchronize") || strstr(name, "hsa_signal_wait") ||
	       strstr(name, "signal_wait_a");
}

/* Loops spin on these, and they take nanoseconds. */
static bool is_poll(const char *name)
{
	return strstr(name, "hsa_signal_load") || strstr(name, "hsa_queue_load");
}

/* The SDK hands the number back with each copy that the call has made. */
static void enter_call(void)
{
	call.number = gt_trace_next_call();
	gt_rocp.push_correlation(tracing_context, (uint64_t)gt_trace_thread(), call.number);
	call.start_ns = gt_real_now_ns();
}

static void leave_call(const struct gt_rocp_event *event)
{
	const char *name = NULL;
	uint64_t unused = 0;

	if (!gt_rocp.operation_name((int)event->kind, event->operation, &name, &unused) && name &&
	    !is_poll(name))
		gt_trace_call(is_wait(name) ? GT_SPAN_WAIT : GT_SPAN_CALL, name, call.start_ns,
			      call.number);
	gt_rocp.pop_correlation(tracing_context, (uint64_t)gt_trace_thread(), &unused);
}

static void on_call(const struct gt_rocp_event *event)
{
	if (event->phase == GT_ROCP_ENTER && call.depth++ == 0)
		enter_call();
	else if (event->phase == GT_ROCP_EXIT && call.depth && --call.depth == 0)
		leave_call(event);
}

static const char *copy_name(const struct gt_rocp_copy *copy)
{
	switch (copy->operation) {
	case GT_ROCP_HOST_TO_DEVICE:
		return GT_COPY_TO_DEVICE;
	case GT_ROCP_DEVICE_TO_HOST:
		return GT_COPY_TO_HOST;
	case GT_ROCP_DEVICE_TO_DEVICE:
		return copy->from_agent == copy->to_agent ? GT_COPY_ON_DEVICE : GT_COPY_TO_PEER;
	default:
		return GT_COPY_ON_HOST;
	}
}

static void take_copy(const void *payload)
{
	struct gt_rocp_copy copy;

	memcpy(&copy, payload, sizeof(copy));

	struct gt_amd_agent *agent = gt_amd_agent(copy.from_agent);
	const struct gt_collect_device *device =
		gt_amd_use(agent ? agent : gt_amd_agent(copy.to_agent));

	if (device && device->selected)
		gt_trace_copy(
			&(struct gt_trace_copy){.name = copy_name(&copy),
						.device = device,
						.queue = GT_UNKNOWN,
						.bytes = (int64_t)copy.bytes,
						.start_ns = (int64_t)copy.start + gt_amd_offset_ns,
						.end_ns = (int64_t)copy.end + gt_amd_offset_ns,
						.call = copy.external_correlation});
}

static void on_copies(uint64_t context, uint64_t buffer, struct gt_rocp_header **headers,
		      size_t count, void *data, uint64_t dropped)
{
	(void)context;
	(void)buffer;
	(void)data;
	(void)dropped;
	for (size_t i = 0; i < count && gt_collect_is_attached(); i++)
		if (headers[i]->category == GT_ROCP_TRACING && headers[i]->kind == GT_ROCP_COPY)
			take_copy(headers[i]->payload);
}

/* roctx has its own ids for the ranges of a process. */
static void start_or_stop(const struct gt_rocp_marker *marker, bool starts)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct gt_hash *open;

	pthread_mutex_lock(&lock);

	uint64_t *ours =
		starts ? gt_hash_add(&open, &marker->result, sizeof(uint64_t), sizeof(*ours))
		       : gt_hash_find(open, &marker->id, sizeof(uint64_t));

	if (ours && starts) {
		*ours = gt_range_start(marker->message ? marker->message : "");
	} else if (ours) {
		gt_range_end(*ours);
		gt_hash_remove(&open, ours);
	}
	pthread_mutex_unlock(&lock);
}

static void on_marker(const struct gt_rocp_event *event)
{
	const struct gt_rocp_marker *marker = event->payload;

	if (event->phase != GT_ROCP_EXIT)
		return;
	if (event->operation == GT_ROCP_MARK)
		gt_range_mark(marker->message ? marker->message : "");
	else if (event->operation == GT_ROCP_PUSH)
		gt_range_push(NULL, marker->message ? marker->message : "");
	else if (event->operation == GT_ROCP_POP)
		gt_range_pop(NULL);
	else if (event->operation == GT_ROCP_START || event->operation == GT_ROCP_STOP)
		start_or_stop(marker, event->operation == GT_ROCP_START);
}

static void on_pause(const struct gt_rocp_event *event)
{
	if (event->phase == GT_ROCP_ENTER && event->operation == GT_ROCP_PAUSE)
		gt_range_mark("roctxProfilerPause");
	else if (event->phase == GT_ROCP_EXIT && event->operation == GT_ROCP_RESUME)
		gt_range_mark("roctxProfilerResume");
}

/* With the lowest watermark each copy is handed over at once, and so survives a crash. */
static int watch_calls_and_copies(uint64_t context)
{
	static const struct gt_amd_listener listener = {on_call}, pauses = {on_pause};
	int status = gt_amd_listen(context, GT_ROCP_HIP, NULL, 0, &listener);

	tracing_context = context;
	status = status ? status : gt_amd_listen(context, GT_ROCP_MARKER_CONTROL, NULL, 0, &pauses);
	status = status ? status : gt_amd_listen(context, GT_ROCP_HSA_CORE, NULL, 0, &listener);
	status = status ? status : gt_amd_listen(context, GT_ROCP_HSA_AMD, NULL, 0, &listener);
	status = status ? status
			: gt_rocp.create_buffer(context, COPY_BUFFER_BYTES, 1, GT_ROCP_LOSSLESS,
						on_copies, NULL, &copy_buffer);
	return status ? status
		      : gt_rocp.trace_to_buffer(context, GT_ROCP_COPY, NULL, 0, copy_buffer);
}

void gt_amd_watch_timeline(uint64_t context)
{
	static const struct gt_amd_listener listener = {on_marker};
	int status = gt_amd_listen(context, GT_ROCP_MARKER, NULL, 0, &listener);

	if (!status && gt_trace_is_on())
		status = watch_calls_and_copies(context);
	if (status)
		gt_collect_notice(
			GT_WARNING, "trace-refused",
			"ranges, calls or copies are missing, since rocprofiler-sdk said: %s",
			gt_amd_status_text(status));
}

void gt_amd_finish_timeline(void)
{
	if (copy_buffer)
		gt_rocp.flush_buffer(copy_buffer);
}
