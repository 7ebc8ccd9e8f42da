/* A run's timeline: launches, and what `trace` adds. data/schema/timeline.sql has the tables. */
#ifndef GT_STORE_TIMELINE_H
#define GT_STORE_TIMELINE_H

#include "core/spans.h"
#include "store/runfile.h"

/* What does not apply to its kind is GT_UNKNOWN or NULL. Texts last as long as the timeline. */
struct gt_span {
	enum gt_span_kind kind;
	const char *name; /* demangled; of a stack, its innermost function */
	int64_t start_ns, duration_ns;
	int64_t process, pid, thread;
	int64_t source, queue, bytes;
	int64_t link; /* the same, in one process, for a call and the work that it made */
	int64_t kernel, range, flags; /* of a launch */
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

/* Writing. After a failure the rest is dropped, and gt_timeline_failure() says why. */

struct gt_timeline_writer;

struct gt_timeline_writer *gt_timeline_create(struct gt_runfile_writer *file);
/* These take `name`, `process`, `thread`, `source`, `queue`, the times, `bytes` and `link`. */
void gt_timeline_add_span(struct gt_timeline_writer *writer, const struct gt_span *span);
/* And this `pid`, `thread`, the times, `frame` and `asleep`. */
void gt_timeline_add_stack(struct gt_timeline_writer *writer, const struct gt_span *span);
void gt_timeline_add_link(struct gt_timeline_writer *writer, const struct gt_launch *launch,
			  int64_t link);
void gt_timeline_add_thread(struct gt_timeline_writer *writer, int64_t pid, int64_t thread,
			    const char *name);
/* Finds or adds the frame, and gives its id. */
int64_t gt_timeline_add_frame(struct gt_timeline_writer *writer, const struct gt_frame *frame);
const char *gt_timeline_failure(const struct gt_timeline_writer *writer);
/* Before the run file's writer is closed. Accepts NULL. */
void gt_timeline_close_writer(struct gt_timeline_writer *writer);

/* From positions in one run to those in a merged run. */
struct gt_timeline_move {
	const size_t *sources, *kernels;
	size_t first_process;
};

/* Adds what `trace` added to `part`, if anything. `*writer` is made when it is first needed. */
int gt_timeline_merge(struct gt_timeline_writer **writer, struct gt_runfile_writer *merged,
		      struct gt_runfile *part, const struct gt_timeline_move *to);

/* Reading. Any run has a timeline, of its launches at least. */

struct gt_timeline {
	struct gt_runfile *file;
	const struct gt_run *run;
	GT_ARRAY(struct gt_frame) frames;
	/* The rest is the reader's own. */
	struct gt_strings names;
	char **kernel_names;
	struct gt_map *thread_names;
	struct sqlite3_stmt *rows;
};

enum gt_span_order {
	GT_ANY_ORDER, /* quicker, and without the calls of launches and copies */
	GT_BY_START   /* of two that start together, the longer comes first */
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
