#include "base/data.h"
#include "base/map.h"
#include "run/sql.h"
#include "run/timeline.h"

void gt_write_timeline_tables(struct gt_writer *writer)
{
	if (!writer->has_timeline && gt_writer_goes_on(writer, false))
		gt_writer_goes_on(writer, gt_sql_script(writer->database,
							gt_data_find("schema/timeline.sql")->text));
	writer->has_timeline = true;
}

static int64_t name_id(struct gt_writer *writer, const char *text)
{
	size_t next = writer->span_names.count, id = gt_intern(&writer->span_names, text);

	if (id == next)
		gt_write_row(writer, "INSERT INTO trace_names (id, text) VALUES (?, ?)", "it",
			     (int64_t)id, text);
	return (int64_t)id;
}

void gt_write_span(struct gt_writer *writer, const struct gt_span *span)
{
	int64_t name = name_id(writer, span->name);

	gt_write_row(writer,
		     "INSERT INTO trace_spans (kind, name, process, thread, source, queue, "
		     "start_ns, duration_ns, bytes, link) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		     "iiinnniinn", (int64_t)span->kind, name, span->process, span->thread,
		     span->source, span->queue, span->start_ns, span->duration_ns, span->bytes,
		     span->link);
}

void gt_write_stack(struct gt_writer *writer, const struct gt_span *span)
{
	gt_write_row(writer,
		     "INSERT INTO trace_stacks (pid, thread, start_ns, duration_ns, frame, asleep) "
		     "VALUES (?, ?, ?, ?, ?, ?)",
		     "iiiiii", span->pid, span->thread, span->start_ns, span->duration_ns,
		     span->frame, (int64_t)span->asleep);
}

void gt_write_link(struct gt_writer *writer, const struct gt_launch *launch, int64_t link)
{
	gt_write_row(
		writer,
		"REPLACE INTO trace_links (process, sequence, kernel, link) VALUES (?, ?, ?, ?)",
		"iiii", (int64_t)launch->process, launch->sequence, (int64_t)launch->kernel, link);
}

void gt_write_thread(struct gt_writer *writer, int64_t pid, int64_t thread, const char *name)
{
	gt_write_row(writer, "REPLACE INTO trace_threads (thread, pid, name) VALUES (?, ?, ?)",
		     "iit", thread, pid, name);
}

int64_t gt_write_frame(struct gt_writer *writer, const struct gt_frame *frame)
{
	const int64_t key[] = {frame->caller, name_id(writer, frame->function),
			       name_id(writer, frame->module)};
	size_t id = gt_map_number(&writer->frames, key, sizeof(key), writer->frame_count);

	if (id == writer->frame_count) {
		writer->frame_count++;
		gt_write_row(writer,
			     "INSERT INTO trace_frames (id, caller, function, module) VALUES (?, "
			     "?, ?, ?)",
			     "inii", (int64_t)id, key[0], key[1], key[2]);
	}
	return (int64_t)id;
}
