#include "formats/out/diff/layout.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "formats/out/footnotes.h"

#define MOST_LINES 8
#define MOST_SENTENCES 5
#define MOST_MARKS 24
#define MOST_STOPPING 100

const char *const gt_diff_headings[GT_DIFF_CELLS] = {"metric", "before", "after",
						     "change", "noise",  "verdict"};

/* Consumes the text. */
static char *printable(char *text)
{
	char *safe = gt_printable(text);

	free(text);
	return safe;
}

static char *describe_side(const struct gt_side *side)
{
	const struct gt_run *run = &side->files.items[0]->run;
	const struct gt_device *device =
		side->subjects.count ? side->subjects.items[0].device : NULL;
	GT_AUTO_FREE char *command = gt_shell_line(&run->command), *fitted = gt_fit(command, 32);
	GT_AUTO_FREE char *label = gt_fit(side->label, 30);
	struct gt_text text = {0};

	if (side->files.count > 1)
		gt_text_add(&text, "%s, %zu runs", label, side->files.count);
	else if (run->id != GT_UNKNOWN && !strpbrk(side->label, "./"))
		gt_text_add(&text, "run %" PRId64, run->id);
	else
		gt_text_add(&text, "%s", label);
	if (*command && !strstr(command, side->label))
		gt_text_add(&text, ": %s", fitted);
	if (device && (device->name || device->arch))
		gt_text_add(&text, " on %s", device->name ? device->name : device->arch);
	return printable(gt_text_take(&text));
}

static char *shape_of(const struct gt_subject *subject)
{
	return gt_format("%s%s%s", gt_size_label(subject->key.work_items).text,
			 subject->key.group_size[0] ? "/" : "",
			 gt_size_label(subject->key.group_size).text);
}

static char *detail_of(const struct gt_subject *before, const struct gt_subject *after)
{
	GT_AUTO_FREE char *first = shape_of(before), *second = shape_of(after);
	struct gt_text text = {0};

	if (after->run->devices.count > 1)
		gt_text_add(&text, "device %" PRId64 ", ", after->device->index);
	if (*first && *second && !gt_same(first, second))
		gt_text_add(&text, "%s to %s, ", first, second);
	else if (*first || *second)
		gt_text_add(&text, "%s, ", *first ? first : second);
	if (gt_launches_of(before) != gt_launches_of(after))
		gt_text_add(&text, "%s to ", gt_scaled(gt_launches_of(before), "count").text);
	gt_text_add(&text, "%s launch%s", gt_scaled(gt_launches_of(after), "count").text,
		    gt_launches_of(after) == 1 ? "" : "es");
	return gt_text_take(&text);
}

static void remark_on_qualifiers(struct gt_diff_layout *layout, unsigned qualifiers)
{
	GT_AUTO_STRINGS struct gt_strings lines = gt_qualifiers_explain(qualifiers);

	GT_EACH(line, lines) {
		GT_AUTO_FREE char *remark = gt_format("# %s", *line);

		gt_strings_intern(&layout->remarks, remark);
	}
}

static char *marked_figure(struct gt_diff_layout *layout, const struct gt_figure *figure)
{
	if (isnan(figure->estimate.value))
		return gt_strdup(figure->state == GT_SUSPECT ? "suspect" : "-");
	remark_on_qualifiers(layout, figure->qualifiers);
	if (figure->state == GT_MEASURED)
		return gt_format("%s%s", gt_scaled(figure->estimate.value, figure->unit).text,
				 figure->qualifiers ? "#" : "");

	GT_AUTO(gt_footnotes_free) struct gt_footnotes unused = {0};
	const struct gt_value value = {.state = figure->state,
				       .unit = figure->unit,
				       .value = figure->estimate.value,
				       .error = NAN,
				       .margin = NAN};
	const struct gt_cell cell = gt_value_cell(&unused, &value, "");
	GT_AUTO_FREE char *remark = printable(gt_format(
		"%c %s: %s", cell.mark, gt_state_names[figure->state], gt_or(figure->why, "")));

	if (layout->remarks.count < MOST_MARKS)
		gt_strings_intern(&layout->remarks, remark);
	return gt_format("%s%c", cell.text, cell.mark);
}

