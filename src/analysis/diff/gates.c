/*
 * --fail-on. A gate fails on a change that is beyond its limit and more than noise, in a launch's
 * value or in a total. It is not judged where the data cannot show that it is passed.
 */
#include <math.h>
#include <string.h>

#include "analysis/diff/diff.h"
#include "analysis/diff/match.h"
#include "base/map.h"
#include "run/undercount.h"

/* Beyond a gate and within the noise, a change is large if it moves the run's total by this much,
 */
#define LARGE_PERCENT_OF_RUN 0.25L
/* or if it doubles a time, and by more than a cold start does. */
#define LARGE_PERCENT_OF_TIME 100
#define COLD_START_NS 20000

static const char repeat_the_runs[] =
	"Run each side three times or more, as with `gputally stat --tag side=old -- PROGRAM`, and "
	"compare them all with `gputally diff side=old side=new`";
static const char run_again[] = "Run that side again, and compare a run that is whole";

static int parse_gate(struct gt_gates *gates, const char *text)
{
	const char *name = text + strspn(text, " "), *sign = strpbrk(name, "<>");
	char *end = NULL;
	gt_number percent = sign ? strtold(sign + 1, &end) : NAN;
	size_t length = sign ? (size_t)(sign - name) : 0;

	while (length && name[length - 1] == ' ')
		length--;
	if (!length || end == sign + 1 || !isfinite(percent) || (*sign == '>' && percent < 0) ||
	    *(end += strspn(end, " ")) != '%' || end[1 + strspn(end + 1, " ")])
		return gt_fail("cannot read '%s'; write a rise as 'time>5%%' and a fall as "
			       "'l2_hit_rate<10%%', in quotes for the shell",
			       text);

	struct gt_gate *gate = GT_PUSH(*gates);

	*gate = (struct gt_gate){gt_strdup(name), gt_strndup(name, length), *sign == '>',
				 fabsl(percent)};
	if (gt_same(gate->metric, GT_TIME_COUNTER))
		gate->metric[strlen(GT_DIFF_TIME)] = '\0';
	return 0;
}

int gt_gates_parse(struct gt_gates *gates, const char *text)
{
	GT_AUTO_STRINGS struct gt_strings pieces = {0};
	int failed = 0;

	gt_strings_split(&pieces, text, ",");
	if (!pieces.count)
		failed = parse_gate(gates, text);
	GT_EACH(piece, pieces)
		failed = failed ? failed : parse_gate(gates, *piece);
	return failed;
}

/* A graph's kernels are counted in the graph's own row, and 0/0 on both sides is no change. */
static bool is_exempt(const struct gt_comparison *kernel, const struct gt_change *change)
{
	enum gt_state state = change->before->state;

	return state == change->after->state &&
	       (state == GT_UNDEFINED || (state == GT_NOT_COLLECTED && change != kernel->changes &&
					  kernel->before->in_graphs && kernel->after->in_graphs));
}

/* One gate at work. */
struct check {
	struct gt_diff *diff;
	const struct gt_gate *gate;
	size_t metric;
	gt_number whole, whole_ns; /* the run's totals before, or NAN */
	struct gt_strings *open;   /* a sentence for each change that is too thinly measured */
	struct gt_interner names;
	struct gt_map *stopped; /* the kernels that failed, so that their totals need no sentence */
};

/* A change as a gate sees it. */
struct item {
	struct gt_change *change;
	const struct gt_subject *kernel; /* or NULL for all */
	const char *scope;               /* NULL for a launch's value */
	gt_number launches;              /* behind the value */
	gt_number percent_of_run;
};

static bool is_large(const struct check *check, const struct item *item)
{
	const struct gt_change *change = item->change;
	gt_number step = fabsl(change->after->estimate.value - change->before->estimate.value);

	if (step <= item->launches * gt_noise_floor(change->before->unit))
		return false;
	return !(item->percent_of_run <= LARGE_PERCENT_OF_RUN) ||
	       (!check->metric && change->percent >= LARGE_PERCENT_OF_TIME && step > COLD_START_NS);
}

