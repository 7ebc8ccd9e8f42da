/* The sampling thread, and the queue through which its stacks reach the run file. */
#include "record/stacks/sampler.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/files.h"
#include "base/map.h"
#include "record/stacks/internal.h"

/* Each look costs the others their time, so later threads are not followed. */
#define MOST_FOLLOWED 64
/* A look that comes later than this many intervals stands for no more time than that. */
#define LONGEST_SAMPLE 4
/* A thread that is just ending refuses too. */
#define REFUSALS_TO_MENTION 10
#define STOP_PATIENCE_S 2

struct followed {
	pid_t pid, thread; /* thread is 0 for a free place */
	bool fragile;
};

struct sample {
	struct gt_span span;
	size_t depth;
};

struct batch {
	GT_ARRAY(struct sample) samples;
	GT_ARRAY(struct gt_frame) frames; /* of each sample in turn, innermost first */
};

struct gt_stack_sampler {
	int64_t interval_ns, clock_offset_ns;
	struct gt_perf *perf;
	char *why_no_perf;
	pthread_t thread;
	bool running, stuck;
	uint64_t stored;
	struct gt_map *named; /* the threads whose names are stored */

	/* The sampling thread's own, while it runs. */
	struct gt_unwinder unwinder;
	uint64_t lost, refused;
	char stack[GT_STACK_BYTES];

	pthread_mutex_t lock; /* guards the rest */
	struct followed followed[MOST_FOLLOWED];
	struct batch batch;
	bool stopping;
};

int gt_stack_sampler_check(void)
{
#ifdef GT_REGISTERS_UNKNOWN
	return gt_fail("--cpu works on x86-64 and AArch64 alone; run without it");
#else
	return 0;
#endif
}

struct gt_stack_sampler *gt_stack_sampler_open(int64_t interval_ns)
{
	struct gt_stack_sampler *sampler = gt_alloc(1, sizeof(*sampler));
	struct timespec now;

	sampler->interval_ns = interval_ns;
	pthread_mutex_init(&sampler->lock, NULL);
	clock_gettime(CLOCK_REALTIME, &now);
	sampler->clock_offset_ns = now.tv_sec * GT_NS_PER_S + now.tv_nsec - gt_now_ns();
	sampler->perf = gt_perf_open(interval_ns);
	if (!sampler->perf)
		sampler->why_no_perf = gt_strdup(strerror(errno));
	return sampler;
}

void gt_stack_sampler_follow(struct gt_stack_sampler *sampler, pid_t pid, pid_t thread)
{
	pthread_mutex_lock(&sampler->lock);
	for (size_t i = 0; i < MOST_FOLLOWED; i++) {
		if (!sampler->followed[i].thread) {
			sampler->followed[i] = (struct followed){pid, thread, false};
			break;
		}
	}
	pthread_mutex_unlock(&sampler->lock);
}

static void queue(struct gt_stack_sampler *sampler, const struct gt_snapshot *snapshot,
		  int64_t duration_ns)
{
	struct gt_frame frames[GT_DEEPEST_STACK];
	size_t depth = gt_unwind(&sampler->unwinder, snapshot, frames);

	if (!depth)
		return;
	pthread_mutex_lock(&sampler->lock);
	*GT_PUSH(sampler->batch.samples) = (struct sample){
		{.pid = snapshot->pid,
		 .thread = snapshot->thread,
		 .start_ns = snapshot->time_ns + sampler->clock_offset_ns - duration_ns / 2,
		 .duration_ns = duration_ns,
		 .asleep = snapshot->asleep},
		depth};
	for (size_t i = 0; i < depth; i++)
		*GT_PUSH(sampler->batch.frames) = frames[i];
	pthread_mutex_unlock(&sampler->lock);
}

static void take_event(void *context, const struct gt_snapshot *snapshot)
{
	struct gt_stack_sampler *sampler = context;

	queue(sampler, snapshot, sampler->interval_ns);
}

static void look_at_threads(struct gt_stack_sampler *sampler, int64_t duration_ns)
{
	struct followed followed[MOST_FOLLOWED];

	pthread_mutex_lock(&sampler->lock);
	memcpy(followed, sampler->followed, sizeof(followed));
	pthread_mutex_unlock(&sampler->lock);
	for (size_t i = 0; i < MOST_FOLLOWED; i++) {
		struct gt_snapshot snapshot = {.pid = followed[i].pid,
					       .thread = followed[i].thread,
					       .fragile = followed[i].fragile};

		if (!snapshot.thread)
			continue;

		enum gt_peek_result result = gt_peek(&snapshot, !sampler->perf, sampler->stack);

		sampler->refused += result == GT_PEEK_REFUSED;
		if (result == GT_PEEKED)
			queue(sampler, &snapshot, duration_ns);
		pthread_mutex_lock(&sampler->lock);
		sampler->followed[i].fragile = snapshot.fragile;
		if (result == GT_PEEK_GONE)
			sampler->followed[i].thread = 0;
		pthread_mutex_unlock(&sampler->lock);
	}
}

