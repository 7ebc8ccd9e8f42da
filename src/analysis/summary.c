#include "analysis/summary.h"

#include <math.h>
#include <string.h>

#include "analysis/columns.h"
#include "analysis/estimates.h"
#include "analysis/group.h"
#include "analysis/imported.h"
#include "analysis/judge/judge.h"
#include "analysis/median.h"
#include "analysis/occurrences.h"
#include "analysis/selection.h"
#include "analysis/variants.h"
#include "base/map.h"
#include "base/names.h"
#include "base/shared/symbols.h"
#include "run/thinning.h"
#include "run/undercount.h"

#define SAME_WORK 1.15L

struct kernel_facts {
	bool shown;
	size_t last_process; /* plus 1, of its latest launch */
	size_t group;        /* plus 1, where the kernel alone decides it; spares a look-up */
};

struct gt_summary_state {
	struct gt_columns columns;
	char **names; /* demangled, by their numbers in keys */
	struct kernel_facts *kernels;
	GT_ARRAY(struct gt_group) groups;
	struct gt_map *group_positions, *launched; /* the last by kernel and process */
	unsigned key_parts;
	struct gt_origins *origins;
	struct gt_selection selection;
	struct gt_occurrences occurrences;
	bool is_undercount;
	struct gt_medians medians;
	struct gt_value *values; /* a row's, and then each of its variants' */
	struct gt_row variants[GT_MOST_VARIANTS];
	/* For each source, all its launches, where a row's own counted ones may not stand for it.
	 */
	struct gt_strata *whole_run;
	struct gt_medians variant_medians;
	size_t next_row;
	bool has_skipped; /* launches of a thinned run, so that the later ones have no known number
			   */
};

static const struct gt_bound_metrics *metrics_of(const struct gt_summary *summary, size_t kernel)
{
	return &summary->state->columns.by_source
			.items[summary->run->kernels.items[kernel].key.source];
}

static bool is_on_device(const struct gt_run *run, const struct gt_kernel *kernel,
			 const struct gt_strings *numbers)
{
	const struct gt_device *device = gt_source_device(run, kernel->key.source);

	return !numbers->count || gt_strings_find(numbers, gt_exact(device->index).text) >= 0;
}

static int learn_kernels(struct gt_summary *summary, const struct gt_view *view)
{
	struct gt_summary_state *state = summary->state;
	const struct gt_run *run = summary->run;
	regex_t pattern;

	if (view->kernel && gt_pattern_compile(&pattern, view->kernel))
		return gt_fail("--kernel %s", gt_error());
	state->kernels = gt_alloc(run->kernels.count, sizeof(*state->kernels));
	for (size_t i = 0; i < run->kernels.count; i++) {
		const struct gt_kernel *kernel = &run->kernels.items[i];

		if (!state->names[kernel->key.name])
			state->names[kernel->key.name] = gt_name_demangle(kernel->symbol);
		state->kernels[i].shown =
			is_on_device(run, kernel, &view->devices) &&
			(!view->kernel || gt_name_matches(&pattern, kernel->symbol));
	}
	if (view->kernel)
		regfree(&pattern);
	return 0;
}

static size_t group_of(struct gt_summary *summary, const struct gt_key *key)
{
	struct gt_summary_state *state = summary->state;
	size_t position = state->groups.count;

	/* Each shape is one kernel of the run. */
	if (summary->by != GT_BY_SHAPE)
		position = gt_map_number(&state->group_positions, key, sizeof(*key), position);
	if (position == state->groups.count)
		*GT_PUSH(state->groups) =
			(struct gt_group){.number = position, .class = key->caller};
	return position;
}

static void join_tree(struct gt_summary *summary, size_t position, struct gt_key key)
{
	struct gt_summary_state *state = summary->state;

	while (!state->groups.items[position].above &&
	       (key.caller = gt_origin_class_above(state->origins, key.caller))) {
		size_t above = group_of(summary, &key);

		state->groups.items[position].above = above + 1;
		position = above;
	}
}

