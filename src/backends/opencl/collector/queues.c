/* Switches profiling on for every queue, and hides that from the program. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backends/opencl/collector/layer.h"
#include "backends/opencl/identity.h"
#include "guest/hash.h"

#define MOST_PROPERTIES 32

/* An entry stays after its queue, whose events may outlive it, until the address is used again. */
struct queue {
	struct gt_queue *known;
	bool profiling_is_ours;
	size_t asked_size; /* in bytes, with the closing 0 */
	cl_queue_properties asked[MOST_PROPERTIES];
};

struct device {
	struct gt_clock clock;
	struct gt_duty_cycle cycle;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *queues, *devices;
static int64_t queue_count;

static void remember(cl_command_queue handle, cl_device_id device, struct queue *queue)
{
	struct gt_opencl_identity identity;
	cl_command_queue_properties flags = 0;

	if (!gt_collect_is_attached())
		return;
	gt_opencl_identify(&identity, gt_tables_below(device)->clGetDeviceInfo, device);
	GT_BELOW(clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES, sizeof(flags), &flags, NULL);

	struct gt_collect_device *collected = gt_collect_device(&(struct gt_device_description){
		.key = identity.key, .vendor = identity.vendor, .name = identity.name});
	int64_t stamp_ns = gt_untimed_stamp_ns(device);

	pthread_mutex_lock(&lock);

	struct device *shared = gt_hash_find(devices, &device, sizeof(device));
	struct queue *entry = gt_hash_find(queues, &handle, sizeof(handle));

	if (!entry)
		entry = gt_hash_add(&queues, &handle, sizeof(handle), sizeof(*entry));
	if (!shared && (shared = gt_hash_add(&devices, &device, sizeof(device), sizeof(*shared))))
		shared->cycle.stamp_ns = stamp_ns;
	if (entry && shared) {
		/* Launches of the queue that had this address may still point at its record. */
		queue->known = entry->known ? entry->known : calloc(1, sizeof(*queue->known));
		*entry = *queue;
	}
	if (queue->known) {
		queue->known->handle = device;
		queue->known->device = collected;
		queue->known->clock = &shared->clock;
		queue->known->number = queue_count++;
		queue->known->out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
		queue->known->on_cpu = strcmp(identity.vendor, "software") == 0;
		queue->known->cycle =
			stamp_ns && !queue->known->out_of_order ? &shared->cycle : NULL;
	}
	pthread_mutex_unlock(&lock);
}

static const struct queue *find(cl_command_queue handle)
{
	if (!gt_collect_is_attached())
		return NULL;
	pthread_mutex_lock(&lock);

	const struct queue *queue = gt_hash_find(queues, &handle, sizeof(handle));

	pthread_mutex_unlock(&lock);
	return queue;
}

struct gt_queue *gt_queue_of(cl_command_queue handle)
{
	const struct queue *queue = find(handle);
	cl_device_id device;

	/* An extension's function can make a queue behind our back. */
	if (!queue && handle &&
	    !GT_BELOW(clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE, sizeof(device), &device,
		      NULL)) {
		remember(handle, device, &(struct queue){0});
		queue = find(handle);
	}
	return queue ? queue->known : NULL;
}

static cl_command_queue create(cl_context context, cl_device_id device,
			       cl_command_queue_properties flags, cl_int *error)
{
	struct queue queue = {.profiling_is_ours = gt_collect_is_attached() &&
						   !(flags & CL_QUEUE_PROFILING_ENABLE)};
	cl_command_queue handle = NULL;

	if (queue.profiling_is_ours)
		handle = GT_BELOW(clCreateCommandQueue, context, device,
				  flags | CL_QUEUE_PROFILING_ENABLE, error);
	queue.profiling_is_ours = handle != NULL;
	if (!handle)
		handle = GT_BELOW(clCreateCommandQueue, context, device, flags, error);
	if (handle)
		remember(handle, device, &queue);
	return handle;
}

/* False when the properties need no change, or cannot take one. `changed` starts zeroed. */
static bool add_profiling(struct queue *queue, const cl_queue_properties *asked,
			  cl_queue_properties *changed)
{
	size_t count = 0, flags_at = 0;

	for (; asked && asked[count]; count += 2) {
		if (count + 5 > MOST_PROPERTIES)
			return false;
		if (asked[count] == CL_QUEUE_PROPERTIES)
			flags_at = count + 1;
	}
	if (flags_at && (asked[flags_at] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)))
		return false;
	if (asked) {
		queue->asked_size = (count + 1) * sizeof(*asked);
		memcpy(queue->asked, asked, queue->asked_size);
		memcpy(changed, asked, queue->asked_size);
	}
	if (!flags_at) {
		changed[count] = CL_QUEUE_PROPERTIES;
		flags_at = count + 1;
	}
	changed[flags_at] |= CL_QUEUE_PROFILING_ENABLE;
	return true;
}

