/* --fail-on. A gate fails on a change that is both beyond its limit and more than noise. */
#include <math.h>
#include <string.h>

#include "analysis/diff/diff.h"
#include "base/names.h"

#define NAME_COLUMNS 48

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

static void apply(struct gt_diff *diff, const struct gt_gate *gate, struct gt_comparison *kernel,
		  struct gt_change *change)
{
	bool is_beyond = (gate->on_rise ? change->percent : -change->percent) > gate->percent;
	GT_AUTO_FREE char *name = gt_name_shorten(kernel->after->name, NAME_COLUMNS);

	change->gated = change->listed = true;
	if (change->verdict == GT_NOT_COMPARABLE && !is_exempt(kernel, change)) {
		*GT_PUSH(diff->unjudged) =
			gt_format("%s cannot be judged for %s: %s", gate->text, name, change->why);
	} else if (is_beyond && change->verdict <= GT_LOWER) {
		change->fails = kernel->fails = true;
		*GT_PUSH(diff->failures) = gt_format(
			"%s fails for %s: %s to %s", gate->text, name,
			gt_scaled(change->before->estimate.value, change->before->unit).text,
			gt_scaled(change->after->estimate.value, change->after->unit).text);
	} else if (is_beyond && change->verdict == GT_UNSURE) {
		gt_run_notice(&diff->remarks, GT_WARNING, "gate-unsure",
			      "%s is passed although some kernels are beyond it, since that may be "
			      "noise; several runs for each side would tell",
			      gate->text);
	}
}

void gt_gates_apply(struct gt_diff *diff)
{
	GT_EACH(gate, diff->gates) {
		size_t metric = (size_t)gt_strings_find(&diff->metrics, gate->metric);
		bool judged = false;
		size_t unjudged = diff->unjudged.count;

		GT_EACH(kernel, diff->kernels) {
			apply(diff, gate, kernel, &kernel->changes[metric]);
			judged |= kernel->changes[metric].verdict != GT_NOT_COMPARABLE;
		}
		if (!judged && unjudged == diff->unjudged.count)
			*GT_PUSH(diff->unjudged) = gt_format(
				"%s cannot be judged: no kernel has it on both sides", gate->text);
	}
}
