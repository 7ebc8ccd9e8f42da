#include "formats/out/callers.h"

#include <string.h>

#include "base/names.h"

#define GAP "  "
#define NARROWEST_KERNEL 16
#define WIDEST_KERNEL 120

/* As they stand in a label. */
static const enum gt_grouping order[] = {GT_BY_RANGE, GT_BY_MODULE, GT_BY_PHASE, GT_BY_LINE,
					 GT_BY_STACK, GT_BY_OP,     GT_BY_KERNEL};

static void add_frames(struct gt_strings *labels, const struct gt_run *run, uint32_t stack)
{
	const struct gt_caller *frames[GT_DEEPEST_CALLER];
	size_t depth = 0;

	for (; stack && depth < GT_DEEPEST_CALLER; stack = frames[depth++]->parent)
		frames[depth] = gt_caller_at(run, stack);
	while (depth--) {
		GT_AUTO_FREE char *label = gt_place_label(frames[depth]->file, frames[depth]->line,
							  frames[depth]->function);

		gt_strings_add(labels, label);
	}
}

struct gt_view gt_flame_view(const struct gt_view *view)
{
	struct gt_view stacks = *view;

	stacks.by = GT_BY_STACK;
	stacks.also = GT_BY(PHASE) | GT_BY(OP) | GT_BY(KERNEL);
	stacks.unlisted = (struct gt_strings){0};
	return stacks;
}

struct gt_strings gt_flame_frames(const struct gt_run *run, const struct gt_row *row)
{
	struct gt_strings frames = {0};
	GT_AUTO_FREE char *kernel = gt_name_shorten(row->name, WIDEST_KERNEL);

	if (gt_same(row->caller.phase, "backward"))
		gt_strings_add(&frames, row->caller.phase);
	add_frames(&frames, run, row->caller.stack);
	if (row->caller.op)
		gt_strings_add(&frames, row->caller.op);
	gt_strings_add(&frames, kernel);
	return frames;
}

gt_number gt_flame_weight(const struct gt_row *row, const struct gt_value *value)
{
	return row->kind == GT_GRAPH ? 0 : value ? value->total : row->time.sum;
}

static unsigned parts_of(const struct gt_summary *summary)
{
	unsigned by = summary->groupings;

	return by | (by & GT_BY(MODULE) ? GT_BY(PHASE) : 0) |
	       (by & GT_BY(SHAPE) ? GT_BY(KERNEL) : 0);
}

char *gt_part_heading(const struct gt_summary *summary)
{
	struct gt_text text = {0};

	for (size_t i = 0; i < GT_COUNT(order); i++)
		if (parts_of(summary) & 1u << order[i])
			gt_text_add(&text, "%s%s", text.length ? ", " : "",
				    gt_grouping_names[order[i]]);
	return gt_text_take(&text);
}

static bool has_several_models(const struct gt_run *run)
{
	const char *first = NULL;

	GT_EACH(caller, run->callers) {
		if (!caller->module || !*caller->module)
			continue;
		if (first && caller->model != first)
			return true;
		first = caller->model;
	}
	return false;
}

static char *module_label(const struct gt_summary *summary, const struct gt_row *row)
{
	const struct gt_origin *caller = &row->caller;

	if (!caller->module || !*caller->module)
		return gt_strdup(gt_or(caller->model, "(outside any module)"));
	if (summary->view->as_tree)
		return gt_format("%*s%s", 2 * row->depth, "", caller->module);
	return has_several_models(summary->run) ? gt_format("%s: %s", caller->model, caller->module)
						: gt_strdup(caller->module);
}

/* Innermost first, since the end may be cut. */
static char *stack_label(const struct gt_run *run, uint32_t stack)
{
	struct gt_text text = {0};

	for (const struct gt_caller *frame; (frame = gt_caller_at(run, stack));
	     stack = frame->parent) {
		GT_AUTO_FREE char *label =
			gt_place_label(frame->file, frame->line,
				       frame->line == GT_UNKNOWN ? frame->function : NULL);

		gt_text_add(&text, "%s%s", text.length ? " < " : "", label);
	}
	return gt_text_take(&text);
}

static char *part_label(const struct gt_summary *summary, const struct gt_row *row,
			enum gt_grouping part, size_t room)
{
	const struct gt_origin *caller = &row->caller;

	switch (part) {
	case GT_BY_RANGE:
		return gt_strdup(gt_or(row->range, "(outside any range)"));
	case GT_BY_MODULE:
		return module_label(summary, row);
	case GT_BY_PHASE:
		if (summary->groupings & GT_BY(MODULE))
			return row->depth ? NULL : gt_strdup(caller->phase);
		return gt_strdup(gt_or(caller->phase, "(no phase)"));
	case GT_BY_OP:
		return gt_strdup(gt_or(caller->op, "(no operator)"));
	case GT_BY_LINE:
		return caller->file ? gt_place_label(caller->file, caller->line, caller->function)
				    : gt_strdup("(no line)");
	case GT_BY_STACK:
		return caller->stack ? stack_label(summary->run, caller->stack)
				     : gt_strdup("(no stack)");
	default:
		return gt_name_shorten(gt_or(row->name, ""),
				       room > NARROWEST_KERNEL ? room : NARROWEST_KERNEL);
	}
}

char *gt_part_label(const struct gt_summary *summary, const struct gt_row *row, size_t columns)
{
	GT_AUTO_TEXT struct gt_text text = {0};

	for (size_t i = 0; i < GT_COUNT(order); i++) {
		size_t used = text.length ? text.length + strlen(GAP) : 0;
		GT_AUTO_FREE char *part = parts_of(summary) & 1u << order[i]
						  ? part_label(summary, row, order[i],
							       columns > used ? columns - used : 0)
						  : NULL;

		if (part)
			gt_text_add(&text, "%s%s", used ? GAP : "", part);
	}
	return gt_fit(gt_or(text.data, ""), columns);
}

static void write_place(struct gt_json *json, const char *file, int64_t line, const char *function)
{
	gt_json_text(json, "file", file);
	gt_json_integer(json, "line", line);
	gt_json_text(json, "function", function);
}

static void write_stack(struct gt_json *json, const struct gt_run *run, uint32_t stack)
{
	gt_json_open(json, "stack", '[');
	for (const struct gt_caller *frame; (frame = gt_caller_at(run, stack));
	     stack = frame->parent) {
		gt_json_open(json, NULL, '{');
		write_place(json, frame->file, frame->line, frame->function);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

void gt_json_caller(struct gt_json *json, const struct gt_summary *summary,
		    const struct gt_row *row)
{
	const struct gt_origin *caller = &row->caller;

	gt_json_open(json, "caller", '{');
	gt_json_text(json, "op", caller->op);
	gt_json_text(json, "model", caller->model);
	gt_json_text(json, "module", caller->module);
	gt_json_text(json, "phase", caller->phase);
	write_place(json, caller->file, caller->line, caller->function);
	if (summary->groupings & GT_BY(STACK))
		write_stack(json, summary->run, caller->stack);
	gt_json_close(json, '}');
}