static struct gt_group *find_group(struct gt_summary *summary, const struct gt_launch *launch)
{
	struct gt_summary_state *state = summary->state;
	struct kernel_facts *facts = &state->kernels[launch->kernel];

	if (facts->group)
		return &state->groups.items[facts->group - 1];

	const struct gt_key whole = gt_launch_key(summary->run, launch);
	struct gt_key key = gt_key_only(&whole, state->key_parts);

	if (state->key_parts & GT_KEY_CALLER)
		key.caller = gt_origin_class(state->origins, launch->caller);

	size_t position = group_of(summary, &key);

	if (summary->view->as_tree)
		join_tree(summary, position, key);
	if (!(state->key_parts & ~GT_KEY_KERNEL))
		facts->group = position + 1;
	return &state->groups.items[position];
}

static size_t series_of(const struct gt_group *group, bool serialised)
{
	return 2 * group->number + serialised;
}

static int longest_first(const void *left, const void *right)
{
	const struct gt_group *a = left, *b = right;

	if (a->ns != b->ns)
		return a->ns < b->ns ? 1 : -1;
	return (a->number > b->number) - (a->number < b->number);
}

/* From longest first to that among the parts of one group, which follow it. */
static void order_as_tree(struct gt_summary_state *state)
{
	size_t count = state->groups.count, waiting = 0;
	/* Positions plus 1: the first part by a group's number plus 1, and the next by position. */
	GT_AUTO_FREE size_t *first = gt_alloc(count + 1, sizeof(size_t)),
			    *next = gt_alloc(count + 1, sizeof(size_t)),
			    *stack = gt_alloc(count + 1, sizeof(size_t));
	struct gt_group *ordered = gt_alloc(count + 1, sizeof(*ordered)), *out = ordered;

	for (size_t at = count; at; at--) {
		next[at] = first[state->groups.items[at - 1].above];
		first[state->groups.items[at - 1].above] = at;
	}
	for (size_t at = first[0]; at || waiting;) {
		if (!at) {
			at = stack[--waiting];
			continue;
		}
		*out = state->groups.items[at - 1];
		out->depth = (int)waiting;
		stack[waiting++] = next[at];
		at = first[out++->number + 1];
	}
	free(state->groups.items);
	state->groups.items = ordered;
	state->groups.capacity = count + 1;
}

/* Whether it was counted, and is its kernel's first in its process. */
static bool is_first_counted(const struct gt_summary *summary, const struct gt_launch *launch)
{
	struct kernel_facts *facts = &summary->state->kernels[launch->kernel];
	const size_t key[] = {launch->kernel, launch->process};
	bool is_first = facts->last_process != launch->process + 1 &&
			(summary->run->processes.count == 1 ||
			 gt_map_claim(&summary->state->launched, key, sizeof(key), 0) < 0);

	facts->last_process = launch->process + 1;
	return is_first && launch->reading_count;
}

static void add_to_group(struct gt_summary *summary, struct gt_group *group,
			 const struct gt_launch *launch, bool cold)
{
	static const struct gt_bound_metrics no_metrics = {.work_counter = SIZE_MAX};
	struct gt_summary_state *state = summary->state;
	bool by_launch = summary->by == GT_BY_LAUNCH;

	gt_group_add(group, summary->run,
		     by_launch ? &no_metrics : metrics_of(summary, launch->kernel), launch, cold);
	if (by_launch || launch->flags & GT_LAUNCH_REPEAT)
		return;
	gt_origins_add(state->origins, group->number, launch->caller,
		       fmax((double)gt_launch_stored_ns(launch), 1) * (double)(1 + launch->copies));
	if (launch->duration_ns != GT_UNKNOWN)
		gt_medians_add(&state->medians,
			       series_of(group, launch->flags & GT_LAUNCH_SERIALISED),
			       launch->duration_ns, 1 + launch->copies);
}

