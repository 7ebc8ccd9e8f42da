#include <string.h>

#include "core/data.h"
#include "store/sql.h"
#include "store/timeline.h"

enum table {
	NAMES,
	THREADS,
	SPANS,
	LINKS,
	FRAMES,
	STACKS,
	TABLE_COUNT
};

static const char *const inserts[TABLE_COUNT] = {
	[NAMES] = "INSERT INTO trace_names VALUES (?, ?)",
	[THREADS] = "REPLACE INTO trace_threads VALUES (?, ?, ?)",
	[SPANS] = "INSERT INTO trace_spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
	[LINKS] = "REPLACE INTO trace_links VALUES (?, ?, ?, ?)",
	[FRAMES] = "INSERT INTO trace_frames VALUES (?, ?, ?, ?)",
	[STACKS] = "INSERT INTO trace_stacks VALUES (?, ?, ?, ?, ?, ?)",
};

struct gt_timeline_writer {
	sqlite3_stmt *inserts[TABLE_COUNT];
	struct gt_map *names, *frames;
	size_t name_count, frame_count;
	char *failure;
};

#define INSERT(writer, table, ...)                                                                 \
	do {                                                                                       \
		if (!(writer)->failure && gt_sql_rerun((writer)->inserts[table], __VA_ARGS__))     \
			(writer)->failure = gt_strdup(gt_error());                                 \
	} while (0)

struct gt_timeline_writer *gt_timeline_create(struct gt_runfile_writer *file)
{
	sqlite3 *database = gt_runfile_writer_database(file);

	if (gt_sql_script(database, gt_data_find("schema/timeline.sql")->text))
		return NULL;

	struct gt_timeline_writer *writer = gt_alloc(1, sizeof(*writer));

	for (size_t i = 0; i < TABLE_COUNT; i++) {
		writer->inserts[i] = gt_sql_prepare(database, inserts[i]);
		if (!writer->inserts[i]) {
			gt_timeline_close_writer(writer);
			return NULL;
		}
	}
	return writer;
}

static int64_t name_id(struct gt_timeline_writer *writer, const char *text)
{
	ptrdiff_t known = gt_map_claim(&writer->names, text, strlen(text) + 1, writer->name_count);

	if (known >= 0)
		return known;
	INSERT(writer, NAMES, "it", (int64_t)writer->name_count, text);
	return (int64_t)writer->name_count++;
}

void gt_timeline_add_span(struct gt_timeline_writer *writer, const struct gt_span *span)
{
	int64_t name = name_id(writer, span->name);

	INSERT(writer, SPANS, "iiinnniinn", (int64_t)span->kind, name, span->process, span->thread,
	       span->source, span->queue, span->start_ns, span->duration_ns, span->bytes,
	       span->link);
}

void gt_timeline_add_stack(struct gt_timeline_writer *writer, const struct gt_span *span)
{
	INSERT(writer, STACKS, "iiiiii", span->pid, span->thread, span->start_ns, span->duration_ns,
	       span->frame, (int64_t)span->asleep);
}

void gt_timeline_add_link(struct gt_timeline_writer *writer, const struct gt_launch *launch,
			  int64_t link)
{
	INSERT(writer, LINKS, "iiii", (int64_t)launch->process, launch->sequence,
	       (int64_t)launch->kernel, link);
}

void gt_timeline_add_thread(struct gt_timeline_writer *writer, int64_t pid, int64_t thread,
			    const char *name)
{
	INSERT(writer, THREADS, "iit", thread, pid, name);
}

int64_t gt_timeline_add_frame(struct gt_timeline_writer *writer, const struct gt_frame *frame)
{
	const int64_t key[] = {frame->caller, name_id(writer, frame->function),
			       name_id(writer, frame->module)};
	ptrdiff_t known = gt_map_claim(&writer->frames, key, sizeof(key), writer->frame_count);

	if (known >= 0)
		return known;
	INSERT(writer, FRAMES, "inii", (int64_t)writer->frame_count, key[0], key[1], key[2]);
	return (int64_t)writer->frame_count++;
}

const char *gt_timeline_failure(const struct gt_timeline_writer *writer)
{
	return writer->failure;
}

void gt_timeline_close_writer(struct gt_timeline_writer *writer)
{
	if (!writer)
		return;
	for (size_t i = 0; i < TABLE_COUNT; i++)
		sqlite3_finalize(writer->inserts[i]);
	gt_map_free(&writer->names, NULL);
	gt_map_free(&writer->frames, NULL);
	free(writer->failure);
	free(writer);
}
