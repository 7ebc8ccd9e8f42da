/*
 * cl_khr_command_buffer, whose functions are in no table. A driver gives one event for a whole
 * buffer, so that is the launch, and its row is named for the kernels in it.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/opencl/collector/layer.h"
#include "base/shared/hash_bytes.h"
#include "guest/code.h"
#include "guest/hash.h"
#include "guest/trace.h"

#define MOST_NAMES 8
#define NAME_ROOM 1024
/* Its event is that of a marker after the buffer, so it starts only when the work has ended. */
#define POCL_PLATFORM "Portable Computing Language"

/* The extension is provisional, and headers disagree on its types. These three have kept theirs. */
typedef void *create_buffer(cl_uint queue_count, const cl_command_queue *queues,
			    const void *properties, cl_int *error);
typedef cl_int add_kernel(void *buffer, cl_command_queue queue, const void *properties,
			  cl_kernel kernel, cl_uint dimensions, const size_t *offset,
			  const size_t *global, const size_t *local, cl_uint wait_count,
			  const cl_uint *waits, cl_uint *point, void *mutable_handle);
typedef cl_int enqueue_buffer(cl_uint queue_count, cl_command_queue *queues, void *buffer,
			      cl_uint wait_count, const cl_event *waits, cl_event *event);

enum {
	CREATE,
	ADD_KERNEL,
	ENQUEUE,
	FUNCTION_COUNT
};

static const char *const function_names[FUNCTION_COUNT] = {
	"clCreateCommandBufferKHR", "clCommandNDRangeKernelKHR", "clEnqueueCommandBufferKHR"};

struct platform {
	cl_platform_id handle;
	void *below[FUNCTION_COUNT];
	bool starts_late;
};

/* An entry stays after its buffer, until the address is used again. */
struct buffer {
	cl_command_queue queue;
	uint64_t code; /* of its kernels and their sizes, in order */
	struct {
		char *name;
		unsigned count;
	} kernels[MOST_NAMES];
	unsigned further_count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *buffers;

static void *create(const struct platform *platform, cl_uint queue_count,
		    const cl_command_queue *queues, const void *properties, cl_int *error)
{
	void *made =
		((create_buffer *)platform->below[CREATE])(queue_count, queues, properties, error);

	if (!made || !gt_collect_is_attached())
		return made;
	pthread_mutex_lock(&lock);

	struct buffer *buffer = gt_hash_find(buffers, &made, sizeof(made));

	for (int i = 0; buffer && i < MOST_NAMES; i++)
		free(buffer->kernels[i].name);
	if (buffer || (buffer = gt_hash_add(&buffers, &made, sizeof(made), sizeof(*buffer))))
		*buffer = (struct buffer){.queue = queues[0]};
	pthread_mutex_unlock(&lock);
	return made;
}

static void count_kernel(struct buffer *buffer, const char *name)
{
	for (int i = 0; i < MOST_NAMES; i++) {
		if (!buffer->kernels[i].name)
			buffer->kernels[i].name = strdup(name);
		if (buffer->kernels[i].name && strcmp(buffer->kernels[i].name, name) == 0) {
			buffer->kernels[i].count++;
			return;
		}
	}
	buffer->further_count++;
}

static void note_kernel(void *handle, cl_kernel kernel, cl_uint dimensions, const size_t *global,
			const size_t *local)
{
	char *name = gt_kernel_name(kernel);
	uint64_t code = gt_hash_text(gt_kernel_code(kernel), name);

	code = gt_hash_bytes(code, global, global ? dimensions * sizeof(*global) : 0);
	code = gt_hash_bytes(code, local, local ? dimensions * sizeof(*local) : 0);
	pthread_mutex_lock(&lock);

	struct buffer *buffer = gt_hash_find(buffers, &handle, sizeof(handle));

	if (buffer && name) {
		count_kernel(buffer, name);
		buffer->code = gt_hash_number(buffer->code, code);
	}
	pthread_mutex_unlock(&lock);
	free(name);
}

/* "command buffer: 100 x vadd, scale" */
static void name_buffer(const struct buffer *buffer, char name[NAME_ROOM])
{
	char *end = stpcpy(name, "command buffer");

	for (int i = 0; i < MOST_NAMES && buffer->kernels[i].name; i++) {
		end = stpcpy(end, i ? ", " : ": ");
		if (buffer->kernels[i].count > 1)
			end += sprintf(end, "%u x ", buffer->kernels[i].count);
		end += sprintf(end, "%.100s", buffer->kernels[i].name);
	}
	if (buffer->further_count)
		sprintf(end, " and %u more", buffer->further_count);
}

/* NULL when there is nothing to record. `*queue` is the one that it was made for, if none is given.
 */
static struct gt_collect_shape *shape_of(void *handle, cl_command_queue *queue)
{
	char name[NAME_ROOM] = "command buffer";

