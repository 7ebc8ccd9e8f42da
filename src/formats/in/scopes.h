/*
 * The operators, modules and Python functions that a trace of torch.profiler has open on a thread,
 * and the caller that they make. Scopes are entered in the order of their starts.
 */
#ifndef GT_FORMATS_IN_SCOPES_H
#define GT_FORMATS_IN_SCOPES_H

#include "run/model.h"

struct gt_scope_event {
	const char *name; /* as in the trace; it must last */
	bool is_python;
	int64_t start_ns, end_ns;
	int64_t sequence; /* autograd's number, which a backward function has from its operator */
};

struct gt_scopes {
	struct gt_run *run;
	GT_ARRAY(struct gt_open_scope) open;
	size_t text_bytes;
};

void gt_scopes_enter(struct gt_scopes *scopes, const struct gt_scope_event *event);
/* Leaves those that have ended by then. */
void gt_scopes_advance(struct gt_scopes *scopes, int64_t now_ns);
/*
 * The caller of a launch made now, or 0. `*sequence` is that of the backward function that should
 * take its operator's stack and module, or GT_UNKNOWN.
 */
uint32_t gt_scopes_caller(struct gt_scopes *scopes, bool in_optimizer, int64_t *sequence);
/* The stack and module of the operator that was just entered, if it is a numbered forward one. */
uint32_t gt_scopes_forward(struct gt_scopes *scopes);
/* `backward`, with the stack and module of `forward`. */
uint32_t gt_scopes_join(struct gt_scopes *scopes, uint32_t backward, uint32_t forward);

#endif