static char *sentence_on(const struct check *check, const struct item *item)
{
	const struct gt_change *change = item->change;
	const char *name = item->kernel ? item->kernel->brief : NULL;

	return gt_format("%s %s for %s%s: %s to %s%s", check->gate->text,
			 change->fails ? "fails" : "cannot be judged", gt_or(name, "all kernels"),
			 gt_or(item->scope, ""),
			 gt_scaled(change->before->estimate.value, change->before->unit).text,
			 gt_scaled(change->after->estimate.value, change->after->unit).text,
			 change->fails ? "" : " is too thinly measured to tell from noise");
}

/* Says whether the change stops the gate. */
static bool weigh(struct check *check, const struct item *item)
{
	struct gt_change *change = item->change;
	const struct gt_gate *gate = check->gate;

	change->gated = change->listed = true;
	if (!((gate->on_rise ? change->percent : -change->percent) > gate->percent))
		return false;
	change->fails = change->verdict <= GT_LOWER;
	change->is_open = !change->fails && is_large(check, item);
	if (!change->fails && !change->is_open)
		gt_run_notice(
			&check->diff->remarks, GT_WARNING, "gate-unsure",
			"%s lets pass some kernels that are beyond it by what may be noise, and "
			"that hardly count in the run; several runs for each side would tell",
			gate->text);
	return change->fails || change->is_open;
}

static void tell(struct check *check, const struct item *item)
{
	bool fails = item->change->fails;
	struct gt_strings *list = fails ? &check->diff->failures : check->open;

	*GT_PUSH(*list) = sentence_on(check, item);
	if (item->kernel && fails) {
		const struct gt_key key = gt_kernel_key(&check->names, item->kernel);

		gt_map_claim(&check->stopped, &key, sizeof(key), 0);
	}
}

static gt_number percent_of_run(const struct check *check, const struct gt_change *total)
{
	return 100 *
	       fabsl((total->after->estimate.value - total->before->estimate.value) / check->whole);
}

static void refuse(struct check *check, const struct gt_subject *subject, const char *why)
{
	*GT_PUSH(check->diff->unjudged) =
		gt_format("%s cannot be judged for %s: %s", check->gate->text, subject->brief, why);
}

static void check_row(struct check *check, struct gt_comparison *kernel)
{
	struct gt_change *change = &kernel->changes[check->metric];
	gt_number launches = gt_launches_of(kernel->after);
	gt_number step = change->after->estimate.value - change->before->estimate.value;
	/* A ratio counts as much as its kernel's time does. */
	struct item one = {change, kernel->after, NULL, 1,
			   fabsl(change->total ? 100 * step * launches / check->whole
					       : change->percent * kernel->before->total_ns /
							 (gt_number)kernel->before->runs /
							 check->whole_ns)};

	change->gated = change->listed = true;
	if (change->verdict == GT_NOT_COMPARABLE) {
		if (!is_exempt(kernel, change))
			refuse(check, kernel->after, change->why);
		return;
	}

	bool stops = weigh(check, &one);

	if (gt_total_differs(change)) {
		const struct item all = {change->total, kernel->after, ", over all its launches",
					 launches, percent_of_run(check, change->total)};

		if (weigh(check, &all) && !change->fails && (!stops || all.change->fails)) {
			one = all;
			stops = true;
		}
	}
	if (stops)
		tell(check, &one);
	kernel->stops_a_gate |= stops;
}

/* What came or went must have a value, or the totals would lack it. */
static void check_lone_rows(struct check *check)
{
	const struct gt_side *side =
		check->gate->on_rise ? &check->diff->after : &check->diff->before;

	GT_EACH(subject, side->subjects) {
		const struct gt_figure *figure = &subject->figures[check->metric];

		if (subject->partner || !isnan(figure->estimate.value) ||
		    figure->state == GT_UNDEFINED ||
		    (check->metric ? subject->in_graphs : subject->key.kind == GT_GRAPH))
			continue;

		GT_AUTO_FREE char *why = gt_format("it %s, and has no value: %s",
						   check->gate->on_rise ? "came" : "went",
						   gt_or(figure->why, "no reason is recorded"));

		refuse(check, subject, why);
	}
}

