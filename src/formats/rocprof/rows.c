#include "formats/rocprof/rows.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/names.h"
#include "base/shared/symbols.h"

/* rocprof reports shared memory in these steps. */
#define SHARED_GRANULE 512

/* The launches of a column that were not plain measurements, by state. */
struct doubts {
	int64_t counts[GT_STATE_COUNT];
	char *whys[GT_STATE_COUNT];
};

struct known_kernel {
	char *name;
	int64_t id;
	bool passes;
};

/* What a trace knows of the call that made a launch. */
struct call {
	int64_t link, thread, start_ns;
};

struct gt_dispatches {
	const struct gt_rocprof_rows *source;
	bool filtered, has_include, has_exclude;
	regex_t include, exclude;
	struct gt_view view;
	struct gt_summary *summary;
	struct gt_map *kernels, *tallies, *calls;
	int64_t kernel_count;
	struct gt_row row;
	size_t *values; /* for each column, its place among the summary's */
	struct doubts *doubts;
};

static size_t column_count(const struct gt_rocprof_rows *source)
{
	return source->job ? source->job->counters.count : 0;
}

static bool lists(const struct gt_strings *numbers, int64_t number)
{
	return !numbers->count || gt_strings_find(numbers, gt_exact((gt_number)number).text) >= 0;
}

static int64_t shifted_time(const struct gt_rocprof_rows *source, int64_t ns)
{
	return ns >= source->origin_ns ? ns - source->origin_ns : ns;
}

static bool is_left_out(const struct gt_rocprof_rows *source, const struct gt_span *span)
{
	if (!gt_span_is_call(span) || !gt_starts_with(span->name, "hsa_"))
		return false;
	return gt_starts_with(span->name, "hsa_amd_") ? source->without_hsa_amd
						      : source->without_hsa_core;
}

static bool is_collected(const struct gt_rocprof_rows *source, const struct gt_span *span)
{
	return !is_left_out(source, span) && !gt_is_pause_or_resume(span) &&
	       gt_periods_hold(source->periods, span->pid,
			       span->call.name ? span->call.start_ns : span->start_ns);
}

static int visit_spans(const struct gt_rocprof_rows *source, bool all,
		       void (*visit)(void *context, const struct gt_span *), void *context)
{
	struct gt_timeline *timeline = gt_timeline_open(source->file);
	int result = timeline && !gt_timeline_rewind(timeline, GT_BY_START) ? 1 : -1;
	struct gt_span span;

	while (result > 0 && (result = gt_timeline_next(timeline, &span)) > 0) {
		if (!lists(&source->pids, span.pid) || !(all || is_collected(source, &span)))
			continue;
		span.start_ns = shifted_time(source, span.start_ns);
		span.call.start_ns = shifted_time(source, span.call.start_ns);
		visit(context, &span);
	}
	gt_timeline_close(timeline);
	return result;
}

int gt_rocprof_spans(const struct gt_rocprof_rows *source,
		     void (*visit)(void *context, const struct gt_span *), void *context)
{
	return visit_spans(source, false, visit, context);
}

static void note_call(void *context, const struct gt_span *span)
{
	struct gt_dispatches *dispatches = context;
	const int64_t key[] = {span->pid, span->queue, span->start_ns};

	if (span->kind != GT_SPAN_LAUNCH || !span->call.name)
		return;

	void **slot = gt_map_slot(&dispatches->calls, key, sizeof(key));

	if (!*slot)
		*slot = gt_alloc(1, sizeof(struct call));
	*(struct call *)*slot = (struct call){span->link, span->call.thread, span->call.start_ns};
}

static int compile(regex_t *pattern, bool *compiled, const char *text)
{
	*compiled = text && gt_pattern_compile(pattern, text) == 0;
	return text && !*compiled ? -1 : 0;
}

struct gt_dispatches *gt_dispatches_open(const struct gt_rocprof_rows *source, bool filtered)
{
	struct gt_dispatches *dispatches = gt_alloc(1, sizeof(*dispatches));
	struct gt_view *view = &dispatches->view;
	size_t count = column_count(source);

