/* Takes in the user's ranges, and under `trace` also calls, copies and the CPU's stacks. */
#include <string.h>

#include "session/family.h"
#include "session/stage.h"
#include "stacks/sampler.h"
#include "store/timeline.h"

/* A range's name in the run is its path, of which only the end is kept. */
#define LONGEST_PATH 4096
#define LATEST_NS (INT64_MAX / 2)
/* A link is a call's number with that of its back end in the low bits. */
#define BACKEND_BITS 4

struct label {
	char *name;
	uint32_t parent;
	int64_t range; /* its position in the run, once a launch was made in it */
};

struct labels {
	struct label *items;
	size_t count, capacity;
};

struct timeline {
	struct gt_map *labels; /* by the path of the spool */
	struct gt_map *ranges, *followed;
	struct gt_timeline_writer *writer; /* NULL unless tracing */
	struct gt_stack_sampler *sampler;
};

static int check(struct gt_session *session, void **state)
{
	const struct gt_request *request = session->request;

	*state = gt_alloc(1, sizeof(struct timeline));
	if (request->range && !*request->range)
		return gt_fail("--range needs the name of a range; `stat --by range` lists them");
	if (request->range)
		gt_pairs_set(&session->run.settings, "range", request->range);
	/* A trace counts nothing unless it is asked to. */
	if (request->trace && !request->metrics.count) {
		gt_strings_free(&session->run.request);
		gt_strings_free(&session->run.metrics);
	}
	return request->cpu_interval_ns ? gt_stack_sampler_check() : 0;
}

static int start(struct gt_session *session, void **state)
{
	struct timeline *timeline = *state;
	const struct gt_request *request = session->request;

	if (request->range)
		gt_pairs_set(&session->setup.orders, GT_ORDER_RANGE, request->range);
	if (request->by_range)
		gt_pairs_set(&session->setup.orders, GT_ORDER_BY_RANGE, "1");
	if (!request->trace)
		return 0;
	gt_pairs_set(&session->setup.orders, GT_ORDER_TRACE, "1");
	gt_pairs_set(&session->setup.environment, GT_TRACE_VARIABLE, "1");
	timeline->writer = gt_timeline_create(session->writer);
	if (timeline->writer && request->cpu_interval_ns)
		timeline->sampler = gt_stack_sampler_open(request->cpu_interval_ns);
	return timeline->writer ? 0 : -1;
}

static struct labels *labels_of(struct timeline *timeline, const struct gt_spool *spool)
{
	void **labels = gt_map_slot(&timeline->labels, spool->path, strlen(spool->path));

	if (!*labels)
		*labels = gt_alloc(1, sizeof(struct labels));
	return *labels;
}

static int64_t link_of(const struct gt_spool *spool, uint64_t call)
{
	uint64_t position = 0;

	while (gt_backends[position] != spool->backend)
		position++;
	return call ? (int64_t)((call << BACKEND_BITS | position) & INT64_MAX) : GT_UNKNOWN;
}

static int64_t add_range(struct timeline *timeline, struct gt_run *run, const struct labels *labels,
			 uint32_t id)
{
	char *path = gt_strdup(labels->items[id - 1].name);

	while ((id = labels->items[id - 1].parent) && strlen(path) < LONGEST_PATH) {
		char *longer = gt_format("%s/%s", labels->items[id - 1].name, path);

		free(path);
		path = longer;
	}

	ptrdiff_t known =
		gt_map_claim(&timeline->ranges, path, strlen(path) + 1, run->ranges.count);

	if (known < 0)
		gt_strings_add(&run->ranges, path);
	free(path);
	return known < 0 ? (int64_t)run->ranges.count - 1 : known;
}

static void complete(struct gt_session *session, void **state, struct gt_spool *spool,
		     const struct gt_record_launch *record, struct gt_launch *launch)
{
	struct timeline *timeline = *state;
	struct labels *labels = record->range ? labels_of(timeline, spool) : NULL;

	if (labels && record->range <= labels->count) {
		struct label *label = &labels->items[record->range - 1];

		if (label->range == GT_UNKNOWN)
			label->range =
				add_range(timeline, &session->run, labels, (uint32_t)record->range);
		launch->range = label->range;
	}
	if (timeline->writer && record->call)
		gt_timeline_add_link(timeline->writer, launch, link_of(spool, record->call));
}

static bool take_label(struct labels *labels, const struct gt_record *record)
{
	const struct gt_record_label *label = record->body;
	const char *name;

	if (!gt_record_unpack(record, sizeof(*label), &name, 1) || label->id != labels->count + 1 ||
	    label->parent >= label->id)
		return false;
	*GT_PUSH(*labels) = (struct label){gt_strdup(name), label->parent, GT_UNKNOWN};
	return true;
}

