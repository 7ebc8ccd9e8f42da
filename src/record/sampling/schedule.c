#include "record/sampling/schedule.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/shared/clock.h"
#include "base/shared/config.h"
#include "record/sampling/window.h"

/* A window is stopped when the device's room is this full. The rest is for a late wake-up. */
#define WINDOW_FILL 0.55
/* A short one lasts for up to this share of that, by chance, and for as long as it takes to stop.
 */
#define SHORT_WINDOW 0.12
/* One that waits for launches lasts this many times as long at most. A first launch loads code. */
#define LONGEST_WINDOW 2.2
/* After a launch call, for the launch to start and a short one to end. */
#define LINGER_NS 300000
#define SEND_EVERY_NS (20 * GT_NS_PER_MS)
/* Short enough that no counter wraps around in a pause. */
#define LONGEST_PAUSE_NS (150 * GT_NS_PER_MS)
#define LONGEST_EAGER_PAUSE_NS (10 * GT_NS_PER_MS)
/* Before the first launch the counters stand still, and we should be free when it comes. */
#define FIRST_PAUSE_NS (900 * GT_NS_PER_MS)
/* Long enough to show whether something else keeps the device busy. */
#define LOOK_FOR_OTHERS_NS (20 * GT_NS_PER_MS)
/* Windows follow each other closely until this many have found the device at work. */
#define EAGER_WINDOWS 100
/* Or where their lengths vary, until they have held this many samples. */
#define EAGER_SAMPLES 150000
/* The first few long windows are as long as can be, so that they hold whole steps of a short run.
 */
#define LONGEST_WINDOWS 2
#define SAMPLES_OF_A_SHORT_WINDOW 200
/* A pass runs for at least this long, and for this many times the cost of changing it. */
#define SHORTEST_TURN_NS (20 * GT_NS_PER_MS)
#define TURN_FOR_A_CHANGE 2
/* In cycles for each ns of a pause and its window. With more, the next window comes soon. */
#define LEAST_ACTIVITY 1e-3

struct schedule {
	const struct gt_sampling_job *job;
	const struct gt_strings *counters; /* of the current pass */
	void *state;
	int samples, control, wakeup;
	size_t pass;
	char last_ring;
	bool ending, rung, windowed, fine;
	int64_t turn_ends_at, sent_at, busy_windows, busy_samples, long_windows;
	bool is_in_loop, has_left;
	double activity, activity_ns;
	GT_ARRAY(int64_t) edges;
	GT_ARRAY(double) values;
};

/* With nobody left to read, there is nothing left to do. */
static void put(const struct schedule *schedule, const void *data, size_t size)
{
	if (gt_write_all(schedule->samples, data, size))
		_exit(1);
}

static void tell(const struct schedule *schedule, enum gt_message_kind kind, const char *text)
{
	char padded[1024] = "";

	snprintf(padded, sizeof(padded), "%s", gt_or(text, ""));
	put(schedule, &(struct gt_message){.kind = kind, .size = text ? sizeof(padded) : 0},
	    sizeof(struct gt_message));
	put(schedule, padded, text ? sizeof(padded) : 0);
}

static void send_window(struct schedule *schedule)
{
	size_t edges = schedule->edges.count * sizeof(int64_t);
	size_t values = schedule->values.count * sizeof(double);
	const struct gt_message head = {GT_MESSAGE_WINDOW, (uint32_t)schedule->pass, schedule->fine,
					(uint32_t)schedule->edges.count - 1, edges + values};

	if (!schedule->edges.count)
		return;
	put(schedule, &head, sizeof(head));
	put(schedule, schedule->edges.items, edges);
	put(schedule, schedule->values.items, values);
	schedule->edges.count = schedule->values.count = 0;
	schedule->sent_at = gt_now_ns();
}

static void note_activity(struct schedule *schedule, double ns, const double *values)
{
	const char *name = schedule->job->plan->activity;
	ptrdiff_t position = name ? gt_strings_find(schedule->counters, name) : -1;
	double count = position < 0 ? ns : values[position];

	schedule->activity += fmax(0, count - GT_STIRRED_CYCLES);
	schedule->activity_ns += ns;
}

static void take(void *context, int64_t start_ns, int64_t end_ns, const double *values)
{
	struct schedule *schedule = context;
	bool fine = schedule->windowed && end_ns - start_ns < 3 * schedule->job->interval_ns;

	if (end_ns <= start_ns)
		return;
	for (size_t i = 0; i < schedule->counters->count && !schedule->job->sampler->has_blanks;
	     i++)
		if (!isfinite(values[i]) || values[i] < 0)
			return;
	if (schedule->edges.count && (fine != schedule->fine ||
				      schedule->edges.items[schedule->edges.count - 1] != start_ns))
		send_window(schedule);
	if (!schedule->edges.count)
		*GT_PUSH(schedule->edges) = start_ns;
	*GT_PUSH(schedule->edges) = end_ns;
	for (size_t i = 0; i < schedule->counters->count; i++)
		*GT_PUSH(schedule->values) = values[i];
	schedule->fine = fine;
	note_activity(schedule, (double)(end_ns - start_ns), values);
}