static int add_launch(struct gt_summary *summary, const struct gt_launch *launch)
{
	struct gt_summary_state *state = summary->state;
	bool cold = is_first_counted(summary, launch);
	int taken = gt_selection_takes(&state->selection, launch);

	gt_occurrences_see(&state->occurrences, launch);
	if (state->whole_run && launch->reading_count)
		gt_strata_add(
			&state->whole_run[summary->run->kernels.items[launch->kernel].key.source],
			summary->run, metrics_of(summary, launch->kernel), launch, cold);
	for (struct gt_group *group = taken > 0 ? find_group(summary, launch) : NULL; group;
	     group = group->above ? &state->groups.items[group->above - 1] : NULL)
		add_to_group(summary, group, launch, cold);
	return taken;
}

/* By launch, this pass gives the totals alone. */
static int gather(struct gt_summary *summary)
{

	struct gt_summary_state *state = summary->state;
	bool by_launch = summary->by == GT_BY_LAUNCH;
	struct gt_launch launch;
	int result = gt_selection_rewind(&state->selection, GT_DIGESTED);

	if (summary->by >= GT_BY_RANGE ||
	    (!by_launch && (summary->view->range || summary->view->skip)))
		state->whole_run = gt_alloc(summary->run->sources.count, sizeof(*state->whole_run));
	while (result >= 0 && (result = gt_selection_next(&state->selection, &launch)) > 0)
		if (state->kernels[launch.kernel].shown)
			result = add_launch(summary, &launch);
	for (size_t i = 0; state->whole_run && i < summary->run->sources.count; i++)
		gt_strata_sort(&state->whole_run[i]);
	GT_EACH(group, state->groups) {
		gt_group_close(group);
		summary->row_count += by_launch ? group->launches : group->launches > 0;
		if (group->above || summary->run->kernels.items[group->kernel].key.kind == GT_GRAPH)
			continue;
		summary->launches += group->launches;
		summary->total_ns += fmax(group->ns, 0);
	}
	GT_SORT(state->groups, longest_first);
	if (summary->view->as_tree)
		order_as_tree(state);
	return result < 0 ? -1 : gt_medians_solve(&state->medians);
}

static int list_columns(struct gt_summary *summary)
{
	const struct gt_view *view = summary->view;
	const struct gt_strings *asked =
		view->metrics.count ? &view->metrics : &summary->run->request;
	bool chosen = asked->count != 1 || !gt_same(asked->items[0], "default");
	struct gt_columns *columns = &summary->state->columns;

	if (gt_columns_init(columns, summary->file, &view->metrics, &view->unlisted))
		return -1;
	for (size_t i = 0; i < columns->shown; i++) {
		const char *name = columns->names.items[i];
		const struct gt_metric *metric = gt_catalog_find(columns->portable, name);

		*GT_PUSH(summary->columns) =
			(struct gt_column){name, metric && metric->heading ? metric->heading : name,
					   metric != NULL, chosen};
	}
	return 0;
}

struct gt_summary *gt_summary_open(struct gt_runfile *file, const struct gt_view *view)
{
	struct gt_summary *summary = gt_alloc(1, sizeof(*summary));

	*summary = (struct gt_summary){.file = file,
				       .run = &file->run,
				       .view = view,
				       .by = view->by,
				       .groupings = 1u << view->by | view->also,
				       .state = gt_alloc(1, sizeof(*summary->state))};
	summary->state->names = gt_alloc(file->run.names.count + 1, sizeof(char *));
	summary->state->origins = gt_origins_open(&file->run, summary->groupings, view->as_tree);
	if (!view->skip && view->by != GT_BY_LAUNCH)
		gt_occurrences_open(&summary->state->occurrences, &file->run, view->range);
	for (enum gt_grouping by = 0; by < GT_BY_COUNT; by++)
		summary->state->key_parts |=
			summary->groupings & 1u << by ? gt_grouping_parts(by) : 0;
	if (gt_selection_open(&summary->state->selection, file, view->range, view->skip) ||
	    gt_judge_run(file) || list_columns(summary) || learn_kernels(summary, view) ||
	    gather(summary) || gt_summary_rewind(summary)) {
		gt_summary_close(summary);
		return NULL;
	}
	summary->state->is_undercount = gt_run_undercount(&file->run);
	summary->state->values =
		gt_alloc((1 + GT_MOST_VARIANTS) * summary->state->columns.names.count,
			 sizeof(struct gt_value));
	return summary;
}

