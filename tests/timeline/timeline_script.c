/*
 * A program that is its own collector, so that a test can dictate a timeline to the nanosecond. It
 * reads lines of tab-separated words from standard input; `actions` lists them.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/shared/clock.h"
#include "guest/trace.h"

#define MOST_WORDS 8
#define NUMBER(i) strtoll(words[i], NULL, 10)

static struct gt_collect_device *device_of(const char *key)
{
	return gt_collect_device(
		&(struct gt_device_description){.key = key, .vendor = "none", .name = key});
}

static int64_t sequence;

static void record_launch(const char *device, const char *name, struct gt_record_launch *launch)
{
	struct gt_collect_shape *shape =
		gt_collect_shape(device_of(device), GT_KERNEL, name, NULL, NULL);
	const struct gt_trace_label *range = gt_range_current();

	if (!gt_range_admits(range) || !gt_collect_admit(shape))
		return;
	launch->shape = shape->id;
	launch->sequence = sequence++;
	launch->range = gt_label_id(range);
	gt_collect_launch(launch, NULL);
}

/* NAME DEVICE QUEUE START END CALL */
static void launch(char **words)
{
	record_launch(words[1], words[0],
		      &(struct gt_record_launch){.queue = NUMBER(2),
						 .start_ns = NUMBER(3),
						 .duration_ns = NUMBER(4) - NUMBER(3),
						 .call = (uint64_t)NUMBER(5)});
}

/* COUNT KERNELS: as CUDA's collector tells of them. A kernel takes 1,000 to 1,099 ns. */
static void graphs(char **words)
{
	struct gt_collect_device *device = device_of("script:0");
	uint32_t graph = gt_collect_shape(device, GT_GRAPH, "graph", NULL, NULL)->id;
	struct gt_record_launch node = {
		.shape = gt_collect_shape(device, GT_KERNEL, "node", NULL, NULL)->id,
		.flags = GT_LAUNCH_IN_GRAPH};

	for (int64_t left = NUMBER(0); left > 0; left--) {
		node.sequence = sequence++;
		node.start_ns = gt_real_now_ns();
		node.duration_ns = 1000 + node.sequence % 100;
		gt_collect_launch(&(struct gt_record_launch){.shape = graph,
							     .sequence = node.sequence,
							     .queue = GT_UNKNOWN,
							     .start_ns = GT_UNKNOWN,
							     .duration_ns = GT_UNKNOWN},
				  NULL);
		for (int64_t i = NUMBER(1); i > 0; i--, node.start_ns += node.duration_ns)
			gt_collect_launch(&node, NULL);
	}
}

/*
 * STEPS KERNELS: a loop over so many kernels, at up to 500,000 launches a second. Each takes its
 * own time, and up to half as much again. Prints the sum.
 */
static void loop(char **words)
{
	struct gt_collect_device *device = device_of("script:0");
	int64_t sum = 0, start_ns = gt_real_now_ns();
	unsigned seed = 1;

	for (int64_t step = 0; step < NUMBER(0); step++) {
		for (int64_t i = 1; i <= NUMBER(1); i++) {
			const uint64_t items[] = {(uint64_t)i, 1, 1};
			const struct gt_record_launch one = {
				.shape = gt_collect_shape(device, GT_KERNEL, "k", items, NULL)->id,
				.sequence = sequence++,
				.start_ns = start_ns + sum,
				.duration_ns = 2000 * i + rand_r(&seed) % (1000 * i)};

			gt_collect_launch(&one, NULL);
			sum += one.duration_ns;
			if (sequence % 5000 == 0)
				usleep(10000);
		}
	}
	printf("%lld\n", (long long)sum);
}

static struct gt_collect_shape *shape_on_chip(char **words)
{
	const struct gt_device_description chip = {.key = words[0],
						   .vendor = "amd",
						   .name = words[0],
						   .arch = "gfx90a",
						   .chip = "gfx90a"};
	const uint64_t items[] = {(uint64_t)NUMBER(2), 1, 1}, group[] = {256, 1, 1};

	return gt_collect_shape(gt_collect_device(&chip), GT_KERNEL, words[1], items, group);
}

