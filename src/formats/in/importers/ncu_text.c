/* Nsight Compute's text: a line for each launch, and then aligned tables between its advice. */
#include <ctype.h>
#include <string.h>

#include "formats/in/importer.h"
#include "formats/in/ncu.h"

#define MOST_COLUMNS 5

struct reader {
	struct gt_sink *sink;
	char *heading; /* the launch's line, cut into the texts that these point at */
	const char *capability;
	struct gt_imported_launch imported;
	int64_t invocations; /* of a summary; else GT_UNKNOWN */
	struct gt_aggregates aggregates;
	/* The table at hand, by where its columns start. */
	size_t starts[MOST_COLUMNS], columns, rows, width;
	bool is_advice;
};

static char *last_of(const char *line, const char *words)
{
	const char *found = NULL;

	for (const char *at = line; (at = strstr(at, words)); at++)
		found = at;
	return (char *)found;
}

static bool has_number_after(const char *line, const char *words)
{
	const char *found = last_of(line, words);

	return found && isdigit((unsigned char)found[strlen(words)]);
}

static bool has_line(const char *line)
{
	return (has_number_after(line, ", Context ") && has_number_after(line, ", Stream ")) ||
	       (has_number_after(line, ", Invocations ") && !strchr(line, '"'));
}

/* "[9301] python@127.0.0.1" */
static void hear(struct gt_sink *sink, const char *line)
{
	char *end;
	long long pid = *line == '[' ? strtoll(line + 1, &end, 10) : 0;

	if (pid > 0 && gt_starts_with(end, "] ") && strchr(end, '@'))
		sink->file.heard_pid = pid;
}

/* Cuts ", WORD value" and all after it off the line, and gives the value. */
static const char *cut_field(char *line, const char *words)
{
	char *found = last_of(line, words);

	if (!found)
		return "";
	*found = '\0';
	return found + strlen(words);
}

/* "name (32, 192, 1)x(128, 1, 1)", or from early versions "name, 2021-Jan-05 10:00:00". */
static void cut_shape(char *line, struct gt_imported_launch *imported)
{
	char *between = last_of(line, ")x("), *date = last_of(line, ", 20");

	if (between && gt_ends_with(line, ")")) {
		between[1] = '\0';

		char *grid = strrchr(line, '(');

		if (!grid)
			return;
		gt_ncu_shape(imported, grid, between + 2);
		*grid = '\0';
	} else if (date && strlen(date) == strlen(", 2021-Jan-05 10:00:00") && date[6] == '-') {
		*date = '\0';
	}
}

static int end_summary(struct reader *reader)
{
	struct gt_sink *sink = reader->sink;

	if (!reader->heading || reader->invocations == GT_UNKNOWN)
		return 0;
	if (gt_add_summarised(sink, &reader->imported, reader->invocations, &reader->aggregates))
		return -1;
	if (sink->current.open)
		gt_ncu_capability(sink, reader->capability);
	return 0;
}

static int start_launch(struct reader *reader, const char *line)
{
	struct gt_imported_launch *imported = &reader->imported;

	if (end_summary(reader))
		return -1;
	free(reader->heading);

	char *heading = reader->heading = gt_strndup(line, strlen(line));

	*imported = gt_unknown_launch;
	imported->pid = reader->sink->file.heard_pid ? reader->sink->file.heard_pid : GT_UNKNOWN;
	reader->invocations = gt_read_whole(cut_field(heading, ", Invocations "));
	reader->capability = cut_field(heading, ", CC ");
	imported->device = gt_read_whole(cut_field(heading, ", Device "));
	imported->queue = gt_read_whole(cut_field(heading, ", Stream "));
	cut_field(heading, ", Context ");

	const char *grid = cut_field(heading, ", Grid Size ");

	gt_ncu_shape(imported, grid, cut_field(heading, ", Block Size "));
	cut_shape(heading, imported);
	imported->name = gt_trim(heading);
	reader->columns = 0;
	if (reader->invocations != GT_UNKNOWN)
		return 0;
	if (gt_sink_launch(reader->sink, imported))
		return -1;
	gt_ncu_capability(reader->sink, reader->capability);
	return 0;
}

/* Dashes come before a table's rows, and mark its columns. After its rows they end it. */
static void read_dashes(struct reader *reader, const char *line)
{
	size_t count = 0;

	for (size_t i = 0; line[i] && !reader->rows; i++)
		if (line[i] == '-' && (!i || line[i - 1] != '-') && count++ < MOST_COLUMNS)
			reader->starts[count - 1] = i;
	reader->columns = count == 3 || count == MOST_COLUMNS ? count : 0;
	reader->rows = 0;
}

static int read_row(struct reader *reader, char *line, size_t length)
{
	const char *cells[MOST_COLUMNS] = {"", "", "", "", ""};

	for (size_t i = 1; i < reader->columns; i++)
		if (reader->starts[i] >= length || line[reader->starts[i] - 1] != ' ')
			return 0;
	for (size_t i = reader->columns; i--;) {
		if (i)
			line[reader->starts[i] - 1] = '\0';
		cells[i] = gt_trim(line + (i ? reader->starts[i] : 0));
	}
	if (!*cells[0])
		return 0;

	const struct gt_ncu_metric *metric = gt_ncu_metric(reader->sink, cells[0], cells[1]);

	reader->rows++;
	if (metric && reader->invocations != GT_UNKNOWN)
		gt_ncu_aggregate(reader->sink, &reader->aggregates, metric, cells + 2);
	else if (metric && reader->columns == 3)
		gt_ncu_value(reader->sink, metric, cells[2]);
	return metric ? 0 : -1;
}

static int read_line(struct reader *reader, char *line, size_t length)
{
	struct gt_lines *lines = &reader->sink->file.lines;
	const char *text = line + strspn(line, " \t");
	size_t last = reader->columns ? reader->starts[reader->columns - 1] : 0;

	hear(reader->sink, line);
	gt_ncu_hear(reader->sink, line);
	if (has_line(line))
		return start_launch(reader, line);
	if (!*text || gt_starts_with(text, "Section: ")) {
		reader->columns = reader->rows = 0;
		reader->is_advice = false;
	} else if (!text[strspn(text, "- ")]) {
		read_dashes(reader, line);
		reader->width = length;
	} else if (gt_starts_with(text, "Metric Name")) {
		reader->is_advice = !strstr(text, "Metric Unit");
	} else if (last && lines->unended && length < reader->width && reader->columns == 3) {
		gt_warn_cut_off(&reader->sink->recorder.run, lines);
	} else if (last && !reader->is_advice) {
		return read_row(reader, line, length);
	}
	return 0;
}

static int read_lines(struct gt_sink *sink)
{
	struct reader reader = {.sink = sink, .invocations = GT_UNKNOWN};
	int result = 0;

	while (result >= 0 && (result = gt_lines_next(&sink->file.lines)) > 0)
		result = read_line(&reader, sink->file.lines.text, strlen(sink->file.lines.text));
	if (!result)
		result = end_summary(&reader);
	free(reader.heading);
	free(reader.aggregates.list.items);
	return result;
}

const struct gt_importer gt_importer_ncu_text = {
	.tool = "ncu",
	.vendor = "nvidia",
	.content = GT_HOLDS_LAUNCHES,
	.groups_digits = true,
	.has_line = has_line,
	.hear = hear,
	.read = read_lines,
};