int gt_summary_rewind(struct gt_summary *summary)
{
	summary->state->next_row = 0;
	summary->state->has_skipped = false;
	return summary->by == GT_BY_LAUNCH
		       ? gt_selection_rewind(&summary->state->selection, GT_AS_SUBMITTED)
		       : 0;
}

static void fill_row(const struct gt_summary *summary, const struct gt_group *group,
		     const struct gt_strata *basis, struct gt_value *values, struct gt_row *row)
{
	const struct gt_run *run = summary->run;
	const struct gt_kernel *kernel = &run->kernels.items[group->kernel];
	const struct gt_process *process = &run->processes.items[group->process];
	bool has_shape = summary->groupings & (GT_BY(SHAPE) | GT_BY(LAUNCH));
	bool has_process = summary->groupings & (GT_BY(PROCESS) | GT_BY(LAUNCH));
	bool has_range = summary->groupings & (GT_BY(RANGE) | GT_BY(LAUNCH));

	*row = (struct gt_row){
		.name = group->several_names ? NULL : summary->state->names[kernel->key.name],
		.symbol = group->several_names ? NULL : kernel->symbol,
		.range = has_range && group->range >= 0 ? run->ranges.items[group->range] : NULL,
		.code = has_shape ? kernel->code : NULL,
		.kind = kernel->key.kind,
		.source = kernel->key.source,
		.kernel = group->kernel,
		.device = gt_source_device(run, kernel->key.source),
		.registers = has_shape ? kernel->registers : GT_UNKNOWN,
		.shared_bytes = has_shape ? kernel->shared_bytes : GT_UNKNOWN,
		.scratch_bytes = has_shape ? kernel->scratch_bytes : GT_UNKNOWN,
		.pid = has_process ? process->pid : GT_UNKNOWN,
		.rank = has_process ? process->rank : GT_UNKNOWN,
		.launch = GT_UNKNOWN,
		.queue = GT_UNKNOWN,
		.start_ns = GT_UNKNOWN,
		.launches = group->launches,
		.launches_in_graphs = gt_strata_sum(&group->strata).in_graphs,
		.caller = gt_origins_shared(summary->state->origins, group->number),
		.main_caller = gt_origins_main(summary->state->origins, group->number),
		.depth = group->depth,
		.occurrences =
			gt_occurrences_count(&summary->state->occurrences, kernel->key.source,
					     has_process ? (int64_t)group->process : GT_UNKNOWN,
					     has_range ? &group->range : NULL),
		.time = gt_strata_times(&group->strata),
		.values = values,
	};
	if (summary->view->as_tree)
		row->caller = gt_origin_of_class(summary->state->origins, group->class);
	if (has_shape) {
		memcpy(row->work_items, kernel->key.work_items, sizeof(row->work_items));
		memcpy(row->group_size, kernel->key.group_size, sizeof(row->group_size));
	}
	for (size_t i = 0; i < summary->state->columns.names.count; i++)
		row->values[i] =
			gt_group_value(group, basis, run, metrics_of(summary, group->kernel), i);
}