static int collect(struct schedule *schedule, bool stop)
{
	const struct gt_sampler *sampler = schedule->job->sampler;
	int result =
		stop && sampler->stop && sampler->stop(schedule->state)
			? -1
			: sampler->read(schedule->state, &(struct gt_sample_sink){take, schedule});

	if (stop || result || gt_now_ns() - schedule->sent_at >= SEND_EVERY_NS)
		send_window(schedule);
	if (result > 0)
		tell(schedule, GT_MESSAGE_OVERRUN, NULL);
	return result;
}

/* Waits that long, unless the run ends or the wakeup is rung. Says whether it is. */
static bool rest(struct schedule *schedule, int64_t ns, bool for_wakeup)
{
	struct pollfd waited[] = {{schedule->control, POLLIN, 0},
				  {for_wakeup ? schedule->wakeup : -1, POLLIN, 0}};
	const struct timespec time = {ns / GT_NS_PER_S, ns % GT_NS_PER_S};

	ppoll(waited, GT_COUNT(waited), &time, NULL);
	schedule->ending |= waited[0].revents != 0;
	return waited[1].revents;
}

static bool turn_is_over(const struct schedule *schedule)
{
	return schedule->job->plan->plan.passes.count > 1 && gt_now_ns() >= schedule->turn_ends_at;
}

static int start(struct schedule *schedule)
{
	const struct gt_sampling_job *job = schedule->job;
	bool first = !schedule->counters, changes = !first && turn_is_over(schedule);
	int64_t began = gt_now_ns();

	schedule->pass = (schedule->pass + changes) % job->plan->plan.passes.count;
	schedule->counters = &job->plan->plan.passes.items[schedule->pass].counters;
	if (job->sampler->start(schedule->state, schedule->pass, job->interval_ns))
		return -1;
	if (first || changes)
		schedule->turn_ends_at =
			gt_now_ns() + SHORTEST_TURN_NS + TURN_FOR_A_CHANGE * (gt_now_ns() - began);
	return 0;
}

static int64_t window_ns(const struct gt_sampling_job *job, double fill)
{
	return (int64_t)(fill * (double)job->sampler->capacity * (double)job->interval_ns);
}

static int sample_steadily(struct schedule *schedule)
{
	const struct gt_sampling_job *job = schedule->job;
	int64_t period = job->interval_ns, half_ns = window_ns(job, WINDOW_FILL / 2);

	if (job->sampler->capacity && period < SEND_EVERY_NS)
		period = half_ns < SEND_EVERY_NS ? half_ns : SEND_EVERY_NS;
	if (start(schedule))
		return -1;
	tell(schedule, GT_MESSAGE_READY, NULL);
	for (int64_t due = gt_now_ns() + period;; due += period) {
		int64_t now = gt_now_ns();

		/* A read's own time is part of the interval. One that is slower sets the pace. */
		due = due > now ? due : now;
		rest(schedule, due - now, false);

		bool stop = schedule->ending || turn_is_over(schedule);
		int result = collect(schedule, stop);

		if (result < 0 || schedule->ending)
			return result < 0 ? -1 : 0;
		if ((stop || result) && start(schedule))
			return -1;
	}
}

static int64_t loop_window_ns(struct schedule *schedule)
{
	int64_t longest =
		(int64_t)schedule->job->sampler->longest_window * schedule->job->interval_ns;

	return schedule->long_windows++ < LONGEST_WINDOWS ? longest : random() % (longest / 2 + 1);
}

/*
 * A collector learns that the window is open from our taking its byte. So bytes that come when the
 * window has no room for another launch are left for the next one.
 */