	*dispatches = (struct gt_dispatches){.source = source,
					     .filtered = filtered || source->always_filtered,
					     .view = {.by = GT_BY_LAUNCH},
					     .values = gt_alloc(count, sizeof(size_t)),
					     .doubts = gt_alloc(count, sizeof(struct doubts))};
	for (size_t i = 0; i < count; i++)
		dispatches->values[i] =
			gt_strings_intern(&view->metrics, source->job->counters.items[i].metric);
	gt_strings_intern(&view->metrics, GT_TIME_COUNTER);
	if (compile(&dispatches->include, &dispatches->has_include, source->include) ||
	    compile(&dispatches->exclude, &dispatches->has_exclude, source->exclude) ||
	    (gt_run_is_traced(source->file) && visit_spans(source, true, note_call, dispatches)) ||
	    !(dispatches->summary = gt_summary_open(source->file, view))) {
		gt_dispatches_close(dispatches);
		return NULL;
	}
	return dispatches;
}

static char *name_of(const struct gt_row *row, enum gt_naming naming)
{
	if (naming == GT_NAMES_BARE)
		return gt_rocprof_bare_name(row->name);
	if (naming == GT_NAMES_MANGLED)
		return gt_strdup(row->symbol);
	if (naming == GT_NAMES_WITH_DESCRIPTOR && gt_ends_with(row->symbol, ".kd"))
		return gt_format("%s%s", row->name,
				 gt_starts_with(row->symbol, "_Z") ? " [clone .kd]" : ".kd");
	return gt_strdup(row->name);
}

static const struct known_kernel *know_kernel(struct gt_dispatches *dispatches)
{
	const struct gt_row *row = &dispatches->row;
	size_t length = strlen(row->symbol);
	struct known_kernel *kernel = gt_map_get(dispatches->kernels, row->symbol, length);

	if (kernel)
		return kernel;
	kernel = gt_alloc(1, sizeof(*kernel));
	*gt_map_slot(&dispatches->kernels, row->symbol, length) = kernel;
	kernel->name = name_of(row, dispatches->source->naming);
	kernel->id = ++dispatches->kernel_count;
	kernel->passes =
		(!dispatches->has_include || gt_name_matches(&dispatches->include, row->symbol)) &&
		!(dispatches->has_exclude && gt_name_matches(&dispatches->exclude, row->symbol));
	return kernel;
}

/* How many launches of this kernel, or with an id of 0 of any, the process has made by now. */
static int64_t tally(struct gt_dispatches *dispatches, int64_t kernel_id)
{
	const int64_t key[] = {dispatches->row.pid, kernel_id};
	void **slot = gt_map_slot(&dispatches->tallies, key, sizeof(key));

	if (!*slot)
		*slot = gt_alloc(1, sizeof(int64_t));
	return ++*(int64_t *)*slot;
}

static bool admits(const struct gt_iterations *iterations, int64_t iteration)
{
	GT_EACH(span, iterations->spans)
		if (iteration >= span->first && iteration <= span->last)
			return true;
	return !iterations->spans.count;
}

static int64_t or_zero(int64_t number)
{
	return number < 0 ? 0 : number;
}

static void fill(const struct gt_dispatches *dispatches, struct gt_dispatch *dispatch)
{
	const struct gt_row *row = &dispatches->row;
	bool timed = row->time.timed && row->start_ns != GT_UNKNOWN && isfinite(row->time.mean);
	int64_t start_ns = timed ? shifted_time(dispatches->source, row->start_ns) : GT_UNKNOWN;
	const int64_t key[] = {row->pid, row->queue, start_ns};
	const struct call *call = gt_map_get(dispatches->calls, key, sizeof(key));

	dispatch->row = *row;
	dispatch->row.pid = or_zero(row->pid);
	/* In a trace, a number of our own could be taken for that of some call. */
	dispatch->correlation = call ? call->link : dispatches->calls ? 0 : dispatch->index + 1;
	dispatch->thread = call ? call->thread : dispatch->row.pid;
	dispatch->agent = gt_rocprof_agent(dispatches->source, row->device);
	dispatch->queue = or_zero(row->queue);
	dispatch->call_ns = call ? call->start_ns : start_ns;
	dispatch->start_ns = start_ns;
	dispatch->end_ns = timed ? start_ns + (int64_t)row->time.mean : GT_UNKNOWN;
	dispatch->work_items = gt_volume(row->work_items);
	dispatch->group_size = gt_volume(row->group_size);
	dispatch->registers =
		dispatches->source->file->run.kernels.items[row->kernel].register_kinds;
	if (!dispatch->registers.vector)
		dispatch->registers.vector = (uint16_t)or_zero(row->registers);
	if (dispatches->source->renames && row->range)
		dispatch->name = dispatch->region = basename(row->range);
	dispatch->shared_bytes =
		or_zero(row->shared_bytes) +
		(SHARED_GRANULE - or_zero(row->shared_bytes) % SHARED_GRANULE) % SHARED_GRANULE;
	dispatch->scratch_bytes = or_zero(row->scratch_bytes);
}

