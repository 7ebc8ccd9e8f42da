/* What the thread that ended a long gap did meanwhile: its range, its calls and its stacks. */
#include "analysis/gaps.h"

struct call_time {
	const char *name;
	int64_t ns;
};

struct evidence {
	struct gt_gap *gap;
	int64_t range_ns;
	GT_ARRAY(struct call_time) calls;
	int64_t *samples; /* for each frame */
};

static void add_call(struct evidence *evidence, const char *name, int64_t ns)
{
	struct call_time *found = NULL;

	GT_EACH(call, evidence->calls)
		if (call->name == name)
			found = call;
	if (!found)
		found = GT_PUSH(evidence->calls);
	found->name = name;
	found->ns += ns;
	if (found->ns > evidence->gap->call_ns) {
		evidence->gap->call = name;
		evidence->gap->call_ns = found->ns;
	}
}

static void add_stack(struct evidence *evidence, const struct gt_timeline *timeline,
		      const struct gt_span *stack)
{
	if (!evidence->samples)
		evidence->samples = gt_alloc(timeline->frames.count, sizeof(int64_t));
	for (int64_t at = stack->frame; at != GT_UNKNOWN; at = timeline->frames.items[at].caller)
		evidence->samples[at]++;
	evidence->gap->samples++;
	evidence->gap->asleep_samples += stack->asleep;
}

static void weigh(struct evidence *evidence, const struct gt_timeline *timeline,
		  const struct gt_span *span)
{
	struct gt_gap *gap = evidence->gap;
	int64_t start = gap->start_ns, end = start + gap->duration_ns;
	int64_t overlap =
		gt_clamp(gt_span_end(span), start, end) - gt_clamp(span->start_ns, start, end);

	if (!overlap || !gap->next.call.name || span->pid != gap->next.pid ||
	    span->thread != gap->next.call.thread)
		return;
	if (gt_span_is_call(span)) {
		add_call(evidence, span->name, overlap);
	} else if (span->kind == GT_SPAN_STACK) {
		int64_t taken_ns = span->start_ns + span->duration_ns / 2;

		if (taken_ns >= start && taken_ns < end)
			add_stack(evidence, timeline, span);
	} else if (overlap > gap->duration_ns / 2 &&
		   (!gap->range || span->duration_ns < evidence->range_ns)) {
		gap->range = span->name;
		evidence->range_ns = span->duration_ns;
	}
}

/* Frames with over half of the samples lie on one path, and a callee has the higher id. */
static void choose_frame(const struct evidence *evidence, size_t frame_count)
{
	struct gt_gap *gap = evidence->gap;

	for (size_t i = 0; evidence->samples && i < frame_count; i++) {
		if (evidence->samples[i] > gap->samples / 2) {
			gap->frame = (int64_t)i;
			gap->frame_samples = evidence->samples[i];
		}
	}
}

int gt_gaps_explain(struct gt_timeline *timeline, struct gt_idle_time *idle)
{
	struct evidence evidence[GT_LONGEST_GAPS] = {0};
	size_t count = idle->gaps.count;
	int result = count ? gt_timeline_rewind(timeline, GT_ANY_ORDER) : 0;
	struct gt_span span;

	for (size_t i = 0; i < count; i++)
		evidence[i].gap = &idle->gaps.items[i];
	while (count && result >= 0 && (result = gt_timeline_next(timeline, &span)) > 0)
		for (size_t i = 0; i < count && !gt_span_is_work(&span); i++)
			weigh(&evidence[i], timeline, &span);
	for (size_t i = 0; i < count; i++) {
		choose_frame(&evidence[i], timeline->frames.count);
		free(evidence[i].calls.items);
		free(evidence[i].samples);
	}
	return result;
}
