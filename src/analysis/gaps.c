/*
 * Finds every gap and shares it out to causes, in one pass. Each thread has a clock of the time
 * that it has spent in the API, which is read at the gap's start and at the call that ends it.
 */
#include "analysis/gaps.h"

#include <string.h>

#include "base/map.h"

/* Only calls made during a gap are looked up, and work follows those at once. */
#define RECENT_CALLS 65536

struct clock {
	int64_t calls_ns, waits_ns;
};

struct reading {
	int64_t gap_start_ns;
	struct clock clock;
};

struct thread {
	struct clock clock; /* at `until_ns` */
	int64_t until_ns;   /* the end of its last outermost call */
	bool waiting;
	struct reading at_gap[]; /* for each device */
};

struct recent_call {
	int64_t process, link;
	struct clock clock; /* at its start */
};

struct gt_gap_finder {
	struct gt_idle_time *idle;
	const struct gt_run *run;
	int64_t *busy_until; /* for each device */
	struct gt_map *threads;
	struct recent_call recent[RECENT_CALLS];
};

struct gt_gap_finder *gt_gap_finder_open(const struct gt_run *run, struct gt_idle_time *idle)
{
	struct gt_gap_finder *finder = gt_alloc(1, sizeof(*finder));

	finder->idle = idle;
	finder->run = run;
	finder->busy_until = gt_alloc(finder->run->devices.count, sizeof(int64_t));
	for (size_t i = 0; i < finder->run->devices.count; i++)
		finder->busy_until[i] = idle->devices[i].first_ns;
	return finder;
}

static struct thread *thread_of(struct gt_gap_finder *finder, int64_t process, int64_t id)
{
	const int64_t key[] = {process, id};
	void **thread = gt_map_slot(&finder->threads, key, sizeof(key));

	if (!*thread)
		*thread = gt_alloc(1, sizeof(struct thread) +
					      finder->run->devices.count * sizeof(struct reading));
	return *thread;
}

static struct recent_call *place_of(struct gt_gap_finder *finder, const struct gt_span *span)
{
	uint64_t mixed = ((uint64_t)span->link + ((uint64_t)span->process << 40)) *
			 UINT64_C(0x9e3779b97f4a7c15);

	return &finder->recent[(mixed >> 32) % RECENT_CALLS];
}

static void advance(struct clock *clock, bool waiting, int64_t ns)
{
	if (waiting)
		clock->waits_ns += ns;
	else
		clock->calls_ns += ns;
}

/* For a time no earlier than the start of the thread's last outermost call. */
static struct clock clock_at(const struct thread *thread, int64_t at_ns)
{
	struct clock clock = thread->clock;

	if (at_ns < thread->until_ns)
		advance(&clock, thread->waiting, at_ns - thread->until_ns);
	return clock;
}

static void add_call(struct gt_gap_finder *finder, const struct gt_span *call)
{
	struct thread *thread = thread_of(finder, call->process, call->thread);

	for (size_t i = 0; i < finder->run->devices.count; i++) {
		int64_t gap_start_ns = finder->busy_until[i];

		if (gap_start_ns <= call->start_ns &&
		    thread->at_gap[i].gap_start_ns != gap_start_ns)
			thread->at_gap[i] =
				(struct reading){gap_start_ns, clock_at(thread, gap_start_ns)};
	}

	struct recent_call *recent = place_of(finder, call);

	if (call->link != GT_UNKNOWN &&
	    (recent->link != call->link || recent->process != call->process))
		*recent = (struct recent_call){call->process, call->link,
					       clock_at(thread, call->start_ns)};
	if (gt_span_end(call) <= thread->until_ns)
		return;
	thread->waiting = call->kind == GT_SPAN_WAIT;
	if (call->start_ns > thread->until_ns)
		thread->until_ns = call->start_ns;
	advance(&thread->clock, thread->waiting, gt_span_end(call) - thread->until_ns);
	thread->until_ns = gt_span_end(call);
}