static int next_launch(struct gt_summary *summary, struct gt_row *row)
{
	struct gt_group group = {0};
	struct gt_launch launch;
	int result;

	while ((result = gt_runfile_next(summary->file, &launch)) > 0) {
		if (launch.flags & GT_LAUNCH_REPEAT)
			continue;

		/* A launch keeps its number under any filter. */
		size_t number = summary->state->next_row++;

		summary->state->has_skipped |= gt_launch_weight_bits(&launch) != 0;

		if (!summary->state->kernels[launch.kernel].shown ||
		    gt_selection_takes(&summary->state->selection, &launch) <= 0)
			continue;
		gt_group_add(&group, summary->run, metrics_of(summary, launch.kernel), &launch,
			     false);
		fill_row(summary, &group, &group.strata, summary->state->values, row);
		gt_group_clear(&group, metrics_of(summary, launch.kernel));
		gt_imported_times(summary->run, row->source, &row->time);
		row->launch = summary->state->has_skipped ? GT_UNKNOWN : (int64_t)number;
		row->main_caller = gt_origin_of(summary->state->origins, launch.caller);
		row->caller = *row->main_caller;
		row->queue = launch.queue;
		row->start_ns = launch.start_ns;
		break;
	}
	return result;
}

static struct gt_variants variants_of(const struct gt_summary *summary,
				      const struct gt_group *group)
{
	if (summary->by == GT_BY_SHAPE || summary->by == GT_BY_KERNEL)
		return gt_variants_find(&group->strata);
	return (struct gt_variants){.count = 1};
}

/* Times also differ by chance. Counts that agree show that the work did not. */
static bool do_the_same_work(const struct gt_summary *summary, const struct gt_row *row,
			     size_t count)
{
	const struct gt_row *variants = summary->state->variants;
	bool shown = false;

	for (size_t i = 0; i < summary->columns.count; i++) {
		const struct gt_bound_metric *metric = &metrics_of(summary, row->kernel)->items[i];
		gt_number least = INFINITY, most = 0;
		size_t known = 0;

		if (metric->formula.ratio || !metric->counter_count)
			continue;
		for (const struct gt_row *variant = variants; variant < variants + count;
		     variant++) {
			least = fminl(least, variant->values[i].value);
			most = fmaxl(most, variant->values[i].value);
			known += variant->values[i].counted > 0 && !isnan(variant->values[i].value);
		}
		if (most > SAME_WORK * least)
			return false;
		shown |= known == count && most > 0 && !gt_same(metric->name, "waves") &&
			 most != gt_volume(row->work_items);
	}
	return shown;
}

static const struct gt_strata *basis_of(const struct gt_summary *summary,
					const struct gt_group *group)
{
	const struct gt_strata *whole_run = summary->state->whole_run;

	return whole_run ? &whole_run[summary->run->kernels.items[group->kernel].key.source]
			 : &group->strata;
}

static void add_variants(struct gt_summary *summary, const struct gt_group *group,
			 struct gt_row *row)
{
	struct gt_summary_state *state = summary->state;
	const struct gt_variants variants = variants_of(summary, group);

	for (size_t i = 0; variants.count > 1 && i < variants.count; i++) {
		struct gt_group part = *group;
		struct gt_row *variant = &state->variants[i];

		part.strata = gt_variant_strata(&variants, &group->strata, i);
		part.launches = gt_strata_sum(&part.strata).launches;
		fill_row(summary, &part, basis_of(summary, group),
			 state->values + (1 + i) * state->columns.names.count, variant);
		if (group->first_series)
			variant->time.median = gt_medians_get(&state->variant_medians,
							      group->first_series + 2 * i +
								      variant->time.serialised);
		free(part.strata.items); /* NOLINT(clang-analyzer-unix.Malloc): each is new */
	}
	if (variants.count > 1 && !do_the_same_work(summary, row, variants.count)) {
		row->variants = state->variants;
		row->variant_count = variants.count;
	}
}

