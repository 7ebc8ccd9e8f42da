/*
 * While its counting context is on, the SDK runs every kernel alone, counted or not. So the gate
 * keeps it on only for launches that the budget wants.
 *
 * At a switch the SDK makes later kernels wait for all that it has begun to handle. From inside its
 * callbacks that includes the launch at hand, which then waits for itself, and a kernel that ends
 * during the switch is waited for for ever. So the gate stands before the SDK on each HSA queue,
 * and switches only with nothing in flight. Without that place, counting simply stays on.
 */
#include <errno.h>
#include <pthread.h>
#include <time.h>

#include "backends/amd/collector/collector.h"
#include "guest/allowance.h"
#include "guest/budget.h"

/* A kernel may be waiting for the very thread that we hold, so each wait has an end. */
#define PATIENCE_S 2
#define MOST_WAITS_IN_VAIN 3

static struct {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	uint64_t context, signal;
	gt_hsa_queue_create *create_queue;
	struct gt_hsa_core *core;
	struct gt_hsa_amd *amd;
	bool counting, draining, switching;
	bool fixed; /* a launch went round us, or the SDK refused a switch */
	int waits_in_vain;
	uint64_t submitting, enqueued, in_flight, fences_set, fences_passed;
	struct gt_allowance stops;
} gate = {.lock = PTHREAD_MUTEX_INITIALIZER,
	  .changed = PTHREAD_COND_INITIALIZER,
	  .stops = {.burst = 256, .every_ns = 5000000}};

static _Thread_local const struct gt_amd_choice *passing;
static _Thread_local bool completes_kernels;

/* False when nothing changed for too long. */
static bool wait_for_change(void)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += PATIENCE_S;
	if (pthread_cond_timedwait(&gate.changed, &gate.lock, &deadline) != ETIMEDOUT)
		return true;
	gate.waits_in_vain++;
	return false;
}

static bool pass_fence(int64_t value, void *data)
{
	(void)value;
	(void)data;
	pthread_mutex_lock(&gate.lock);
	gate.fences_passed++;
	pthread_cond_broadcast(&gate.changed);
	pthread_mutex_unlock(&gate.lock);
	return false;
}

/*
 * The SDK reports a kernel's end before it is done with it. HSA runs all such handlers on one
 * thread, so when a new one of ours has run, the SDK's has returned.
 */
static bool set_fence(void)
{
	pthread_mutex_unlock(&gate.lock);

	bool is_set = (gate.signal || !gate.core->signal_create(0, 0, NULL, &gate.signal)) &&
		      !gate.amd->signal_async_handler(gate.signal, GT_HSA_CONDITION_EQUAL, 0,
						      pass_fence, NULL);

	pthread_mutex_lock(&gate.lock);
	gate.fences_set += is_set;
	return is_set;
}

static bool drain(void)
{
	while (gate.submitting || gate.in_flight)
		if (gate.waits_in_vain >= MOST_WAITS_IN_VAIN || !wait_for_change())
			return false;

	uint64_t enqueued = gate.enqueued;

	if (!set_fence())
		return false;
	while (gate.fences_passed < gate.fences_set)
		if (!wait_for_change())
			return false;
	return !gate.submitting && gate.enqueued == enqueued && !gate.fixed;
}

/* Stopping waits for the SDK's thread, which calls us, so the lock is let go meanwhile. */
static void switch_to(bool counting)
{
	gate.draining = true;
	if (drain()) {
		gate.switching = true;
		pthread_mutex_unlock(&gate.lock);

		int status =
			(counting ? gt_rocp.start_context : gt_rocp.stop_context)(gate.context);

		pthread_mutex_lock(&gate.lock);
		gate.fixed |= status != 0;
		gate.counting = status ? gate.counting : counting;
	}
	gate.draining = gate.switching = false;
	pthread_cond_broadcast(&gate.changed);
}

/* Says whether counting is on for this launch. */
static bool enter(bool wanted, bool must_run_free)
{
	pthread_mutex_lock(&gate.lock);

	/* A drain may wait for this thread, or for this launch as a collective's peer. */
	bool may_pass_drain = completes_kernels || (must_run_free && !gate.counting);

	while (gate.switching || (gate.draining && !may_pass_drain))
		pthread_cond_wait(&gate.changed, &gate.lock);
	if (wanted != gate.counting && !gate.draining && !gate.fixed && !completes_kernels &&
	    (wanted || must_run_free || gt_allowance_take(&gate.stops)))
		switch_to(wanted);
	gate.submitting++;

	bool counting = gate.counting;

	pthread_mutex_unlock(&gate.lock);
	return counting;
}

