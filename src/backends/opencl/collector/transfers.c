/*
 * Reads, writes, copies, fills and maps. `trace` records each. One that blocks is also a wait,
 * after which the program may end.
 */
#include "backends/opencl/collector/layer.h"
#include "guest/trace.h"

#define LIST(...) __VA_ARGS__

static int64_t volume(const size_t *region)
{
	return (int64_t)(region[0] * region[1] * region[2]);
}

static int64_t image_bytes(cl_mem image, const size_t *region)
{
	size_t pixel;

	return GT_BELOW(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE, sizeof(pixel), &pixel, NULL)
		       ? GT_UNKNOWN
		       : (int64_t)pixel * volume(region);
}

static cl_event *begin(struct gt_queued_command *command, cl_command_queue queue, cl_event *event,
		       bool blocks)
{
	/* A trace shows the call with its whole wait. */
	struct gt_untimed *untimed =
		blocks && !gt_trace_is_on() ? gt_waits_before_blocking(queue) : NULL;
	cl_event *taken = gt_command_begin(command, gt_trace_is_on() ? queue : NULL, event);

	command->untimed = untimed;
	return taken;
}

static void follow(struct gt_queued_command *command, const char *transfer, int64_t bytes)
{
	command->transfer = transfer;
	command->bytes = bytes;
	gt_pending_add(command);
}

/* `bytes` is worked out only once the runtime has accepted the arguments. */
#define FINISH(function, error, transfer, bytes, blocks)                                           \
	if (gt_command_end(&command, #function, error))                                            \
		follow(&command, transfer, (int64_t)(bytes));                                      \
	if (blocks)                                                                                \
		gt_waits_after_blocking(command.untimed, error);

#define TRANSFER(function, transfer, bytes, blocks, parameters, arguments)                         \
	static cl_int on_##function(cl_command_queue queue, LIST parameters, cl_uint wait_count,   \
				    const cl_event *waits, cl_event *event)                        \
	{                                                                                          \
		struct gt_queued_command command;                                                  \
		cl_event *taken = begin(&command, queue, event, blocks);                           \
		cl_int error =                                                                     \
			GT_BELOW(function, queue, LIST arguments, wait_count, waits, taken);       \
                                                                                                   \
		FINISH(function, error, transfer, bytes, blocks)                                   \
		return error;                                                                      \
	}

#define MAP(function, transfer, bytes, blocks, parameters, arguments)                              \
	static void *on_##function(cl_command_queue queue, LIST parameters, cl_uint wait_count,    \
				   const cl_event *waits, cl_event *event, cl_int *error)          \
	{                                                                                          \
		struct gt_queued_command command;                                                  \
		cl_event *taken = begin(&command, queue, event, blocks);                           \
		void *memory = GT_BELOW(function, queue, LIST arguments, wait_count, waits, taken, \
					error);                                                    \
                                                                                                   \
		FINISH(function, memory ? CL_SUCCESS : CL_MAP_FAILURE, transfer, bytes, blocks)    \
		return memory;                                                                     \
	}

/* clang-format off */
#define RECTANGLE const size_t *from, const size_t *to, const size_t *region, size_t from_row, \
	size_t from_slice, size_t to_row, size_t to_slice

