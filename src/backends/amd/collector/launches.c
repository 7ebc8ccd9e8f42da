/*
 * A launch's way: it is enqueued, may be given a config, completes with its times, and if it was
 * counted gets its records last of all. Each is written as soon as it is whole.
 */
#include <pthread.h>
#include <string.h>
#include <utlist.h>

#include "backends/amd/collector/collector.h"
#include "guest/budget.h"
#include "guest/hash.h"

#define SHORT_STRIDE sizeof(struct gt_rocp_count)
#define LONG_STRIDE (SHORT_STRIDE + sizeof(uint64_t))

struct pending {
	struct gt_record_launch record;
	struct gt_collect_shape *shape;
	struct gt_amd_part *part;    /* NULL unless it is counted */
	struct pending *prev, *next; /* among the counted */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *in_flight; /* by dispatch id */
static struct pending *counted;   /* oldest first */

struct gt_amd_choice gt_amd_choose(struct gt_amd_agent *agent, const struct gt_amd_kernel *kernel,
				   const uint32_t work_items[3], const uint32_t group_size[3])
{
	const uint64_t items[] = {work_items[0], work_items[1], work_items[2]};
	const uint64_t group[] = {group_size[0], group_size[1], group_size[2]};
	struct gt_amd_choice choice = {.kernel = kernel,
				       .shape = gt_collect_shape(gt_amd_use(agent), GT_KERNEL,
								 kernel ? kernel->name : NULL,
								 items, group),
				       .range = gt_range_current()};

	choice.admitted = gt_range_admits(choice.range) && gt_collect_admit(choice.shape);
	return choice;
}

static void enqueue(const struct gt_rocp_dispatch *dispatch)
{
	static const struct gt_register_kinds no_kinds;
	bool serialised = gt_amd_gate_enqueued();
	const struct gt_amd_kernel *kernel = gt_amd_kernel_by_id(dispatch->kernel);
	const struct gt_amd_choice *made = gt_amd_queued_choice(kernel);
	struct gt_amd_agent *agent = gt_amd_agent(dispatch->agent);
	struct gt_amd_choice choice =
		made && made->shape && agent && made->shape->device == agent->device
			? *made
			: gt_amd_choose(agent, kernel, dispatch->work_items, dispatch->group_size);

	if (!choice.admitted)
		return;
	gt_collect_resources_by_kind(choice.shape, kernel ? kernel->registers : GT_UNKNOWN,
				     kernel ? kernel->register_kinds : no_kinds,
				     dispatch->shared_bytes, dispatch->scratch_bytes);
	gt_collect_expect(1);

	uint32_t caller = gt_caller_current();

	pthread_mutex_lock(&lock);

	struct pending *launch =
		gt_hash_add(&in_flight, &dispatch->id, sizeof(dispatch->id), sizeof(*launch));

	if (launch)
		*launch =
			(struct pending){.shape = choice.shape,
					 .record = {.shape = choice.shape->id,
						    .flags = serialised ? GT_LAUNCH_SERIALISED : 0,
						    .sequence = (int64_t)dispatch->id,
						    .queue = (int64_t)dispatch->queue,
						    .start_ns = GT_UNKNOWN,
						    .duration_ns = GT_UNKNOWN,
						    .call = gt_amd_current_call(),
						    .caller = caller,
						    .range = gt_label_id(choice.range)}};
	pthread_mutex_unlock(&lock);
}

static struct pending *find(const struct gt_rocp_dispatch *dispatch)
{
	return gt_hash_find(in_flight, &dispatch->id, sizeof(dispatch->id));
}

static void complete(const struct gt_rocp_timed_dispatch *timed)
{
	pthread_mutex_lock(&lock);

	struct pending *launch = find(&timed->dispatch);

	if (launch && timed->start && timed->end >= timed->start) {
		launch->record.start_ns = (int64_t)timed->start + gt_amd_offset_ns;
		launch->record.duration_ns = (int64_t)(timed->end - timed->start);
	}
	if (launch && !launch->part) {
		gt_collect_launch(&launch->record, NULL);
		gt_hash_remove(&in_flight, launch);
	}
	pthread_mutex_unlock(&lock);
	gt_amd_gate_completed();
}

static void on_dispatch(const struct gt_rocp_event *event)
{
	const struct gt_rocp_timed_dispatch *timed = event->payload;

	if (event->operation == GT_ROCP_ENQUEUE && event->phase == GT_ROCP_ENTER)
		enqueue(&timed->dispatch);
	else if (event->operation == GT_ROCP_COMPLETE)
		complete(timed);
}

int gt_amd_watch_launches(uint64_t context)
{
	static const struct gt_amd_listener listener = {on_dispatch};

	return gt_amd_listen(context, GT_ROCP_DISPATCH, NULL, 0, &listener);
}

/* The parts of a split pass take turns, and have numbers beyond those of the plan. */
static void assign_pass(struct pending *launch, const struct gt_amd_agent *agent)
{
	int taken = gt_budget_take(launch->shape);
	const struct gt_amd_pass *pass = taken == GT_NO_PASS ? NULL : &agent->passes[taken];

	if (!pass || !pass->part_count)
		return;

	size_t turn = (launch->shape->counted[taken] - 1) % pass->part_count;

	launch->part = &pass->parts[turn];
	launch->record.pass = (uint32_t)((size_t)taken + turn * agent->device->pass_count);
	if (!counted)
		gt_collect_watch(launch->shape);
	DL_APPEND(counted, launch);
}

static uint64_t choose_config(const struct gt_rocp_dispatch *dispatch)
{
	const struct gt_amd_agent *agent = gt_amd_agent(dispatch->agent);

	if (!gt_collect_is_attached() || !agent || !agent->can_count)
		return 0;
	pthread_mutex_lock(&lock);

	struct pending *launch = find(dispatch);

	if (launch)
		assign_pass(launch, agent);

	uint64_t config = launch && launch->part ? launch->part->set.config : 0;

	pthread_mutex_unlock(&lock);
	return config;
}

static void retire(struct pending *launch)
{
	DL_DELETE(counted, launch);
	gt_hash_remove(&in_flight, launch);
	gt_collect_watch(counted ? counted->shape : NULL);
}

/* Records grew during 6.3, and have no size field. The second one shows where it starts. */
static size_t stride_of(const struct gt_rocp_count *records, size_t count, uint64_t dispatch)
{
	return count < 2 || records[1].dispatch == dispatch ? SHORT_STRIDE : LONG_STRIDE;
}

static void take_records(const struct gt_rocp_dispatch *dispatch,
			 const struct gt_rocp_count *records, size_t count)
{
	if (!gt_collect_is_attached())
		return;
	pthread_mutex_lock(&lock);

	struct pending *launch = find(dispatch);

	if (launch && launch->part) {
		gt_amd_write_counted(&launch->record, launch->shape->device, launch->part, records,
				     count, stride_of(records, count, dispatch->id));
		retire(launch);
	}
	pthread_mutex_unlock(&lock);
}

static void before_62(struct gt_rocp_counted_62 launch, uint64_t *config)
{
	*config = choose_config(&launch.dispatch);
}

static void before_63(struct gt_rocp_counted_63 launch, uint64_t *config)
{
	*config = choose_config(&launch.dispatch);
}

static void after_62(struct gt_rocp_counted_62 launch, const void *records, size_t count)
{
	take_records(&launch.dispatch, records, count);
}

static void after_63(struct gt_rocp_counted_63 launch, const void *records, size_t count)
{
	take_records(&launch.dispatch, records, count);
}

int gt_amd_count_launches(uint64_t context)
{
	if (gt_rocp.family == GT_ROCM_62)
		return gt_rocp.count_dispatches(context, (gt_rocp_callback *)before_62, NULL,
						(gt_rocp_callback *)after_62, NULL);
	return gt_rocp.count_dispatches(context, (gt_rocp_callback *)before_63, NULL,
					(gt_rocp_callback *)after_63, NULL);
}

/* A launch that ended and never got its records still has its time. */
void gt_amd_finish_launches(void)
{
	pthread_mutex_lock(&lock);
	while (counted) {
		if (counted->record.duration_ns != GT_UNKNOWN)
			gt_collect_launch(&counted->record, NULL);
		retire(counted);
	}
	pthread_mutex_unlock(&lock);
}
