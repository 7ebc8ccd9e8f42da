/*
 * While its counting context is on, the SDK runs every kernel alone, counted or not. So the gate
 * keeps it on only for batches with a launch that the budget wants.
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
#include "base/shared/config.h"
#include "guest/allowance.h"

/* A kernel may be waiting for the very thread that we hold, so each wait has an end. */
#define PATIENCE_NS (2 * GT_NS_PER_S)
#define MOST_WAITED_IN_VAIN_NS (3 * PATIENCE_NS)
/*
 * After a ring has overflowed, the thread that reports kernels' ends will ring that queue's
 * doorbell. It then stands still for as long as we hold a thread that is ringing it too.
 */
#define PATIENCE_AFTER_OVERFLOW_NS (250 * GT_NS_PER_MS)
/* The slots of a ring that a launch takes at most, with the SDK's packets and HIP's barriers. */
#define SLOTS_WHEN_COUNTED 12
#define SLOTS_WHEN_FREE 4

static struct {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	uint64_t context;
	bool counting, draining, switching;
	bool fixed; /* a launch went round us, or the SDK refused a switch */
	bool may_have_overflowed;
	int64_t waited_in_vain_ns;
	uint64_t submitting, enqueued, in_flight, fences_set, fences_passed;
	struct gt_allowance stops;
} gate = {.lock = PTHREAD_MUTEX_INITIALIZER,
	  .changed = PTHREAD_COND_INITIALIZER,
	  .stops = {.burst = 256, .every_ns = 5000000}};

static _Thread_local bool is_inside, runs_handlers;

bool gt_amd_gate_meet_handlers(int64_t value, void *data)
{
	(void)value;
	(void)data;
	runs_handlers = true;
	return false;
}

/* False when nothing changed for too long. */
static bool wait_for_change(void)
{
	int64_t patience = gate.may_have_overflowed ? PATIENCE_AFTER_OVERFLOW_NS : PATIENCE_NS;
	int64_t end_ns = gt_real_now_ns() + patience;
	const struct timespec deadline = {end_ns / GT_NS_PER_S, end_ns % GT_NS_PER_S};

	if (pthread_cond_timedwait(&gate.changed, &gate.lock, &deadline) != ETIMEDOUT)
		return true;
	gate.waited_in_vain_ns += patience;
	return false;
}

static bool wait_for_a_kernel(void)
{
	return !runs_handlers && gate.waited_in_vain_ns < MOST_WAITED_IN_VAIN_NS &&
	       wait_for_change();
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
static bool wait_for_handlers(void)
{
	pthread_mutex_unlock(&gate.lock);

	bool is_set = gt_amd_run_as_handler(pass_fence);

	pthread_mutex_lock(&gate.lock);
	gate.fences_set += is_set;
	while (is_set && gate.fences_passed < gate.fences_set)
		if (!wait_for_change())
			return false;
	return is_set;
}

static bool drain(void)
{
	while (gate.submitting || gate.in_flight)
		if (!wait_for_a_kernel())
			return false;

	uint64_t enqueued = gate.enqueued;

	return (runs_handlers || wait_for_handlers()) && !gate.submitting &&
	       gate.enqueued == enqueued && !gate.fixed;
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

static bool may_overflow(const struct gt_amd_batch *batch)
{
	uint64_t slots = gate.counting ? SLOTS_WHEN_COUNTED : SLOTS_WHEN_FREE;

	return (gate.in_flight + batch->launches) * slots >= batch->ring_slots;
}

/*
 * After an overflow it is the handlers' thread that hands on the program's packets, and there we
 * cannot wait to switch. So a window is kept from filling the ring, or it might never end.
 */
static void wait_for_room(const struct gt_amd_batch *batch)
{
	while (gate.counting && gate.in_flight && may_overflow(batch) && wait_for_a_kernel())
		;
}

bool gt_amd_gate_enter(const struct gt_amd_batch *batch)
{
	bool wanted = batch->wanted && !batch->must_run_free;

	pthread_mutex_lock(&gate.lock);
	if (wanted)
		wait_for_room(batch);

	/* A drain may wait for this thread, or for this launch as a collective's peer. */
	bool may_pass_drain = runs_handlers || (batch->must_run_free && !gate.counting);

	while (gate.switching || (gate.draining && !may_pass_drain))
		pthread_cond_wait(&gate.changed, &gate.lock);
	if (wanted != gate.counting && !gate.draining && !gate.fixed &&
	    (wanted || batch->must_run_free || gt_allowance_take(&gate.stops)))
		switch_to(wanted);
	gate.submitting++;
	gate.may_have_overflowed |= may_overflow(batch);
	is_inside = true;

	bool counting = gate.counting;

	pthread_mutex_unlock(&gate.lock);
	return counting;
}

static void count_down(uint64_t *count)
{
	pthread_mutex_lock(&gate.lock);
	*count -= *count > 0;
	gate.may_have_overflowed &= gate.submitting || gate.in_flight;
	if (gate.draining || gate.counting)
		pthread_cond_broadcast(&gate.changed);
	pthread_mutex_unlock(&gate.lock);
}

void gt_amd_gate_leave(void)
{
	is_inside = false;
	count_down(&gate.submitting);
}

int gt_amd_gate_open(uint64_t context)
{
	int status = gt_rocp.start_context(context);

	gate.context = context;
	gate.counting = !status;
	return status;
}

/* A range belongs to the thread that launched, which HSA does not tell us. */
static void explain_lost_ranges(void)
{
	static _Thread_local bool has_told;

	if (!has_told && (gt_trace_is_on() || gt_collect_config(GT_CONFIG_RANGE)))
		gt_collect_notice(
			GT_WARNING, "launches-deferred",
			"a queue was full, so HSA submitted some launches from a thread of its "
			"own. They belong to no range or call, and --range leaves them out");
	has_told = true;
}

bool gt_amd_gate_enqueued(void)
{
	if (runs_handlers)
		explain_lost_ranges();
	pthread_mutex_lock(&gate.lock);

	bool goes_round = !is_inside && !gate.fixed, serialised = gate.counting;

	gate.enqueued++;
	gate.in_flight++;
	gate.fixed |= goes_round;
	pthread_mutex_unlock(&gate.lock);
	if (goes_round && serialised)
		gt_collect_notice(
			GT_WARNING, "always-serialised",
			"with this HSA runtime counting cannot be paused, so every kernel "
			"ran alone; --per-kernel 0 gives the times of a free run");
	return serialised;
}

void gt_amd_gate_completed(void)
{
	runs_handlers = true;
	count_down(&gate.in_flight);
}