#define EACH_FUNCTION(TRANSFER, MAP) \
	TRANSFER(clEnqueueReadBuffer, GT_COPY_TO_HOST, size, blocks, \
		 (cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *host), \
		 (buffer, blocks, offset, size, host)) \
	TRANSFER(clEnqueueWriteBuffer, GT_COPY_TO_DEVICE, size, blocks, \
		 (cl_mem buffer, cl_bool blocks, size_t offset, size_t size, const void *host), \
		 (buffer, blocks, offset, size, host)) \
	TRANSFER(clEnqueueCopyBuffer, GT_COPY_ON_DEVICE, size, false, \
		 (cl_mem source, cl_mem target, size_t from, size_t to, size_t size), \
		 (source, target, from, to, size)) \
	TRANSFER(clEnqueueFillBuffer, GT_COPY_FILL, size, false, \
		 (cl_mem buffer, const void *pattern, size_t length, size_t offset, size_t size), \
		 (buffer, pattern, length, offset, size)) \
	TRANSFER(clEnqueueReadBufferRect, GT_COPY_TO_HOST, volume(region), blocks, \
		 (cl_mem buffer, cl_bool blocks, RECTANGLE, void *host), \
		 (buffer, blocks, from, to, region, from_row, from_slice, to_row, to_slice, host)) \
	TRANSFER(clEnqueueWriteBufferRect, GT_COPY_TO_DEVICE, volume(region), blocks, \
		 (cl_mem buffer, cl_bool blocks, RECTANGLE, const void *host), \
		 (buffer, blocks, from, to, region, from_row, from_slice, to_row, to_slice, host)) \
	TRANSFER(clEnqueueCopyBufferRect, GT_COPY_ON_DEVICE, volume(region), false, \
		 (cl_mem source, cl_mem target, RECTANGLE), \
		 (source, target, from, to, region, from_row, from_slice, to_row, to_slice)) \
	TRANSFER(clEnqueueReadImage, GT_COPY_TO_HOST, image_bytes(image, region), blocks, \
		 (cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, \
		  size_t row, size_t slice, void *host), \
		 (image, blocks, origin, region, row, slice, host)) \
	TRANSFER(clEnqueueWriteImage, GT_COPY_TO_DEVICE, image_bytes(image, region), blocks, \
		 (cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, \
		  size_t row, size_t slice, const void *host), \
		 (image, blocks, origin, region, row, slice, host)) \
	TRANSFER(clEnqueueCopyImage, GT_COPY_ON_DEVICE, image_bytes(source, region), false, \
		 (cl_mem source, cl_mem target, const size_t *from, const size_t *to, \
		  const size_t *region), \
		 (source, target, from, to, region)) \
	TRANSFER(clEnqueueCopyImageToBuffer, GT_COPY_ON_DEVICE, image_bytes(image, region), false, \
		 (cl_mem image, cl_mem buffer, const size_t *from, const size_t *region, size_t to), \
		 (image, buffer, from, region, to)) \
	TRANSFER(clEnqueueCopyBufferToImage, GT_COPY_ON_DEVICE, image_bytes(image, region), false, \
		 (cl_mem buffer, cl_mem image, size_t from, const size_t *to, const size_t *region), \
		 (buffer, image, from, to, region)) \
	TRANSFER(clEnqueueFillImage, GT_COPY_FILL, image_bytes(image, region), false, \
		 (cl_mem image, const void *colour, const size_t origin[3], const size_t region[3]), \
		 (image, colour, origin, region)) \
	TRANSFER(clEnqueueSVMMemcpy, "copy shared memory", size, blocks, \
		 (cl_bool blocks, void *to, const void *from, size_t size), (blocks, to, from, size)) \
	TRANSFER(clEnqueueSVMMemFill, GT_COPY_FILL, size, false, \
		 (void *to, const void *pattern, size_t length, size_t size), \
		 (to, pattern, length, size)) \
	TRANSFER(clEnqueueSVMMap, "map", size, blocks, \
		 (cl_bool blocks, cl_map_flags flags, void *memory, size_t size), \
		 (blocks, flags, memory, size)) \
	TRANSFER(clEnqueueSVMUnmap, "unmap", GT_UNKNOWN, false, (void *memory), (memory)) \
	TRANSFER(clEnqueueUnmapMemObject, "unmap", GT_UNKNOWN, false, \
		 (cl_mem object, void *memory), (object, memory)) \
	TRANSFER(clEnqueueMigrateMemObjects, "migrate", GT_UNKNOWN, false, \
		 (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags), \
		 (count, objects, flags)) \
	MAP(clEnqueueMapBuffer, "map", size, blocks, \
	    (cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset, size_t size), \
	    (buffer, blocks, flags, offset, size)) \
	MAP(clEnqueueMapImage, "map", image_bytes(image, region), blocks, \
	    (cl_mem image, cl_bool blocks, cl_map_flags flags, const size_t *origin, \
	     const size_t *region, size_t *row, size_t *slice), \
	    (image, blocks, flags, origin, region, row, slice))
/* clang-format on */

EACH_FUNCTION(TRANSFER, MAP)

void gt_transfers_hook(struct _cl_icd_dispatch *table)
{
#define HOOK(function, ...) table->function = on_##function;
	EACH_FUNCTION(HOOK, HOOK)
}