static char *figure_cell(struct gt_diff_layout *layout, const struct gt_figure *figure)
{
	GT_AUTO_FREE char *text = marked_figure(layout, figure);
	bool is_lone = figure->counted == 1 && !isnan(figure->estimate.value);

	if (is_lone)
		gt_strings_intern(&layout->remarks, "! from one counted launch, of several");
	return gt_format("%s%s", text, is_lone ? "!" : "");
}

/* A rate changes by points, and a value that grew more than tenfold by a factor. */
static char *change_cell(const struct gt_change *change)
{
	gt_number step = change->after->estimate.value - change->before->estimate.value;

	if (isnan(change->percent))
		return gt_strdup("");
	if (gt_change_is_in_points(change))
		return gt_format("%s%.1Lf pt", step >= 0.05L ? "+" : "",
				 fabsl(step) < 0.05L ? 0 : step);
	if (isinf(change->percent))
		return gt_strdup("from 0");
	if (change->percent >= 1000)
		return gt_format("%sx", gt_scaled(roundl(1 + change->percent / 100), "count").text);
	return gt_format("%s%.1Lf%%", change->percent > 0 ? "+" : "", change->percent);
}

static char *noise_cell(const struct gt_change *change)
{
	if (gt_change_is_in_points(change) && isfinite(change->margin))
		return gt_format("%.1Lf pt", change->margin);
	if (!isfinite(change->noise_percent))
		return gt_strdup("");
	return change->noise_percent < 1000 ? gt_format("%.1Lf%%", change->noise_percent)
					    : gt_strdup(">999%");
}

static size_t reason_number(struct gt_diff_layout *layout, const char *text)
{
	GT_AUTO_FREE char *why = gt_printable(text);

	return gt_strings_intern(&layout->reasons, why) + 1;
}

static char *verdict_cell(struct gt_diff_layout *layout, const struct gt_change *change)
{
	const char *word = change->verdict == GT_NOT_COMPARABLE
				   ? "not comparable"
				   : gt_change_verdict_names[change->verdict];

	if (!change->why)
		return gt_format("%s%s", word, change->fails ? ", FAILS" : "");

	return gt_format("%s [%zu]", word, reason_number(layout, change->why));
}

/* Only for a time does everyone agree on which way is better. */
static enum gt_tint tint_of(const struct gt_change *change, bool is_time)
{
	if (change->fails || (is_time && change->verdict == GT_HIGHER))
		return GT_RED;
	if (change->verdict <= GT_LOWER)
		return is_time ? GT_GREEN : GT_BOLD;
	return change->verdict == GT_UNSURE || change->is_open ? GT_YELLOW : GT_DIM;
}

static void add_line(struct gt_diff_layout *layout, struct gt_diff_block *block, const char *metric,
		     const struct gt_change *change, bool is_time)
{
	struct gt_diff_line *line = GT_PUSH(block->lines);

	line->change = change;
	line->reason = change->why ? reason_number(layout, change->why) : 0;
	layout->has_points |= gt_change_is_in_points(change);
	line->tint = tint_of(change, is_time);
	line->cells[GT_DIFF_METRIC] = gt_printable(metric);
	line->cells[GT_DIFF_BEFORE] = figure_cell(layout, change->before);
	line->cells[GT_DIFF_AFTER] = figure_cell(layout, change->after);
	line->cells[GT_DIFF_CHANGE] = change_cell(change);
	line->cells[GT_DIFF_NOISE] = noise_cell(change);
	line->cells[GT_DIFF_VERDICT] = verdict_cell(layout, change);
}

static bool is_news(const struct gt_change *change)
{
	return change->verdict <= GT_LOWER || change->is_open;
}

static void add_total_line(struct gt_diff_layout *layout, struct gt_diff_block *block,
			   const struct gt_diff *diff, size_t metric, const struct gt_change *total)
{
	GT_AUTO_FREE char *label = gt_format("total %s", diff->metrics.items[metric]);

	add_line(layout, block, label, total, !metric);
}

