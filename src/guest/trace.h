/*
 * The timeline, for collectors: API calls, copies and the user's ranges. Times are CLOCK_REALTIME
 * in nanoseconds, like those of launches. Every function may be called from any thread.
 *
 * A back end numbers the calls that make work, from 1 and never twice in a process, and gives the
 * same number as `call` to the launches and copies that came of one. A launch is taken with
 *
 *	const struct gt_trace_label *range = gt_range_current();
 *	if (gt_range_admits(range) && gt_collect_admit(shape))
 *		... .call = number, .range = gt_label_id(range) ...
 *
 * Ranges are kept under `stat` too. Calls and copies are recorded only while tracing.
 */
#ifndef GT_GUEST_TRACE_H
#define GT_GUEST_TRACE_H

#include "base/shared/spans.h"
#include "guest/collect.h"

/* A name, within the ranges around it. It lives as long as the process. NULL is no range. */
struct gt_trace_label {
	uint32_t id;
	bool selected; /* --range names it, or one around it */
	const struct gt_trace_label *parent;
	const char *name;
	uint32_t budget;             /* see gt_range_budget() */
	uint32_t early_entries;      /* from before the collector attached */
	struct gt_trace_label *next; /* by id */
};

/* Finds or announces one. With too many, or no memory, it gives `parent`. */
const struct gt_trace_label *gt_trace_label(const struct gt_trace_label *parent, const char *name);

static inline uint32_t gt_label_id(const struct gt_trace_label *label)
{
	return label ? label->id : 0;
}

/* Whether the command is `trace`. Cheap, and fixed once attached. */
bool gt_trace_is_on(void);

/* The kernel's id of this thread. */
int64_t gt_trace_thread(void);
/* A new number for a call, for an API that has none of its own. */
uint64_t gt_trace_next_call(void);

/* A call of this thread's that ends now. `call` is its number or 0. `kind` is CALL or WAIT. */
void gt_trace_call(enum gt_span_kind kind, const char *name, int64_t start_ns, uint64_t call);
/* The same for any thread and time, also for the kinds RANGE, TASK and MARK. */
void gt_trace_span(enum gt_span_kind kind, const struct gt_trace_label *label, int64_t thread,
		   int64_t start_ns, int64_t end_ns, uint64_t call);

struct gt_trace_copy {
	const char *name; /* one of GT_COPY_... where one fits */
	const struct gt_collect_device *device;
	int64_t queue, bytes; /* each may be GT_UNKNOWN */
	int64_t start_ns, end_ns;
	uint64_t call;
};

void gt_trace_copy(const struct gt_trace_copy *copy);

/*
 * Ranges nested on this thread. Each `domain`, any pointer and mostly NULL, nests by itself. Both
 * give the depth of the range from 0, and a pop with none open gives -1.
 */
int gt_range_push(const void *domain, const char *name);
int gt_range_pop(const void *domain);
/* A range of the whole process, which any thread may end. The id is never 0. */
uint64_t gt_range_start(const char *name);
void gt_range_end(uint64_t id);
/* Counts an occurrence of a range. The functions above do so themselves. Accepts NULL. */
void gt_range_count(const struct gt_trace_label *range);
void gt_range_mark(const char *name);
/* The innermost range of this thread, else the latest of the process. One load if none was made. */
const struct gt_trace_label *gt_range_current(void);
/* Whether --range takes a launch that was made in `range`. */
bool gt_range_admits(const struct gt_trace_label *range);
/*
 * Under --by range, a number for this thread's range, else 0. Shapes are told apart by it, so that
 * each range has launches counted. Past a limit, later ranges share one.
 */
uint32_t gt_range_budget(void);

/*
 * For ranges that may come before the API starts. They are held until the collector attaches, so
 * that a process can still fork and leave the API to its children.
 */
void gt_trace_start_early(void);
/* Writes what was held. Call it once attached. */
void gt_trace_catch_up(void);

#endif
