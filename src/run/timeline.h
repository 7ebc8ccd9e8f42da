/* A run's timeline: launches, and what `trace` adds. schema/timeline.sql has the tables. */
#ifndef GT_RUN_TIMELINE_H
#define GT_RUN_TIMELINE_H

#include "base/shared/spans.h"
#include "run/runfile.h"
#include "run/timeline_digest.h"
#include "run/writer.h"

/* What does not apply to its kind is GT_UNKNOWN or NULL. Texts last as long as the timeline. */
struct gt_span {
	enum gt_span_kind kind;
	const char *name; /* demangled; of a stack, its innermost function */
	int64_t start_ns, duration_ns;
	int64_t process, pid, thread;
	int64_t source, queue, bytes;
	int64_t link; /* the same, in one process, for a call and the work that it made */
	int64_t kernel, range, flags; /* of a launch */
	uint32_t caller;              /* of a launch: from 1, or 0 */
	int64_t frame;                /* the innermost of a stack */
	bool asleep;
	/* The call that made a launch or a copy. `name` is NULL when it is not known. */
	struct {
		const char *name;
		int64_t thread, start_ns, duration_ns;
	} call;
};

struct gt_frame {
	int64_t caller; /* GT_UNKNOWN for the outermost */
	const char *function, *module;
};

/* Stacks are cut to this depth, and deeper ones are refused. */
#define GT_DEEPEST_STACK 256

static inline int64_t gt_span_end(const struct gt_span *span)
{
	return span->start_ns + span->duration_ns;
}

static inline bool gt_span_is_call(const struct gt_span *span)
{
	return span->kind == GT_SPAN_CALL || span->kind == GT_SPAN_WAIT;
}

static inline bool gt_span_is_work(const struct gt_span *span)
{
	return span->kind == GT_SPAN_LAUNCH || span->kind == GT_SPAN_COPY;
}

/* Writing. This comes first, and makes the run a traced one. */
void gt_write_timeline_tables(struct gt_writer *writer);
/* These take `name`, `process`, `thread`, `source`, `queue`, the times, `bytes` and `link`. */
void gt_write_span(struct gt_writer *writer, const struct gt_span *span);
/* And this `pid`, `thread`, the times, `frame` and `asleep`. */
void gt_write_stack(struct gt_writer *writer, const struct gt_span *span);
void gt_write_link(struct gt_writer *writer, const struct gt_launch *launch, int64_t link);
void gt_write_thread(struct gt_writer *writer, int64_t pid, int64_t thread, const char *name);
/* Finds or adds the frame, and gives its id. */
int64_t gt_write_frame(struct gt_writer *writer, const struct gt_frame *frame);

/* Reading. Any run has a timeline, of its launches at least. */

struct gt_timeline {
	struct gt_runfile *file;
	const struct gt_run *run;
	GT_ARRAY(struct gt_frame) frames;
	/* The rest is the reader's own. */
	struct gt_strings names;
	char **kernel_names;
	struct gt_map *thread_names;
	struct sqlite3_stmt *rows; /* or NULL, where the digest gives them */
	struct gt_timeline_digest digest;
};

enum gt_span_order {
	GT_ANY_ORDER,  /* quicker, and perhaps without the calls of launches and copies */
	GT_AS_WRITTEN, /* the same, for a copy that keeps the order of nested calls */
	GT_BY_START    /* of two that start together, the longer comes first */
};

bool gt_run_is_traced(const struct gt_runfile *file);
struct gt_timeline *gt_timeline_open(struct gt_runfile *file);
int gt_timeline_rewind(struct gt_timeline *timeline, enum gt_span_order order);
/* 1 for a span, 0 at the end, or -1. Graphs are left out, since their kernels are in. */
int gt_timeline_next(struct gt_timeline *timeline, struct gt_span *span);
/* NULL when it is not known. */
const char *gt_timeline_thread_name(const struct gt_timeline *timeline, int64_t pid,
				    int64_t thread);
/* Fills `path` with the frames of a stack, outermost first, and gives their number. */
size_t gt_timeline_unfold(const struct gt_timeline *timeline, int64_t frame,
			  int64_t path[GT_DEEPEST_STACK]);
/* Accepts NULL. */
void gt_timeline_close(struct gt_timeline *timeline);

#endif