static bool has_failed(struct check *check, const struct gt_subject *kernel)
{
	if (!kernel)
		return check->stopped != NULL;

	const struct gt_key key = gt_kernel_key(&check->names, kernel);

	return gt_map_position(check->stopped, &key, sizeof(key)) >= 0;
}

/* That of all kernels is the first, and is wanted last. */
static void check_totals(struct check *check)
{
	for (size_t i = check->diff->totals.count; i--;) {
		struct gt_diff_total *total = check->diff->totals.items[i];
		const struct item item = {&total->change, total->kernel,
					  total->kernel ? ", over all its shapes" : " together",
					  total->launches, percent_of_run(check, &total->change)};

		if (total->metric == check->metric && total->rows > 1 && weigh(check, &item) &&
		    !has_failed(check, total->kernel))
			tell(check, &item);
	}
}

static gt_number whole_before(const struct gt_diff *diff, size_t metric)
{
	GT_EACH(total, diff->totals)
		if (!(*total)->kernel && (*total)->metric == metric)
			return (*total)->before.estimate.value;
	return NAN;
}

static void apply(struct gt_diff *diff, const struct gt_gate *gate, struct gt_strings *open)
{
	size_t metric = (size_t)gt_strings_find(&diff->metrics, gate->metric);
	struct check check = {
		diff,        gate, metric, whole_before(diff, metric), whole_before(diff, 0),
		.open = open};
	size_t unjudged = diff->unjudged.count;
	bool judged = false;

	GT_EACH(kernel, diff->kernels) {
		check_row(&check, kernel);
		judged |= kernel->changes[metric].verdict != GT_NOT_COMPARABLE;
	}
	if (!isnan(check.whole))
		check_lone_rows(&check);
	check_totals(&check);
	if (!judged && unjudged == diff->unjudged.count)
		*GT_PUSH(diff->unjudged) = gt_format(
			"%s cannot be judged: no kernel has it on both sides", gate->text);
	gt_map_free(&check.stopped, NULL);
	gt_interner_free(&check.names);
}

char *gt_why_not_whole(const struct gt_run *run)
{
	static const char *const codes[] = {"part-failed", "launch-failed", "file-cut-off",
					    "profiler-failed"};
	const struct gt_notice *undercount = gt_run_undercount(run);

	if (run->ending != GT_ENDED_EXIT || run->ending_code > 0) {
		GT_AUTO_FREE char *ending = gt_run_ending_text(run);

		return gt_format("the program %s", ending);
	}
	GT_EACH(notice, run->notices)
		if (!undercount && gt_word_index(codes, GT_COUNT(codes), notice->code) >= 0)
			undercount = notice;
	return undercount ? gt_strdup(undercount->text) : NULL;
}

static void check_runs(struct gt_diff *diff, const struct gt_side *side, const char *when)
{
	GT_EACH(file, side->files) {
		GT_AUTO_FREE char *why = gt_why_not_whole(&(*file)->run);

		if (!why)
			continue;
		*GT_PUSH(diff->unjudged) =
			gt_format("No gate can be judged on the %s side: %s", when, why);
		diff->remedy = run_again;
	}
}

void gt_gates_apply(struct gt_diff *diff)
{
	GT_AUTO_STRINGS struct gt_strings open = {0};

	if (!diff->gates.count)
		return;
	check_runs(diff, &diff->before, "earlier");
	check_runs(diff, &diff->after, "later");
	if (diff->unjudged.count)
		return;
	GT_EACH(gate, diff->gates)
		apply(diff, gate, &open);
	/* Once a gate has failed for sure, more runs would change nothing. */
	if (diff->failures.count || !open.count)
		return;
	GT_EACH(sentence, open)
		gt_strings_add(&diff->unjudged, *sentence);
	diff->remedy = repeat_the_runs;
}