static void *sample(void *context)
{
	struct gt_stack_sampler *sampler = context;
	int64_t last = gt_now_ns(), longest = LONGEST_SAMPLE * sampler->interval_ns;

	for (bool stop = false; !stop;) {
		int64_t due = last + sampler->interval_ns;

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){due / GT_NS_PER_S, due % GT_NS_PER_S}, NULL);
		stop = __atomic_load_n(&sampler->stopping, __ATOMIC_RELAXED);

		int64_t now = gt_now_ns();

		if (!stop)
			look_at_threads(sampler, now - last < longest ? now - last : longest);
		if (sampler->perf)
			sampler->lost += gt_perf_read(sampler->perf, take_event, sampler);
		last = now;
	}
	return NULL;
}

/* The session takes its signals by waiting for them, so none may go to this thread. */
static void start(struct gt_stack_sampler *sampler)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	sampler->running = pthread_create(&sampler->thread, NULL, sample, sampler) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* A thread that is stuck in a driver never stops for us, and ours then waits with it. */
static void stop(struct gt_stack_sampler *sampler)
{
	struct timespec until;

	__atomic_store_n(&sampler->stopping, true, __ATOMIC_RELAXED);
	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += STOP_PATIENCE_S;
	if (sampler->running)
		sampler->stuck = pthread_timedjoin_np(sampler->thread, NULL, &until) != 0;
	sampler->running = false;
}

static void name_thread(struct gt_stack_sampler *sampler, struct gt_writer *writer, int64_t pid,
			int64_t thread)
{
	char folder[64];

	if (gt_map_claim(&sampler->named, &thread, sizeof(thread), 0) >= 0)
		return;
	snprintf(folder, sizeof(folder), "/proc/%d/task/%d", (int)pid, (int)thread);

	GT_AUTO_FREE char *name = gt_file_line(folder, "comm");

	if (name)
		gt_write_thread(writer, pid, thread, name);
}

void gt_stack_sampler_drain(struct gt_stack_sampler *sampler, struct gt_writer *writer)
{
	if (!sampler->running && !sampler->stopping)
		start(sampler);
	pthread_mutex_lock(&sampler->lock);

	struct batch batch = sampler->batch;
	struct gt_frame *frames = batch.frames.items;

	sampler->batch = (struct batch){0};
	pthread_mutex_unlock(&sampler->lock);
	GT_EACH(each, batch.samples) {
		each->span.frame = GT_UNKNOWN;
		for (size_t i = each->depth; i-- > 0;) {
			frames[i].caller = each->span.frame;
			each->span.frame = gt_write_frame(writer, &frames[i]);
		}
		frames += each->depth;
		gt_write_stack(writer, &each->span);
		name_thread(sampler, writer, each->span.pid, each->span.thread);
	}
	sampler->stored += batch.samples.count;
	free(batch.samples.items);
	free(batch.frames.items);
}

static void explain(const struct gt_stack_sampler *sampler, struct gt_run *run)
{
	bool cannot_peek = sampler->refused > REFUSALS_TO_MENTION;

	gt_pairs_set(&run->settings, "cpu", sampler->perf ? "perf_event" : "ptrace");
	gt_pairs_set(&run->settings, "cpu_interval_ns", gt_exact(sampler->interval_ns).text);
	if (!sampler->perf)
		gt_run_notice(
			run, GT_INFO, "cpu-fallback",
			"perf events are refused here (%s), so ptrace sampled the main thread "
			"and those that gave the GPU work. For all threads, set "
			"kernel.perf_event_paranoid to 2 or less",
			sampler->why_no_perf);
	if (cannot_peek)
		gt_run_notice(run, GT_WARNING, "cpu-refused",
			      "ptrace is refused, so %s were not sampled; run without a debugger, "
			      "and with kernel.yama.ptrace_scope at 1 or less",
			      sampler->perf ? "sleeping threads" : "the CPU's stacks");
	if (sampler->lost)
		gt_run_notice(run, sampler->lost > sampler->stored / 10 ? GT_WARNING : GT_INFO,
			      "cpu-samples-lost",
			      "%s of the CPU's stacks came too fast and are lost; raise "
			      "--cpu-interval",
			      gt_grouped(sampler->lost).text);
}

void gt_stack_sampler_finish(struct gt_stack_sampler *sampler, struct gt_writer *writer,
			     struct gt_run *run)
{
	if (!sampler->running)
		start(sampler);
	stop(sampler);
	gt_stack_sampler_drain(sampler, writer);
	explain(sampler, run);
}

void gt_stack_sampler_close(struct gt_stack_sampler *sampler)
{
	if (sampler)
		stop(sampler);
	/* A thread that is stuck may yet wake and use it. */
	if (!sampler || sampler->stuck)
		return;
	gt_perf_close(sampler->perf);
	gt_unwinder_free(&sampler->unwinder);
	gt_map_free(&sampler->named, NULL);
	free(sampler->batch.samples.items);
	free(sampler->batch.frames.items);
	free(sampler->why_no_perf);
	pthread_mutex_destroy(&sampler->lock);
	free(sampler);
}
