/*
 * The raw page as Nsight Compute's GUI exports it: a row for each metric, with its unit in
 * brackets, and a column for each result. A result is one launch.
 */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "formats/in/importer.h"
#include "formats/in/ncu.h"

#define MOST_BYTES (64 << 20)

/* The first row is the header, "ID,0". */
struct page {
	struct gt_strings cells; /* row by row */
	size_t width;
};

static bool has_line(const char *line)
{
	line += *line == '"';
	if (strncasecmp(line, "ID", 2) != 0)
		return false;
	line += 2 + (line[2] == '"');
	line += strspn(line, " ");
	return *line && strchr(",;\t|", *line) &&
	       isdigit((unsigned char)line[1 + strspn(line + 1, "\" ")]) &&
	       !line[strspn(line, ",;\t|\" 0123456789")];
}

/* In the first row with one of these labels, which are parted by commas. Empty if there is none. */
static const char *find(const struct page *page, const char *labels, size_t column)
{
	for (size_t length; (length = strcspn(labels, ","));
	     labels += length + (labels[length] != '\0'))
		for (size_t row = 0; row < page->cells.count; row += page->width) {
			const char *label = page->cells.items[row];

			if (!strncasecmp(label, labels, length) &&
			    (!label[length] || gt_starts_with(label + length, " [")) &&
			    *page->cells.items[row + column])
				return page->cells.items[row + column];
		}
	return "";
}

static int start_launch(struct gt_sink *sink, const struct page *page, size_t column)
{
	struct gt_imported_launch imported = gt_unknown_launch;
	const char *process = find(page, "Process", column),
		   *device = find(page, "Device Name", column);
	GT_AUTO_FREE char *capability =
		gt_format("%s.%s", find(page, "device__attribute_compute_capability_major", column),
			  find(page, "device__attribute_compute_capability_minor", column));

	/* The plain demangled name is cut to fit a cell. */
	imported.name = find(
		page, "Mangled Name,Original Demangled Name,Function Name,Demangled Name", column);
	if (!*imported.name)
		return gt_lines_fail(
			&sink->file.lines,
			"a result has no row Function Name; export the whole raw page");
	imported.id = gt_read_whole(page->cells.items[column]);
	imported.device = gt_read_whole(find(page, "device__attribute_device_index", column));
	/* "[100] app" */
	if (*process == '[' && strstr(process, "] ")) {
		imported.pid = strtoll(process + 1, NULL, 10);
		imported.process_name = strstr(process, "] ") + 2;
	}
	gt_ncu_shape(&imported, find(page, "Grid Size", column), find(page, "Block Size", column));
	if (gt_sink_launch(sink, &imported))
		return -1;
	gt_ncu_capability(sink, capability);
	if (*device && !gt_sink_device(sink)->name)
		gt_sink_device(sink)->name = gt_strdup(device);
	return 0;
}

/* The rows above the metrics describe the launch, and have no __ in their labels. */
static int add_result(struct gt_sink *sink, const struct page *page, size_t column)
{
	if (start_launch(sink, page, column))
		return -1;
	for (size_t row = page->width; row < page->cells.count; row += page->width) {
		const char *label = page->cells.items[row];

		if (!strstr(label, "__"))
			continue;

		const struct gt_ncu_metric *metric = gt_ncu_labelled_metric(sink, label, "");

		if (!metric)
			return -1;
		gt_ncu_value(sink, metric, page->cells.items[row + column]);
	}
	return 0;
}

static int read_rows(struct gt_csv_reader *table, struct page *page)
{
	size_t bytes = 0;
	int result;

	page->cells = gt_strings_copy(&table->header);
	page->width = table->header.count;
	while ((result = gt_csv_next(table)) > 0) {
		/* Pages that were joined. */
		if (has_line(table->lines->text)) {
			table->lines->again = true;
			return 0;
		}
		bytes += table->lines->length + page->width * sizeof(char *);
		if (bytes > MOST_BYTES)
			return gt_lines_fail(table->lines,
					     "the limit for such a page is %d MiB; use `ncu -i "
					     "FILE --csv --page raw`",
					     MOST_BYTES >> 20);
		for (size_t i = 0; i < page->width; i++)
			gt_strings_add(&page->cells, table->cells[i]);
	}
	return result;
}

static int read_page(struct gt_sink *sink)
{
	struct gt_csv_reader *table = &sink->file.table;
	struct page page = {0};

	if (gt_lines_next(&sink->file.lines) <= 0 || !gt_csv_start(table, sink->file.lines.text))
		return gt_lines_fail(&sink->file.lines, "the row ID names no result");

	int result = read_rows(table, &page);

	for (size_t column = 1; column < page.width && !result; column++)
		result = add_result(sink, &page, column);
	result = result ? result : gt_sink_flush(sink);
	gt_strings_free(&page.cells);
	return result;
}

const struct gt_importer gt_importer_ncu_result = {
	.tool = "ncu",
	.vendor = "nvidia",
	.content = GT_HOLDS_LAUNCHES,
	.groups_digits = true,
	.has_line = has_line,
	.read = read_page,
};