static cl_command_queue create_with_properties(cl_context context, cl_device_id device,
					       const cl_queue_properties *asked, cl_int *error)
{
	cl_queue_properties changed[MOST_PROPERTIES] = {0};
	struct queue queue = {0};
	cl_command_queue handle = NULL;

	if (gt_collect_is_attached() && add_profiling(&queue, asked, changed))
		handle = GT_BELOW(clCreateCommandQueueWithProperties, context, device, changed,
				  error);
	queue.profiling_is_ours = handle != NULL;
	if (!handle)
		handle =
			GT_BELOW(clCreateCommandQueueWithProperties, context, device, asked, error);
	if (handle)
		remember(handle, device, &queue);
	for (; handle && gt_collect_is_attached() && asked && *asked; asked += 2)
		if (asked[0] == CL_QUEUE_PROPERTIES && (asked[1] & CL_QUEUE_ON_DEVICE))
			gt_collect_notice(
				GT_WARNING, "work-not-timed",
				"kernels that the device enqueues itself are in no row and no "
				"total, because OpenCL gives the host no event for them");
	return handle;
}

static cl_int get_queue_info(cl_command_queue handle, cl_command_queue_info query, size_t room,
			     void *value, size_t *size)
{
	const struct queue *queue = find(handle);
	bool hidden = queue && queue->profiling_is_ours;

	if (hidden && query == CL_QUEUE_PROPERTIES_ARRAY) {
		size_t changed_size;
		/* A runtime older than OpenCL 3 refuses the query. */
		cl_int error =
			GT_BELOW(clGetCommandQueueInfo, handle, query, 0, NULL, &changed_size);

		if (error || (value && room < queue->asked_size))
			return error ? error : CL_INVALID_VALUE;
		if (value)
			memcpy(value, queue->asked, queue->asked_size);
		if (size)
			*size = queue->asked_size;
		return CL_SUCCESS;
	}

	cl_int error = GT_BELOW(clGetCommandQueueInfo, handle, query, room, value, size);

	if (hidden && !error && value && query == CL_QUEUE_PROPERTIES)
		*(cl_command_queue_properties *)value &= ~CL_QUEUE_PROFILING_ENABLE;
	return error;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info query, size_t room, void *value,
				 size_t *size)
{
	cl_command_queue handle = NULL;

	GT_BELOW(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, sizeof(handle), &handle, NULL);

	const struct queue *queue = find(handle);

	if (queue && queue->profiling_is_ours)
		return CL_PROFILING_INFO_NOT_AVAILABLE;
	return GT_BELOW(clGetEventProfilingInfo, event, query, room, value, size);
}

void gt_queues_hook(struct _cl_icd_dispatch *table)
{
	table->clCreateCommandQueue = create;
	table->clCreateCommandQueueWithProperties = create_with_properties;
	table->clGetCommandQueueInfo = get_queue_info;
	table->clGetEventProfilingInfo = get_profiling_info;
}