int gt_dispatches_next(struct gt_dispatches *dispatches, struct gt_dispatch *dispatch)
{
	const struct gt_rocprof_rows *source = dispatches->source;
	const struct gt_row *row = &dispatches->row;
	int result;

	while ((result = gt_summary_next(dispatches->summary, &dispatches->row)) > 0) {
		if (row->kind == GT_GRAPH || !lists(&source->pids, row->pid))
			continue;

		const struct known_kernel *kernel = know_kernel(dispatches);
		bool chosen = admits(&source->iterations, tally(dispatches, kernel->id)) &&
			      kernel->passes && lists(&source->devices, row->device->index);

		*dispatch = (struct gt_dispatch){.name = kernel->name,
						 .kernel_name = kernel->name,
						 .chosen = chosen,
						 .kernel_id = kernel->id,
						 .index = source->first_index +
							  tally(dispatches, 0) - 1};
		if (!chosen && dispatches->filtered)
			continue;
		fill(dispatches, dispatch);
		if (dispatch->call_ns == GT_UNKNOWN ||
		    gt_periods_hold(source->periods, row->pid,
				    dispatch->call_ns + source->origin_ns))
			break;
	}
	return result;
}

gt_number gt_dispatches_value(struct gt_dispatches *dispatches, size_t column)
{
	const struct gt_value *value = &dispatches->row.values[dispatches->values[column]];
	struct doubts *doubts = &dispatches->doubts[column];

	if (!doubts->counts[value->state]++)
		doubts->whys[value->state] = gt_strdup(value->why);
	return value->value;
}

/* Columns with one complaint share a line, since a file may have hundreds. */
static void warn(const struct gt_dispatches *dispatches)
{
	GT_AUTO_PAIRS struct gt_pairs names_by_complaint = {0};

	for (size_t i = 0; i < column_count(dispatches->source); i++)
		for (enum gt_state state = GT_ESTIMATED; state < GT_STATE_COUNT; state++) {
			const struct doubts *doubts = &dispatches->doubts[i];
			int64_t count = doubts->counts[state];

			if (!count)
				continue;

			GT_AUTO_FREE char *complaint = gt_format(
				"%s in %" PRId64 " launch%s%s: %s", gt_state_names[state], count,
				count == 1 ? "" : "es",
				state >= GT_UNDEFINED ? ", and left empty" : "",
				doubts->whys[state] ? doubts->whys[state] : "no reason is known");
			const char *before = gt_pairs_get(&names_by_complaint, complaint);
			GT_AUTO_FREE char *names =
				gt_format("%s%s%s", gt_or(before, ""), before ? ", " : "",
					  dispatches->source->job->counters.items[i].name);

			gt_pairs_set(&names_by_complaint, complaint, names);
		}
	GT_EACH(pair, names_by_complaint)
		gt_say("warning: %s: %s", pair->value, pair->key);
}

static void free_kernel(void *pointer)
{
	free(((struct known_kernel *)pointer)->name);
	free(pointer);
}

void gt_dispatches_close(struct gt_dispatches *dispatches)
{
	if (!dispatches)
		return;
	warn(dispatches);
	for (size_t i = 0; i < column_count(dispatches->source); i++)
		for (size_t state = 0; state < GT_STATE_COUNT; state++)
			free(dispatches->doubts[i].whys[state]);
	if (dispatches->has_include)
		regfree(&dispatches->include);
	if (dispatches->has_exclude)
		regfree(&dispatches->exclude);
	gt_summary_close(dispatches->summary);
	gt_strings_free(&dispatches->view.metrics);
	gt_map_free(&dispatches->kernels, free_kernel);
	gt_map_free(&dispatches->tallies, free);
	gt_map_free(&dispatches->calls, free);
	free(dispatches->doubts);
	free(dispatches->values);
	free(dispatches);
}