static void keep_open(struct schedule *schedule, int64_t ns)
{
	int64_t usual = window_ns(schedule->job, WINDOW_FILL), now = gt_now_ns(), until = now + ns;
	int64_t latest = now + (int64_t)fmax(LONGEST_WINDOW * (double)usual, (double)ns),
		last_call = latest - usual, planned = until;
	int64_t began = now;
	bool is_long = ns > usual;
	char rings[4096];

	do {
		bool is_awaited = schedule->last_ring == GT_WAKEUP_COMING;
		ssize_t count = rest(schedule, until > now ? until - now : 0,
				     now < last_call || is_awaited || now < planned)
					? read(schedule->wakeup, rings, sizeof(rings))
					: 0;

		now = gt_now_ns();
		if (count <= 0)
			continue;
		schedule->rung = true;
		schedule->last_ring = rings[count - 1];
		until = schedule->last_ring == GT_WAKEUP_LAUNCHED ? now + LINGER_NS
			: schedule->job->short_windows            ? latest
								  : now + usual;
		schedule->is_in_loop = schedule->last_ring == GT_WAKEUP_LOOP;
		if (schedule->is_in_loop && !is_long && schedule->busy_samples < EAGER_SAMPLES) {
			planned = began + loop_window_ns(schedule);
			latest = planned > latest ? planned : latest;
			is_long = true;
		}
		until = gt_clamp(schedule->is_in_loop ? now : until, planned, latest);
		if (schedule->last_ring == GT_WAKEUP_LEAVING)
			break;
	} while (now < until && !schedule->ending);
	schedule->busy_samples += is_long ? (now - began) / schedule->job->interval_ns : 0;
	schedule->has_left = schedule->last_ring == GT_WAKEUP_LEAVING;
	schedule->last_ring = 0;
}

/* Says whether the device was at work in it or in the pause before, or -1. */
static int sample_a_window(struct schedule *schedule, int64_t ns)
{
	schedule->activity = schedule->activity_ns = 0;

	if (start(schedule))
		return -1;
	keep_open(schedule, ns);
	if (collect(schedule, true) < 0)
		return -1;
	return !schedule->has_left && schedule->activity > LEAST_ACTIVITY * schedule->activity_ns;
}

/* Short windows cut the time finely while little happens, and are soon decoded. */
static int64_t length_ns(struct schedule *schedule, bool eager)
{
	const struct gt_sampling_job *job = schedule->job;
	int64_t usual = window_ns(job, WINDOW_FILL);

	if (!schedule->rung && schedule->wakeup >= 0)
		return 0;
	if (!job->short_windows)
		return usual;
	if (!eager || !schedule->is_in_loop)
		return random() % (int64_t)(SHORT_WINDOW * (double)usual + 1);
	return loop_window_ns(schedule);
}

/* Chance in it keeps the windows from falling in step with the program. */
static int64_t pause_ns(bool eager, int64_t last_window_took_ns)
{
	return eager ? random() % (gt_clamp(last_window_took_ns / 4, 0, LONGEST_EAGER_PAUSE_NS) + 1)
		     : LONGEST_PAUSE_NS - random() % (LONGEST_PAUSE_NS / 4);
}

/*
 * Decoding a window takes forty times its length, and no other can start meanwhile. So while the
 * device is idle we stay free, for the wakeup to start a window just as a new kernel comes.
 */
static int sample_in_windows(struct schedule *schedule)
{
	int64_t took_ns = 0;
	int busy = sample_a_window(schedule, 0);

	if (busy >= 0 && schedule->wakeup >= 0) {
		rest(schedule, LOOK_FOR_OTHERS_NS, false);
		busy = sample_a_window(schedule, 0);
	}
	if (busy >= 0)
		tell(schedule, GT_MESSAGE_READY, NULL);
	while (busy >= 0 && !schedule->ending) {
		bool eager = busy && (schedule->job->short_windows
					      ? schedule->busy_samples < EAGER_SAMPLES
					      : schedule->busy_windows++ < EAGER_WINDOWS);
		bool waits = !schedule->rung && schedule->wakeup >= 0;
		int64_t began = gt_now_ns();

		rest(schedule, waits && !busy ? FIRST_PAUSE_NS : pause_ns(eager, took_ns), true);

		if (waits)
			schedule->turn_ends_at += gt_now_ns() - began;
		if (schedule->ending)
			schedule->turn_ends_at = INT64_MAX;
		began = gt_now_ns();
		busy = sample_a_window(schedule, length_ns(schedule, eager));
		schedule->busy_samples += busy > 0 ? SAMPLES_OF_A_SHORT_WINDOW : 0;
		took_ns = gt_now_ns() - began;
	}
	return busy < 0 ? -1 : 0;
}

void gt_schedule_run(const struct gt_sampling_job *job, int samples, int control)
{
	struct schedule schedule = {
		.job = job,
		.samples = samples,
		.control = control,
		.wakeup = job->wakeup ? open(job->wakeup, O_RDWR | O_NONBLOCK) : -1,
		.windowed = job->sampler->fine_ns && job->interval_ns < job->sampler->coarse_ns,
		.state = job->sampler->open(job->machine, job->source, &job->plan->plan),
	};
	int (*sample)(struct schedule *) = schedule.windowed ? sample_in_windows : sample_steadily;
	int failed = schedule.state ? sample(&schedule) : -1;

	tell(&schedule, GT_MESSAGE_END, failed ? gt_error() : NULL);
}