	pthread_mutex_lock(&lock);

	const struct buffer *buffer = gt_hash_find(buffers, &handle, sizeof(handle));
	uint64_t code = buffer ? buffer->code : 0;

	if (buffer)
		name_buffer(buffer, name);
	if (buffer && !*queue)
		*queue = buffer->queue;
	pthread_mutex_unlock(&lock);

	const struct gt_queue *known = gt_queue_of(*queue);

	return known ? gt_collect_shape_of_hash(known->device, GT_KERNEL, name, code, NULL, NULL)
		     : NULL;
}

/*
 * A marker that stands in for the program's waits, and so ends as the buffer starts. It is held by
 * `*gate` until all the buffer's commands are in the queue. NULL if it cannot be had.
 */
static cl_event open_with_marker(cl_command_queue queue, cl_uint wait_count, const cl_event *waits,
				 cl_event *gate)
{
	cl_event *all = calloc(wait_count + 1, sizeof(*all)), marker = NULL;
	cl_context context;

	if (all && !wait_count == !waits &&
	    !GT_BELOW(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(context), &context,
		      NULL) &&
	    (*gate = GT_BELOW(clCreateUserEvent, context, NULL))) {
		for (cl_uint i = 0; i <= wait_count; i++)
			all[i] = i < wait_count ? waits[i] : *gate;
		if (GT_BELOW(clEnqueueMarkerWithWaitList, queue, wait_count + 1, all, &marker))
			marker = NULL;
	}
	free(all);
	return marker;
}

static cl_int enqueue(const struct platform *platform, cl_uint queue_count,
		      cl_command_queue *queues, void *buffer, cl_uint wait_count,
		      const cl_event *waits, cl_event *event)
{
	cl_command_queue queue = queue_count && queues ? queues[0] : NULL;
	struct gt_collect_shape *shape = gt_collect_is_attached() ? shape_of(buffer, &queue) : NULL;
	struct gt_queued_command command;
	cl_event *taken = gt_command_begin(&command, shape ? queue : NULL, event), gate = NULL;

	if (command.queue && platform->starts_late)
		command.opening = open_with_marker(queue, wait_count, waits, &gate);

	cl_int error = ((enqueue_buffer *)platform->below[ENQUEUE])(
		queue_count, queues, buffer, command.opening ? 1 : wait_count,
		command.opening ? &command.opening : waits, taken);
	bool has_event = gt_command_end(&command, function_names[ENQUEUE], error);

	if (gate) {
		GT_BELOW(clSetUserEventStatus, gate, CL_COMPLETE);
		GT_BELOW(clReleaseEvent, gate);
	}
	command.shape = shape;
	command.caller = gt_caller_current();
	if (has_event && (command.opening || !platform->starts_late)) {
		if (gt_range_admits(NULL) && gt_collect_admit(shape))
			gt_pending_add(&command);
		else
			gt_command_drop(&command);
		return error;
	}
	if (has_event)
		gt_command_drop(&command);
	else if (command.opening)
		GT_BELOW(clReleaseEvent, command.opening);
	if (!error && gt_collect_is_attached())
		gt_collect_notice(GT_WARNING, "work-not-timed",
				  "the work of an OpenCL command buffer is in no row and no total, "
				  "because no event could be had for it; give "
				  "clEnqueueCommandBufferKHR its queues");
	return error;
}

/* A buffer does not say whose it is, so each platform has functions of its own. */
#define EACH_PLATFORM(EACH) EACH(0) EACH(1) EACH(2) EACH(3)
#define MOST_PLATFORMS 4

static struct platform platforms[MOST_PLATFORMS];

#define DEFINE(n)                                                                                  \
	static void *create_##n(cl_uint count, const cl_command_queue *queues,                     \
				const void *properties, cl_int *error)                             \
	{                                                                                          \
		return create(&platforms[n], count, queues, properties, error);                    \
	}                                                                                          \
                                                                                                   \
	static cl_int add_##n(void *buffer, cl_command_queue queue, const void *properties,        \
			      cl_kernel kernel, cl_uint dimensions, const size_t *offset,          \
			      const size_t *global, const size_t *local, cl_uint wait_count,       \
			      const cl_uint *waits, cl_uint *point, void *mutable_handle)          \
	{                                                                                          \
		cl_int error = ((add_kernel *)platforms[n].below[ADD_KERNEL])(                     \
			buffer, queue, properties, kernel, dimensions, offset, global, local,      \
			wait_count, waits, point, mutable_handle);                                 \
                                                                                                   \
		if (!error && gt_collect_is_attached())                                            \
			note_kernel(buffer, kernel, dimensions, global, local);                    \
		return error;                                                                      \
	}                                                                                          \
                                                                                                   \
	static cl_int enqueue_##n(cl_uint count, cl_command_queue *queues, void *buffer,           \
				  cl_uint wait_count, const cl_event *waits, cl_event *event)      \
	{                                                                                          \
		return enqueue(&platforms[n], count, queues, buffer, wait_count, waits, event);    \
	}

