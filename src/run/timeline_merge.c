/* Carries the timeline of one run over into a merged run. */
#include "run/merge.h"
#include "run/sql.h"
#include "run/timeline.h"

static int copy_spans(struct gt_writer *writer, struct gt_timeline *timeline,
		      const struct gt_positions *to)
{
	GT_AUTO_FREE int64_t *frames = gt_alloc(timeline->frames.count, sizeof(*frames));
	int result = gt_timeline_rewind(timeline, GT_AS_WRITTEN);
	struct gt_span span;

	for (size_t i = 0; i < timeline->frames.count; i++) {
		struct gt_frame frame = timeline->frames.items[i];

		frame.caller = frame.caller == GT_UNKNOWN ? GT_UNKNOWN : frames[frame.caller];
		frames[i] = gt_write_frame(writer, &frame);
	}
	while (result >= 0 && (result = gt_timeline_next(timeline, &span)) > 0) {
		if (span.kind == GT_SPAN_STACK) {
			span.frame = frames[span.frame];
			gt_write_stack(writer, &span);
		} else if (span.kind != GT_SPAN_LAUNCH) {
			span.process += (int64_t)to->first_process;
			if (span.kind == GT_SPAN_COPY)
				span.source = (int64_t)to->sources[span.source];
			gt_write_span(writer, &span);
		}
	}
	return result;
}

static int copy_links(struct gt_writer *writer, const struct gt_runfile *file,
		      const struct gt_positions *to)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(
		file->database, "SELECT process, sequence, kernel, link FROM trace_links");
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		size_t process = (size_t)gt_sql_integer(row, 0),
		       kernel = (size_t)gt_sql_integer(row, 2);

		if (process < file->run.processes.count && kernel < file->run.kernels.count)
			gt_write_link(writer,
				      &(struct gt_launch){.process = process + to->first_process,
							  .sequence = gt_sql_integer(row, 1),
							  .kernel = to->kernels[kernel]},
				      gt_sql_integer(row, 3));
	}
	return result;
}

static int copy_threads(struct gt_writer *writer, const struct gt_runfile *file)
{
	GT_AUTO_SQL sqlite3_stmt *row =
		gt_sql_prepare(file->database, "SELECT pid, thread, name FROM trace_threads");
	int result;

	while ((result = gt_sql_step(row)) > 0)
		gt_write_thread(writer, gt_sql_integer(row, 0), gt_sql_integer(row, 1),
				gt_sql_text(row, 2));
	return result;
}

int gt_merge_timeline(const struct gt_positions *to, struct gt_runfile *part)
{
	struct gt_timeline *timeline = gt_timeline_open(part);

	gt_write_timeline_tables(to->writer);

	bool failed = !timeline || copy_spans(to->writer, timeline, to) ||
		      copy_links(to->writer, part, to) || copy_threads(to->writer, part);

	gt_timeline_close(timeline);
	return failed ? -1 : 0;
}