/* DEVICE NAME ITEMS START END COUNTER=VALUE,...: on an MI200, and counted if it has values. */
static void counted(char **words)
{
	struct gt_collect_shape *shape = shape_on_chip(words);
	struct gt_collect_reading readings[MOST_WORDS];
	double values[MOST_WORDS];
	struct gt_record_launch launch = {.shape = shape->id,
					  .sequence = sequence++,
					  .start_ns = NUMBER(3),
					  .duration_ns = NUMBER(4) - NUMBER(3),
					  .range = gt_label_id(gt_range_current())};

	for (char *rest = words[5]; rest && *rest && launch.reading_count < MOST_WORDS;) {
		uint32_t i = launch.reading_count++;

		readings[i] = (struct gt_collect_reading){
			gt_collect_counter(shape->device, strsep(&rest, "="), NULL), 1, &values[i]};
		values[i] = strtod(strsep(&rest, ","), NULL);
		launch.flags = GT_LAUNCH_SERIALISED;
	}
	gt_collect_launch(&launch, readings);
}

/* DEVICE NAME ITEMS METRIC STATE WHY. With no name it is on the whole device. */
static void caveat(char **words)
{
	const struct gt_collect_shape *shape = shape_on_chip(words);

	gt_collect_caveat(shape->device, *words[1] ? shape : NULL, *words[3] ? words[3] : NULL,
			  (enum gt_state)NUMBER(4), words[5]);
}

/* NAME DEVICE QUEUE START END CALL BYTES */
static void copy(char **words)
{
	gt_trace_copy(&(struct gt_trace_copy){words[0], device_of(words[1]), NUMBER(2), NUMBER(6),
					      NUMBER(3), NUMBER(4), (uint64_t)NUMBER(5)});
}

/* NAME KIND THREAD START END CALL */
static void span(char **words)
{
	gt_trace_span((enum gt_span_kind)NUMBER(1), gt_trace_label(NULL, words[0]), NUMBER(2),
		      NUMBER(3), NUMBER(4), (uint64_t)NUMBER(5));
}

/* NAME: a call and its launch, now. */
static void submit(char **words)
{
	uint64_t call = gt_trace_next_call();

	gt_trace_call(GT_SPAN_CALL, "submit", gt_real_now_ns(), call);
	record_launch("script:0", words[0],
		      &(struct gt_record_launch){
			      .start_ns = gt_real_now_ns(), .duration_ns = 10, .call = call});
}

static void *submit_as(void *words)
{
	prctl(PR_SET_NAME, ((char **)words)[1]);
	submit(words);
	return NULL;
}

/* NAME THREAD_NAME */
static void submit_on_thread(char **words)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, submit_as, (void *)words) == 0)
		pthread_join(thread, NULL);
}

/* NAME [DOMAIN] */
static void push(char **words)
{
	gt_range_push(*words[1] ? gt_trace_label(NULL, words[1]) : NULL, words[0]);
}

/* [DOMAIN] */
static void pop(char **words)
{
	gt_range_pop(*words[0] ? gt_trace_label(NULL, words[0]) : NULL);
}

static void start(char **words)
{
	gt_range_start(words[0]);
}

/* Ids count from 1. */
static void end(char **words)
{
	gt_range_end((uint64_t)NUMBER(0));
}

static void say(char **words)
{
	puts(words[0]);
	fflush(stdout);
}

/* These three take milliseconds. */
static void compute(char **words)
{
	/* No system call, in which a busy machine would leave it waiting. */
	for (int64_t until = gt_now_ns() + NUMBER(0) * 1000000; gt_now_ns() < until;)
		for (volatile int i = 0; i < 1000000; i++)
			;
}

static void nap(char **words)
{
	if (usleep((useconds_t)NUMBER(0) * 1000))
		exit(1);
}

/* A stop by ptrace would make this fail with EINTR. */
static void await_event(char **words)
{
	if (epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, (int)NUMBER(0)))
		exit(1);
}

static const struct {
	const char *word;
	void (*run)(char **words);
} actions[] = {
	{"launch", launch},   {"copy", copy}, {"span", span},         {"submit", submit},
	{"push", push},       {"pop", pop},   {"start", start},       {"end", end},
	{"compute", compute}, {"nap", nap},   {"await", await_event}, {"thread", submit_on_thread},
	{"graphs", graphs},   {"loop", loop}, {"counted", counted},   {"caveat", caveat},
	{"say", say},
};

int main(void)
{
	char line[8192];

	if (!gt_collect_attach("opencl"))
		return 1;
	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line, *words[MOST_WORDS];

		for (size_t i = 0; i < MOST_WORDS; i++)
			words[i] = rest ? strsep(&rest, "\t\n") : (char *)"";
		for (size_t i = 0; i < sizeof(actions) / sizeof(*actions); i++)
			if (strcmp(actions[i].word, words[0]) == 0)
				actions[i].run(words + 1);
	}
	return 0;
}