int gt_summary_find_variant_medians(struct gt_summary *summary)
{
	struct gt_summary_state *state = summary->state;
	GT_AUTO_FREE size_t *places = gt_alloc(state->groups.count, 2 * sizeof(size_t));
	GT_ARRAY(struct gt_variants) all = {0};
	struct gt_launch launch;

	/* By a group's number: its first series, and its place in `all`. */
	GT_EACH(group, state->groups) {
		const struct gt_variants variants = variants_of(summary, group);

		if (variants.count == 1 || group->first_series)
			continue;
		places[2 * group->number] = group->first_series =
			1 + all.count * 2 * GT_MOST_VARIANTS;
		places[2 * group->number + 1] = all.count;
		*GT_PUSH(all) = variants;
	}
	if (!all.count)
		return 0;

	int result = gt_selection_rewind(&state->selection, GT_DIGESTED);

	while (result >= 0 && (result = gt_selection_next(&state->selection, &launch)) > 0) {
		if (!state->kernels[launch.kernel].shown ||
		    gt_selection_takes(&state->selection, &launch) <= 0 ||
		    launch.duration_ns == GT_UNKNOWN || launch.flags & GT_LAUNCH_REPEAT)
			continue;

		const size_t *place = &places[2 * (state->kernels[launch.kernel].group - 1)];
		size_t variant =
			all.items[place[1]]
				.of_class[gt_class_of(metrics_of(summary, launch.kernel), &launch)];

		if (place[0])
			gt_medians_add(&state->variant_medians,
				       place[0] + 2 * variant +
					       !!(launch.flags & GT_LAUNCH_SERIALISED),
				       launch.duration_ns, 1 + launch.copies);
	}
	free(all.items);
	return result < 0 ? -1 : gt_medians_solve(&state->variant_medians);
}

int gt_summary_next(struct gt_summary *summary, struct gt_row *row)
{
	struct gt_summary_state *state = summary->state;

	if (summary->by == GT_BY_LAUNCH)
		return next_launch(summary, row);
	while (state->next_row < state->groups.count) {
		const struct gt_group *group = &state->groups.items[state->next_row++];

		if (!group->launches)
			continue;
		fill_row(summary, group, basis_of(summary, group), state->values, row);
		add_variants(summary, group, row);
		row->time.median =
			gt_medians_get(&state->medians, series_of(group, row->time.serialised));
		gt_imported_times(summary->run, row->source, &row->time);
		if (state->is_undercount && row->time.state == GT_MEASURED) {
			row->time.state = GT_ESTIMATED;
			row->time.why =
				"launches are missing from this run, so its sums may be too low";
		}
		return 1;
	}
	return 0;
}

bool gt_summary_total(const struct gt_summary *summary, size_t source, size_t column,
		      struct gt_value *value)
{
	const struct gt_bound_metrics *metrics = &summary->state->columns.by_source.items[source];
	const struct gt_caveat *caveat =
		gt_gravest_caveat(summary->run, &metrics->items[column], GT_UNKNOWN, false);

	return gt_estimate_total(metrics->estimates, &metrics->items[column], value) &&
	       !(caveat && caveat->state == GT_SUSPECT);
}

void gt_summary_close(struct gt_summary *summary)
{
	if (!summary)
		return;

	struct gt_summary_state *state = summary->state;

	GT_EACH(group, state->groups)
		gt_group_clear(group, metrics_of(summary, group->kernel));
	for (size_t i = 0; state->whole_run && i < summary->run->sources.count; i++)
		gt_strata_free(&state->whole_run[i], state->columns.by_source.items[i].count);
	free(state->whole_run);
	gt_occurrences_close(&state->occurrences);
	gt_origins_close(state->origins);
	gt_selection_close(&state->selection);
	gt_medians_free(&state->variant_medians);
	gt_columns_free(&state->columns);
	gt_medians_free(&state->medians);
	gt_map_free(&state->group_positions, NULL);
	gt_map_free(&state->launched, NULL);
	for (size_t i = 0; i <= summary->run->names.count; i++)
		free(state->names[i]);
	free(state->names);
	free(state->groups.items);
	free(state->kernels);
	free(state->values);
	free(state);
	free(summary->columns.items);
	free(summary);
}