/* Totals that the rows above do not explain. */
static void add_total_blocks(struct gt_diff_layout *layout, const struct gt_diff *diff, size_t top)
{
	size_t shown = 0;

	for (size_t i = diff->totals.count; i--;) {
		const struct gt_diff_total *total = diff->totals.items[i];
		const struct gt_change *change = &total->change;
		bool stops = change->fails || change->is_open;

		if (total->rows < 2 || !(total->lone_rows ? is_news(change) : stops) ||
		    (total->kernel && shown++ >= top))
			continue;

		struct gt_diff_block *block = GT_PUSH(layout->blocks);

		block->name = total->kernel ? total->kernel->name : "all kernels";
		block->brief = total->kernel ? total->kernel->brief : block->name;
		block->detail = gt_format("%s %s together", gt_grouped((uint64_t)total->rows).text,
					  total->kernel ? "shapes" : "rows");
		add_total_line(layout, block, diff, total->metric, change);
	}
}

static void add_block(struct gt_diff_layout *layout, const struct gt_diff *diff,
		      const struct gt_comparison *kernel, bool every_metric)
{
	static const char *const words[] = {"higher", "lower", "the same", "unsure",
					    "not comparable"};
	struct gt_diff_block *block = GT_PUSH(layout->blocks);
	size_t left[GT_CHANGE_VERDICTS] = {0};
	struct gt_text rest = {0};

	block->name = kernel->after->name;
	block->brief = kernel->after->brief;
	block->detail = detail_of(kernel->before, kernel->after);
	block->before_ns = kernel->before->total_ns / (gt_number)kernel->before->runs;
	block->after_ns = kernel->after->total_ns / (gt_number)kernel->after->runs;
	if (kernel->before->alias) {
		GT_AUTO_FREE char *detail = block->detail;

		block->detail = gt_format("was %s, %s", kernel->before->brief, detail);
	}
	for (size_t i = 0; i < diff->metrics.count; i++) {
		const struct gt_change *change = &kernel->changes[i];
		bool is_wanted = !i || diff->metrics_chosen || change->gated;

		if (change->listed && (is_wanted || every_metric ||
				       (is_news(change) && block->lines.count < MOST_LINES)))
			add_line(layout, block, diff->metrics.items[i], change, !i);
		else
			left[change->verdict] += change->listed;
		if (is_wanted && gt_total_differs(change) && is_news(change->total))
			add_total_line(layout, block, diff, i, change->total);
	}
	for (size_t i = 0; i < GT_CHANGE_VERDICTS; i++)
		if (left[i])
			gt_text_add(&rest, "%s%zu %s",
				    rest.length ? ", " : "other metrics: ", left[i], words[i]);
	block->rest = rest.data;
}

/* Gives the name of the first, or NULL. */
static const char *list_lone(struct gt_strings *list, const struct gt_side *side, size_t top)
{
	const char *first = NULL;
	size_t count = 0;

	GT_EACH(subject, side->subjects) {
		if (subject->partner || count++ >= top)
			continue;

		const char *name = subject->brief;
		GT_AUTO_FREE char *detail = detail_of(subject, subject);

		first = first ? first : subject->name;
		*GT_PUSH(*list) = gt_format(
			"%s (%s%s%s)", name, detail, subject->total_ns ? ", " : "",
			subject->total_ns
				? gt_scaled(subject->total_ns / (gt_number)subject->runs, "ns").text
				: "");
	}
	if (count > top)
		*GT_PUSH(*list) = gt_format("and %zu more", count - top);
	return first;
}

static gt_number total_of(const struct gt_side *side)
{
	gt_number total = 0;

	GT_EACH(subject, side->subjects)
		total += subject->key.kind == GT_GRAPH ? 0 : subject->total_ns;
	return total / (gt_number)side->files.count;
}