static bool take_thread(struct timeline *timeline, int64_t pid, const struct gt_record *record)
{
	const struct gt_record_thread *thread = record->body;
	const char *name;

	if (!gt_record_unpack(record, sizeof(*thread), &name, 1))
		return false;
	gt_timeline_add_thread(timeline->writer, pid, thread->thread, name);
	return true;
}

/* A collector in a container has pids of its own, which here may be a stranger's. */
static void follow(struct timeline *timeline, pid_t pid, pid_t thread)
{
	if (gt_map_claim(&timeline->followed, &thread, sizeof(thread), 0) >= 0)
		return;

	struct gt_pids family = gt_family_list();

	GT_EACH(member, family)
		if (*member == pid)
			gt_stack_sampler_follow(timeline->sampler, pid, thread);
	free(family.items);
}

static bool take_span(struct timeline *timeline, const struct gt_spool *spool,
		      const struct gt_record *record)
{
	const struct gt_record_interval *span = record->body;
	const struct labels *labels = labels_of(timeline, spool);

	if (record->size < sizeof(*span) || span->kind >= GT_SPAN_KIND_COUNT || !span->label ||
	    span->label > labels->count || span->start_ns < 0 || span->end_ns < span->start_ns ||
	    span->end_ns >= LATEST_NS)
		return false;

	bool on_device = span->kind == GT_SPAN_COPY;

	if (on_device && (uint64_t)span->device >= spool->sources.count)
		return false;
	gt_timeline_add_span(
		timeline->writer,
		&(struct gt_span){.kind = (enum gt_span_kind)span->kind,
				  .name = labels->items[span->label - 1].name,
				  .process = (int64_t)spool->process,
				  .thread = span->thread,
				  .source = on_device ? (int64_t)spool->sources.items[span->device]
						      : GT_UNKNOWN,
				  .queue = span->queue,
				  .start_ns = span->start_ns,
				  .duration_ns = span->end_ns - span->start_ns,
				  .bytes = span->bytes,
				  .link = link_of(spool, span->call)});
	if (timeline->sampler && span->kind == GT_SPAN_CALL)
		follow(timeline, spool->pid, (pid_t)span->thread);
	return true;
}

static bool take(struct gt_session *session, void **state, struct gt_spool *spool,
		 const struct gt_record *record)
{
	struct timeline *timeline = *state;

	if (record->type == GT_RECORD_LABEL)
		return take_label(labels_of(timeline, spool), record);
	if (timeline->writer && record->type == GT_RECORD_THREAD)
		return take_thread(timeline, session->run.processes.items[spool->process].pid,
				   record);
	return timeline->writer && record->type == GT_RECORD_SPAN &&
	       take_span(timeline, spool, record);
}

static void note_failure(struct gt_session *session, const struct timeline *timeline)
{
	if (timeline->writer && !session->write_failure)
		session->write_failure = gt_strdup(gt_timeline_failure(timeline->writer));
}

static int keep_up(struct gt_session *session, void **state)
{
	struct timeline *timeline = *state;

	if (timeline->sampler && session->program > 0)
		follow(timeline, session->program, session->program);
	if (timeline->sampler)
		gt_stack_sampler_drain(timeline->sampler, timeline->writer);
	note_failure(session, timeline);
	return 0;
}

static int finish(struct gt_session *session, void **state)
{
	struct timeline *timeline = *state;

	if (timeline->sampler)
		gt_stack_sampler_finish(timeline->sampler, timeline->writer, &session->run);
	note_failure(session, timeline);
	return 0;
}

static int stop_writing(struct gt_session *session, void **state)
{
	struct timeline *timeline = *state;

	(void)session;
	gt_timeline_close_writer(timeline->writer);
	timeline->writer = NULL;
	return 0;
}

static void free_labels(void *value)
{
	struct labels *labels = value;

	GT_EACH(label, *labels)
		free(label->name);
	free(labels->items);
	free(labels);
}

static int release(struct gt_session *session, void **state)
{
	struct timeline *timeline = *state;

	if (!timeline)
		return 0;
	stop_writing(session, state);
	gt_stack_sampler_close(timeline->sampler);
	gt_map_free(&timeline->labels, free_labels);
	gt_map_free(&timeline->ranges, NULL);
	gt_map_free(&timeline->followed, NULL);
	free(timeline);
	return 0;
}

const struct gt_stage gt_stage_timeline = {
	.order = 5,
	.at = {[GT_BEFORE_PLANNING] = check,
	       [GT_BEFORE_PROGRAM] = start,
	       [GT_WHILE_RUNNING] = keep_up,
	       [GT_AFTER_PROGRAM] = finish,
	       [GT_AFTER_RECORDING] = stop_writing,
	       [GT_AT_CLOSE] = release},
	.complete = complete,
	.record = take,
};
