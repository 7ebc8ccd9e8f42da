#include "formats/in/importer.h"

#include <string.h>

#include "formats/in/database.h"

#define GT_IMPORTER(name) extern const struct gt_importer gt_importer_##name;
#include "importers.inc"
#undef GT_IMPORTER

const struct gt_importer *const gt_importers[] = {
#define GT_IMPORTER(name) &gt_importer_##name,
#include "importers.inc"
	NULL};

static const struct gt_importer *by_header(struct gt_csv_reader *table, const char *line)
{
	/* Every header has one of these, which spares most other lines being split. */
	static const char *const words[] = {"name", "kernel", "method", "total", "hbmbw"};
	bool may_be = false;

	for (size_t i = 0; i < GT_COUNT(words) && !may_be; i++)
		may_be = strcasestr(line, words[i]);
	if (!may_be || !gt_csv_start(table, line))
		return NULL;
	for (const struct gt_importer *const *each = gt_importers; *each; each++)
		if ((*each)->has_header && (*each)->has_header(table))
			return *each;
	return NULL;
}

static bool is_header(const char *line)
{
	GT_AUTO(gt_csv_reader_free) struct gt_csv_reader table = {0};

	return by_header(&table, line);
}

static void hear(void *sink, const char *line)
{
	for (const struct gt_importer *const *each = gt_importers; *each; each++)
		if ((*each)->hear)
			(*each)->hear(sink, line);
}

static const struct gt_importer *by_line(struct gt_sink *sink)
{
	hear(sink, sink->file.lines.text);
	for (const struct gt_importer *const *each = gt_importers; *each; each++) {
		if ((*each)->has_line && (*each)->has_line(sink->file.lines.text)) {
			sink->file.lines.again = true;
			return *each;
		}
	}
	return by_header(&sink->file.table, sink->file.lines.text);
}

static int by_tables(struct gt_sink *sink, sqlite3 *database, void *found)
{
	(void)sink;
	for (const struct gt_importer *const *each = gt_importers; *each; each++)
		if ((*each)->has_tables && (*each)->has_tables(database)) {
			*(const struct gt_importer **)found = *each;
			return 1;
		}
	return 0;
}

int gt_find_importer(struct gt_sink *sink, int64_t most_lines, const struct gt_importer **found)
{
	struct gt_lines *lines = &sink->file.lines;
	int result = 0;

	*found = NULL;
	if (!lines->number && gt_is_database(lines->buffer, lines->end))
		return gt_read_database(sink, by_tables, (void *)found);
	sink->file.table.is_header = is_header;
	sink->file.table.hear = hear;
	sink->file.table.listener = sink;
	for (const struct gt_importer *const *each = gt_importers; *each && !lines->number; each++)
		if ((*each)->has_magic && (*each)->has_magic(lines->buffer, lines->end))
			*found = *each;
	while (!*found && lines->number < most_lines && (result = gt_lines_next(lines)) > 0)
		*found = by_line(sink);
	if (*found && (*found)->has_header && sink->file.table.cell_count > GT_MOST_COLUMNS)
		return gt_lines_fail(lines, "the limit is %d columns", GT_MOST_COLUMNS);
	if (*found)
		return 1;
	return result < 0 ? -1 : 0;
}

void gt_start_part(struct gt_sink *sink)
{
	sink->part = sink->parts.count;
	GT_PUSH(sink->parts)->first_process = SIZE_MAX;
}

int gt_read_file(struct gt_sink *sink, const char *name)
{
	const struct gt_importer *importer;
	int result = gt_lines_open(&sink->file.lines, sink->file.path, name);

	for (int tables = 0;
	     result >= 0 && (result = gt_find_importer(sink, INT64_MAX, &importer)) > 0; tables++) {
		if (tables && sink->parts.items[sink->part].first_process != SIZE_MAX)
			gt_start_part(sink);
		sink->file.vendor = importer->vendor;
		sink->file.tool = importer->tool;
		result = importer->read(sink) || gt_sink_flush(sink) ? -1 : 0;
		if (importer->content != GT_HOLDS_DEVICES && !sink->recorder.run.source)
			sink->recorder.run.source = gt_strdup(sink->file.tool);
		if (importer->has_magic || importer->has_tables)
			break;
	}
	gt_lines_close(&sink->file.lines);
	return result < 0 ? -1 : 0;
}