static char *totals_of(const struct gt_diff *diff, size_t shown)
{
	static const char *const words[] = {"slower", "faster", "the same", "unsure",
					    "not comparable"};
	gt_number before = total_of(&diff->before), after = total_of(&diff->after);
	size_t counts[GT_CHANGE_VERDICTS] = {0}, matched = diff->kernels.count, said = 0;
	struct gt_text text = {0};

	GT_EACH(kernel, diff->kernels)
		counts[kernel->changes->verdict]++;
	gt_text_add(&text, "%zu kernel%s on both sides", matched, matched == 1 ? "" : "s");
	for (size_t i = 0; i < GT_CHANGE_VERDICTS; i++)
		if (counts[i])
			gt_text_add(&text, "%s %zu %s", said++ ? "," : "; in time", counts[i],
				    words[i]);
	gt_text_add(&text, ".");
	if (before && after && !counts[GT_NOT_COMPARABLE])
		gt_text_add(&text, " All kernels took %s before and %s after.",
			    gt_scaled(before, "ns").text, gt_scaled(after, "ns").text);
	if (matched)
		gt_text_add(&text, " Values are for one launch unless they say total, and a change "
				   "within the noise is no change.");
	if (shown < matched)
		gt_text_add(&text, " --top all shows the other %zu.", matched - shown);
	return gt_text_take(&text);
}

static void tell_outcome(struct gt_diff_layout *layout, const struct gt_diff *diff)
{
	const struct gt_strings *lists[] = {&diff->unjudged, &diff->failures};
	struct gt_strings *sentences = &layout->sentences;

	layout->has_failed = diff->failures.count;
	layout->is_unjudged = diff->unjudged.count;
	for (size_t list = 0; list < GT_COUNT(lists); list++) {
		for (size_t i = 0; i < lists[list]->count && i < MOST_SENTENCES; i++)
			*GT_PUSH(*sentences) = printable(gt_format("%s.", lists[list]->items[i]));
		if (lists[list]->count > MOST_SENTENCES)
			*GT_PUSH(*sentences) =
				gt_format("And %zu more.", lists[list]->count - MOST_SENTENCES);
	}
	if (!sentences->count)
		gt_strings_add(sentences, "Every gate is passed.");
	else if (diff->remedy)
		*GT_PUSH(*sentences) = printable(gt_format("%s.", diff->remedy));
	layout->outcome = gt_strings_join(sentences, " ");
}

void gt_diff_layout_make(struct gt_diff_layout *layout, const struct gt_diff *diff, size_t top,
			 bool every_metric)
{
	int64_t strays = 0;
	size_t stopping = 0;

	*layout = (struct gt_diff_layout){.before = describe_side(&diff->before),
					  .after = describe_side(&diff->after)};
	if (diff->gates.count)
		tell_outcome(layout, diff);
	GT_EACH(kernel, diff->kernels) {
		if ((size_t)(kernel - diff->kernels.items) < top ||
		    (kernel->stops_a_gate && stopping++ < MOST_STOPPING))
			add_block(layout, diff, kernel, every_metric);
		strays += kernel->before->strays + kernel->after->strays;
	}
	layout->totals = totals_of(diff, layout->blocks.count);
	add_total_blocks(layout, diff, top);

	const char *went = list_lone(&layout->went, &diff->before, top);
	const char *came = list_lone(&layout->came, &diff->after, top);

	if (layout->has_points)
		gt_strings_add(&layout->remarks, "pt: percentage points");
	if (went && came && !gt_same(went, came))
		gt_strings_add(&layout->remarks,
			       "note: --pair OLD=NEW compares a kernel that was renamed");
	if (strays)
		*GT_PUSH(layout->remarks) =
			gt_format("note: the time of one launch leaves out %" PRId64
				  " rare slow launch%s, such as a cold first one; totals do not",
				  strays, strays == 1 ? "" : "es");
	GT_EACH(notice, diff->remarks.notices)
		*GT_PUSH(layout->remarks) =
			printable(gt_format("%s: %s", gt_level_names[notice->level], notice->text));
}

void gt_diff_layout_free(struct gt_diff_layout *layout)
{
	GT_EACH(block, layout->blocks) {
		GT_EACH(line, block->lines)
			for (size_t i = 0; i < GT_DIFF_CELLS; i++)
				free(line->cells[i]);
		free(block->lines.items);
		free(block->detail);
		free(block->rest);
	}
	free(layout->blocks.items);
	free(layout->before);
	free(layout->after);
	free(layout->totals);
	free(layout->outcome);
	gt_strings_free(&layout->sentences);
	gt_strings_free(&layout->came);
	gt_strings_free(&layout->went);
	gt_strings_free(&layout->reasons);
	gt_strings_free(&layout->remarks);
}
