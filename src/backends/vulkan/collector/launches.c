/* From a row to a launch record: its shape, its times on the host's clock, and its readings. */
#include "backends/vulkan/collector/submissions.h"
#include "base/shared/clock.h"
#include "guest/budget.h"
#include "guest/code.h"

#define CALIBRATION_LASTS_NS 200000000

void gt_vk_calibrate(struct gt_vk_device *device, int64_t now_ns)
{
	static const VkCalibratedTimestampInfoEXT domains[] = {
		{VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
		{VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL,
		 VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT}};
	uint64_t times[2], deviation;

	if (!device->has_calibration || !device->next.GetCalibratedTimestampsEXT ||
	    (uint64_t)(now_ns - device->calibration.host_ns) < CALIBRATION_LASTS_NS ||
	    device->next.GetCalibratedTimestampsEXT(device->handle, 2, domains, times, &deviation))
		return;
	device->calibration = (struct gt_vk_instant){
		times[0], (int64_t)times[1] + gt_real_now_ns() - gt_now_ns()};
}

/* A counter of few bits wraps, so the shorter way round is taken. */
static int64_t elapsed_ns(const struct gt_vk_buffer *buffer, uint64_t from, uint64_t to)
{
	const struct gt_vk_device *device = buffer->device;
	uint32_t unused_bits = 64 - device->families[buffer->pool->family].timestampValidBits;
	double ns =
		(double)((int64_t)((to - from) << unused_bits) >> unused_bits) * device->tick_ns;

	return ns > -9e18 && ns < 9e18 ? (int64_t)(ns + 0.5) : GT_UNKNOWN;
}

/* With no calibration, the clocks are set by the launch that started soonest after its submit. */
static int64_t start_ns(const struct gt_vk_submission *submission, uint64_t tick)
{
	const struct gt_vk_buffer *buffer = submission->buffer;
	struct gt_vk_instant *known = &buffer->device->calibration;

	if (buffer->device->has_calibration && submission->calibration.host_ns)
		return submission->calibration.host_ns +
		       elapsed_ns(buffer, submission->calibration.tick, tick);

	int64_t ns = known->host_ns ? known->host_ns + elapsed_ns(buffer, known->tick, tick) : 0;

	if (ns < submission->submitted_ns || ns > gt_real_now_ns())
		ns = submission->submitted_ns;
	if (!buffer->device->has_calibration)
		*known = (struct gt_vk_instant){tick, ns};
	return ns;
}

/* That of a dispatch, and then those of a render pass in the order of their bits. */
static const char *const names[1 + GT_GRAPHICS_STATISTICS] = {
	"invocations", "vertices", "primitives", "vertex_invocations", "fragment_invocations"};

void gt_vk_explain_statistics(const struct gt_vk_device *device)
{
	static const char lacking[] = "it needs Vulkan's pipeline statistics, which the driver "
				      "lacks, or the program or --per-kernel 0 has switched off";
	static const char *const reasons[] = {
		"only a compute shader has it, and not inside the program's own statistics query",
		"only a render pass has it: one with a single subpass and no secondary buffers, in "
		"a program with no mesh shaders and no statistics queries of its own"};

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		gt_collect_caveat(device->collected, NULL, names[i], GT_UNSUPPORTED,
				  device->has_statistics ? reasons[i > 0] : lacking);
}

static void read_statistics(struct gt_vk_device *device, enum gt_vk_query kind,
			    const uint64_t *values, struct gt_vk_readings *readings)
{
	size_t first = kind == GT_GRAPHICS_QUERY, count = first ? GT_GRAPHICS_STATISTICS : 1;

	for (size_t i = 0; i < count; i++) {
		uint32_t *id = &device->statistic_ids[first + i];

		if (!*id)
			*id = 1 + gt_collect_counter(device->collected, names[first + i], NULL);
		gt_vk_add_reading(readings, *id - 1, (double)values[i]);
	}
}

static const struct gt_collect_shape *indirect_shape(const struct gt_vk_mark *mark,
						     const uint32_t *groups)
{
	uint64_t work_items[3];

	for (int axis = 0; axis < 3; axis++)
		work_items[axis] =
			groups[axis] * (mark->group_size[0] ? mark->group_size[axis] : 1);

	const struct gt_collect_shape *shape =
		gt_collect_shape_of_hash(mark->shape->device, GT_KERNEL, mark->indirect_name,
					 mark->code, work_items, mark->group_size);

	return shape ? shape : mark->shape;
}

void gt_vk_record_launch(const struct gt_vk_submission *submission, uint32_t position,
			 const struct gt_vk_page *page)
{
	const struct gt_vk_buffer *buffer = submission->buffer;
	const struct gt_vk_mark *mark = &buffer->marks.items[position];
	uint32_t row = position % GT_BLOCK_ROWS;

	if (page && mark->condition &&
	    (mark->condition == GT_IF_ZERO) != (page->parameters[row].condition == 0)) {
		gt_collect_expect(-1);
		return;
	}

	const struct gt_collect_shape *shape =
		page && mark->indirect_name ? indirect_shape(mark, page->parameters[row].groups)
					    : mark->shape;
	struct gt_record_launch launch = {.shape = shape->id,
					  .sequence = submission->tickets[position].sequence,
					  .queue = submission->queue->number,
					  .start_ns = GT_UNKNOWN,
					  .duration_ns = GT_UNKNOWN,
					  .call = submission->call,
					  .caller = submission->tickets[position].caller,
					  .range =
						  gt_label_id(submission->tickets[position].range)};
	int64_t ns = page && mark->timed
			     ? elapsed_ns(buffer, page->ticks[row][0], page->ticks[row][1])
			     : GT_UNKNOWN;
	struct gt_vk_readings readings;

	readings.count = 0;
	if (page && ns >= 0) {
		launch.duration_ns = ns;
		launch.start_ns = start_ns(submission, page->ticks[row][0]);
	}
	if (page && mark->statistics != GT_NO_QUERY)
		read_statistics(buffer->device, mark->statistics, page->statistics[row], &readings);
	if (mark->pass != GT_NO_PASS) {
		launch.flags = GT_LAUNCH_SERIALISED;
		launch.pass = (uint32_t)mark->pass;
		if (page && submission->has_counters)
			gt_vk_counters_read(buffer->device, mark, shape, &readings);
	}
	launch.reading_count = readings.count;
	gt_collect_launch(&launch, readings.items);
}