EACH_PLATFORM(DEFINE)

#define LIST(n) {(void *)create_##n, (void *)add_##n, (void *)enqueue_##n},
static void *const hooks[MOST_PLATFORMS][FUNCTION_COUNT] = {EACH_PLATFORM(LIST)};

static void *hook(cl_platform_id handle, int function, void *below)
{
	char name[sizeof(POCL_PLATFORM)] = "";
	int slot = 0;

	GT_BELOW(clGetPlatformInfo, handle, CL_PLATFORM_NAME, sizeof(name), name, NULL);
	pthread_mutex_lock(&lock);
	while (slot < MOST_PLATFORMS && platforms[slot].handle && platforms[slot].handle != handle)
		slot++;
	if (slot < MOST_PLATFORMS && !platforms[slot].handle)
		platforms[slot] = (struct platform){
			handle, .starts_late = memcmp(name, POCL_PLATFORM, sizeof(name)) == 0};
	if (slot < MOST_PLATFORMS && !platforms[slot].below[function])
		platforms[slot].below[function] = below;
	pthread_mutex_unlock(&lock);
	if (slot < MOST_PLATFORMS)
		return hooks[slot][function];
	gt_collect_notice(
		GT_WARNING, "work-not-timed",
		"command buffers are timed on %d OpenCL platforms at most; hide the others "
		"with OCL_ICD_VENDORS",
		MOST_PLATFORMS);
	return below;
}

static void *find_function(cl_platform_id platform, const char *name)
{
	void *below = GT_BELOW(clGetExtensionFunctionAddressForPlatform, platform, name);

	for (int i = 0; below && platform && gt_collect_is_attached() && i < FUNCTION_COUNT; i++)
		if (strcmp(name, function_names[i]) == 0)
			return hook(platform, i, below);
	return below;
}

void gt_command_buffers_hook(struct _cl_icd_dispatch *table)
{
	table->clGetExtensionFunctionAddressForPlatform = find_function;
}