static void share_out(struct gt_gap_finder *finder, struct gt_gap *gap)
{
	const struct gt_span *next = &gap->next;
	int64_t start = gap->start_ns, end = next->start_ns, *causes = gap->causes;

	if (!next->call.name) {
		causes[GT_IDLE_UNKNOWN] = gap->duration_ns;
		return;
	}

	int64_t called = gt_clamp(next->call.start_ns, start, end);
	int64_t returned = gt_clamp(next->call.start_ns + next->call.duration_ns, start, end);
	const struct recent_call *recent = place_of(finder, next);
	const struct thread *thread = thread_of(finder, next->process, next->call.thread);
	const struct reading *reading = &thread->at_gap[gap->device];
	/* A device's clock can be a little ahead, so that work seems to come before its call. */
	struct clock from =
		reading->gap_start_ns == start ? reading->clock : clock_at(thread, start);
	struct clock to = next->call.start_ns < end ? recent->clock : clock_at(thread, end);
	int64_t before = called - start;

	causes[GT_IDLE_LAUNCH] = returned - called;
	causes[GT_IDLE_QUEUED] = end - returned;
	if (next->call.start_ns < end &&
	    (recent->link != next->link || recent->process != next->process)) {
		causes[GT_IDLE_UNKNOWN] = before;
		return;
	}
	before -= causes[GT_IDLE_CALLS] = gt_clamp(to.calls_ns - from.calls_ns, 0, before);
	before -= causes[GT_IDLE_WAITS] = gt_clamp(to.waits_ns - from.waits_ns, 0, before);
	causes[GT_IDLE_HOST] = before;
}

static void keep_if_long(struct gt_idle_time *idle, const struct gt_gap *gap)
{
	size_t place = idle->gaps.count;

	while (place && idle->gaps.items[place - 1].duration_ns < gap->duration_ns)
		place--;
	if (place == GT_LONGEST_GAPS)
		return;
	if (idle->gaps.count < GT_LONGEST_GAPS)
		(void)GT_PUSH(idle->gaps);
	memmove(idle->gaps.items + place + 1, idle->gaps.items + place,
		(idle->gaps.count - place - 1) * sizeof(*gap));
	idle->gaps.items[place] = *gap;
}

static int64_t add_work(struct gt_gap_finder *finder, const struct gt_span *work)
{
	size_t device = gt_span_device(finder->run, work);
	struct gt_device_use *use = &finder->idle->devices[device];
	int64_t *until = &finder->busy_until[device];
	int64_t start = gt_clamp(work->start_ns, *until, use->last_ns);
	int64_t end = gt_clamp(gt_span_end(work), *until, use->last_ns);
	int64_t idle_ns = start - *until;

	if (idle_ns) {
		struct gt_gap gap = {.device = device,
				     .start_ns = *until,
				     .duration_ns = idle_ns,
				     .next = *work,
				     .frame = GT_UNKNOWN};

		share_out(finder, &gap);
		keep_if_long(finder->idle, &gap);
		use->gap_count++;
		use->idle_ns += gap.duration_ns;
		for (size_t i = 0; i < GT_IDLE_CAUSE_COUNT; i++)
			use->causes[i] += gap.causes[i];
	}
	use->busy_ns += end - start;
	*until = end;
	return idle_ns;
}

int64_t gt_gap_finder_add(struct gt_gap_finder *finder, const struct gt_span *span)
{
	if (gt_span_is_call(span))
		add_call(finder, span);
	return gt_span_is_work(span) ? add_work(finder, span) : 0;
}

bool gt_gap_finder_is_idle(const struct gt_gap_finder *finder, int64_t at_ns)
{
	for (size_t i = 0; i < finder->run->devices.count; i++)
		if (at_ns >= finder->busy_until[i] && at_ns < finder->idle->devices[i].last_ns)
			return true;
	return false;
}

void gt_gap_finder_close(struct gt_gap_finder *finder)
{
	gt_map_free(&finder->threads, free);
	free(finder->busy_until);
	free(finder);
}

const char *const gt_idle_cause_names[GT_IDLE_CAUSE_COUNT] = {"host",   "calls",  "waits",
							      "launch", "queued", "unknown"};

enum gt_idle_cause gt_main_cause(const int64_t causes[GT_IDLE_CAUSE_COUNT])
{
	int largest = 0;

	for (int i = 1; i < GT_IDLE_CAUSE_COUNT; i++)
		if (causes[i] > causes[largest])
			largest = i;
	return (enum gt_idle_cause)largest;
}
