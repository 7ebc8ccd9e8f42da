#include "formats/in/scopes.h"

#include <string.h>

#include "formats/in/numbers.h"

#define MODULE "nn.Module: "
#define BACKWARD "autograd::engine::evaluate_function:"
#define OPTIMIZERS "torch/optim/"
#define LONGEST_PATH 1024
#define MOST_CALLERS 200000
#define MOST_TEXT_BYTES (16 << 20)

/* Each has what the ones around it have, as far as it says nothing else. */
struct gt_open_scope {
	struct gt_scope_event event;
	const char *op;
	int64_t backward_sequence;
	bool in_backward, in_forward, in_module, in_optimizer;
	bool is_placed;
	uint32_t place; /* a caller with the stack and module alone */
};

static struct gt_open_scope *innermost(const struct gt_scopes *scopes)
{
	return scopes->open.count ? &scopes->open.items[scopes->open.count - 1] : NULL;
}

void gt_scopes_advance(struct gt_scopes *scopes, int64_t now_ns)
{
	while (scopes->open.count && innermost(scopes)->event.end_ns <= now_ns)
		scopes->open.count--;
}

void gt_scopes_enter(struct gt_scopes *scopes, const struct gt_scope_event *event)
{
	struct gt_open_scope scope = {.backward_sequence = GT_UNKNOWN};

	gt_scopes_advance(scopes, event->start_ns);
	if (scopes->open.count == GT_DEEPEST_CALLER)
		return;
	if (scopes->open.count)
		scope = *innermost(scopes);
	scope.event = *event;
	scope.is_placed = false;
	if (event->is_python) {
		scope.in_module |= gt_starts_with(event->name, MODULE);
		scope.in_optimizer |= strstr(event->name, OPTIMIZERS) != NULL;
	} else if (strstr(event->name, BACKWARD)) {
		scope.op = NULL;
		scope.in_backward = true;
		scope.in_module = false;
		scope.backward_sequence = event->sequence;
	} else {
		scope.op = event->name;
		scope.in_forward |= event->sequence != GT_UNKNOWN;
	}
	*GT_PUSH(scopes->open) = scope;
}

static uint32_t number(struct gt_scopes *scopes, const struct gt_caller *caller)
{
	size_t known = scopes->run->callers.count;

	if (known >= MOST_CALLERS || scopes->text_bytes > MOST_TEXT_BYTES) {
		gt_run_notice(scopes->run, GT_WARNING, "too-many-callers",
			      "the trace has over %d different callers, or %d MiB of their "
			      "modules' names, so later launches have none",
			      MOST_CALLERS, MOST_TEXT_BYTES >> 20);
		return 0;
	}

	size_t names = scopes->run->names.count;
	uint32_t found = gt_run_caller(scopes->run, caller);

	if (scopes->run->names.count > names && caller->module)
		scopes->text_bytes += strlen(caller->module);
	return found;
}

static struct gt_caller copy_of(const struct gt_scopes *scopes, uint32_t caller)
{
	if (caller)
		return *gt_caller_at(scopes->run, caller);
	return (struct gt_caller){.line = GT_UNKNOWN};
}

/* "Linear_3" is the fourth of that class to be called. */
static uint32_t in_module(struct gt_scopes *scopes, uint32_t outer, const char *name)
{
	struct gt_caller caller = copy_of(scopes, outer);
	const char *count = strrchr(name, '_');
	GT_AUTO_FREE char *text =
		caller.model ? gt_format("%.*s%s%s", LONGEST_PATH, caller.module,
					 *caller.module ? "." : "", name)
			     : gt_format("%.*s", (int)(count ? count - name : LONGEST_PATH), name);

	caller.module = caller.model ? text : "";
	caller.model = gt_or(caller.model, text);
	return number(scopes, &caller);
}

/* "models/net.py(37): forward". Functions written in C have other names. */
static uint32_t in_function(struct gt_scopes *scopes, uint32_t outer, const char *name)
{
	const char *end = strstr(name, "): ");
	const char *line = end ? memrchr(name, '(', (size_t)(end - name)) : NULL;

	if (!line)
		return outer;

	GT_AUTO_FREE char *file = gt_format("%.*s", (int)(line - name), name);
	GT_AUTO_FREE char *digits = gt_format("%.*s", (int)(end - line - 1), line + 1);
	const struct gt_caller around = copy_of(scopes, outer);
	struct gt_caller frame = around;

	/* A parent is a frame alone, so that one stack has one number in every module. */
	frame.model = frame.module = NULL;
	frame = (struct gt_caller){.parent = frame.file ? number(scopes, &frame) : 0,
				   .function = end + 3,
				   .file = file,
				   .line = gt_read_whole(digits),
				   .model = around.model,
				   .module = around.module};
	return number(scopes, &frame);
}

/* Most scopes hold no launch, so callers are made only when one is asked for. */
static uint32_t place(struct gt_scopes *scopes)
{
	size_t depth = scopes->open.count;

	while (depth && !scopes->open.items[depth - 1].is_placed)
		depth--;

	uint32_t outer = depth ? scopes->open.items[depth - 1].place : 0;

	for (; depth < scopes->open.count; depth++) {
		struct gt_open_scope *scope = &scopes->open.items[depth];
		const char *name = scope->event.name;

		if (scope->event.is_python)
			outer = gt_starts_with(name, MODULE)
					? in_module(scopes, outer, name + strlen(MODULE))
					: in_function(scopes, outer, name);
		scope->place = outer;
		scope->is_placed = true;
	}
	return outer;
}

static const char *phase_of(const struct gt_open_scope *scope, bool in_optimizer)
{
	if (scope->in_backward)
		return "backward";
	if (!scope->in_module && (in_optimizer || scope->in_optimizer))
		return "optimizer";
	return scope->in_module || scope->in_forward ? "forward" : NULL;
}

uint32_t gt_scopes_caller(struct gt_scopes *scopes, bool in_optimizer, int64_t *sequence)
{
	const struct gt_open_scope *scope = innermost(scopes);

	*sequence = scope && !scope->in_module ? scope->backward_sequence : GT_UNKNOWN;
	if (!scope)
		return 0;

	uint32_t where = place(scopes);
	struct gt_caller caller = copy_of(scopes, where);

	caller.op = scope->op;
	caller.phase = phase_of(scope, in_optimizer);
	return caller.op || caller.phase ? number(scopes, &caller) : where;
}

uint32_t gt_scopes_forward(struct gt_scopes *scopes)
{
	const struct gt_open_scope *scope = innermost(scopes);

	/* A module in a backward function is being run again, as under checkpointing. */
	return scope && !scope->event.is_python && scope->event.sequence != GT_UNKNOWN &&
			       (!scope->in_backward || scope->in_module)
		       ? place(scopes)
		       : 0;
}

uint32_t gt_scopes_join(struct gt_scopes *scopes, uint32_t backward, uint32_t forward)
{
	if (!backward || !forward)
		return backward;

	struct gt_caller caller = copy_of(scopes, forward);

	caller.op = gt_caller_at(scopes->run, backward)->op;
	caller.phase = gt_caller_at(scopes->run, backward)->phase;
	return number(scopes, &caller);
}