static void leave(uint64_t *count)
{
	pthread_mutex_lock(&gate.lock);
	*count -= *count > 0;
	if (gate.draining)
		pthread_cond_broadcast(&gate.changed);
	pthread_mutex_unlock(&gate.lock);
}

static void pass_kernel(const struct gt_hsa_packet *packet, gt_hsa_writer *writer)
{
	const struct gt_amd_kernel *kernel = gt_amd_kernel_at(packet->kernel_address);
	const uint32_t group_size[] = {packet->group_size[0], packet->group_size[1],
				       packet->group_size[2]};
	struct gt_amd_choice choice = {0};
	bool wanted = false;

	if (kernel && kernel->agent) {
		choice = gt_amd_choose(kernel->agent, kernel, packet->work_items, group_size);
		wanted = choice.shape && choice.admitted && kernel->agent->can_count &&
			 gt_budget_is_open(choice.shape);
	}
	if (!enter(wanted, choice.shape && choice.shape->never_count) && wanted)
		gt_collect_caveat(choice.shape->device, choice.shape, NULL, GT_NOT_COLLECTED,
				  "counting could not start, since earlier kernels did not end in "
				  "time; choose this kernel's launches with --per-kernel all");
	passing = &choice;
	writer(packet, 1);
	passing = NULL;
	leave(&gate.submitting);
}

static void intercept(const void *packets, uint64_t count, uint64_t index, void *data,
		      gt_hsa_writer *writer)
{
	const struct gt_hsa_packet *packet = packets;

	(void)index;
	(void)data;
	for (uint64_t i = 0; i < count; i++) {
		if (packet[i].type == GT_HSA_PACKET_KERNEL && gt_collect_is_attached())
			pass_kernel(&packet[i], writer);
		else
			writer(&packet[i], 1);
	}
}

/* The interceptor that is added last sees a packet first. */
static int create_queue(uint64_t agent, uint32_t size, uint32_t type, void *on_error, void *data,
			uint32_t scratch_bytes, uint32_t shared_bytes, void **queue)
{
	int status = gate.create_queue(agent, size, type, on_error, data, scratch_bytes,
				       shared_bytes, queue);

	if (!status)
		gate.amd->queue_intercept_register(*queue, intercept, NULL);
	return status;
}

static bool is_known(const struct gt_hsa_version *version, size_t bytes)
{
	return version->major && version->major <= GT_HSA_NEWEST_TABLE && version->bytes >= bytes;
}

static void take_tables(int table, uint64_t version, uint64_t instance, void **tables,
			uint64_t count, void *data)
{
	const struct gt_hsa_tables *hsa = table == GT_ROCP_HSA_TABLE && count ? tables[0] : NULL;

	(void)version;
	(void)instance;
	(void)data;
	if (!hsa || gate.create_queue || !is_known(&hsa->core->version, sizeof(*hsa->core)) ||
	    !is_known(&hsa->amd->version, sizeof(*hsa->amd)))
		return;
	gate.core = hsa->core;
	gate.amd = hsa->amd;
	gate.create_queue = hsa->core->queue_create;
	hsa->core->queue_create = create_queue;
}

int gt_amd_gate_open(uint64_t context)
{
	int status = gt_rocp.start_context(context);

	gate.context = context;
	gate.counting = !status;
	if (!status)
		gt_rocp.at_table_registration(take_tables, GT_ROCP_HSA_TABLE, NULL);
	return status;
}

const struct gt_amd_choice *gt_amd_gate_enqueued(bool *serialised)
{
	pthread_mutex_lock(&gate.lock);

	bool goes_round = !passing && !gate.fixed;

	gate.enqueued++;
	gate.in_flight++;
	gate.fixed |= goes_round;
	*serialised = gate.counting;
	pthread_mutex_unlock(&gate.lock);
	if (goes_round && *serialised)
		gt_collect_notice(
			GT_WARNING, "always-serialised",
			"with this HSA runtime counting cannot be paused, so every kernel "
			"ran alone; --per-kernel 0 gives the times of a free run");
	return passing;
}

void gt_amd_gate_completed(void)
{
	completes_kernels = true;
	leave(&gate.in_flight);
}
