/* rocprofv2's text, and rocprof's raw results: Key(value) pairs, over one line or two. */
#include <ctype.h>
#include <string.h>

#include "formats/in/importer.h"
#include "formats/rocprof/amd.h"

static const char *launch_in(const char *line)
{
	const char *start = strstr(line, "Dispatch_ID(");

	start = start ? start : strstr(line, "dispatch[");
	return start && (strstr(start, "_Name(") || strstr(start, "-name(")) ? start : NULL;
}

static bool has_line(const char *line)
{
	return launch_in(line);
}

/* Cuts the next pair out of `*text`. A kernel's name is in quotes, and has brackets of its own. */
static bool next_pair(char **text, char **key, char **value)
{
	char *at = *key = *text + strspn(*text, ", \t");
	bool is_id = gt_starts_with(at, "dispatch[");

	while (isalnum((unsigned char)*at) || (*at && strchr(is_id ? "" : "_-[]", *at)))
		at++;

	char *key_end = at;

	at += strspn(at, " ");
	if (key_end == *key || *at != (is_id ? '[' : '('))
		return false;

	bool quoted = at[1] == '"';
	char *end = strstr(*value = at + 1 + quoted, quoted ? "\")" : is_id ? "]" : ")");

	if (!end)
		return false;
	*key_end = *end = '\0';
	*text = end + 1 + quoted;
	return true;
}

static int read_counter(struct gt_sink *sink, const char *name, const char *value)
{
	struct gt_quantity *counter = gt_sink_quantity(sink, name, "");

	return counter ? gt_amd_cell(sink, counter, value) : -1;
}

/* rocprof gives the times of submission, start, end and completion together. */
static void split_times(char *times, struct gt_amd_row *row)
{
	/* cppcheck-suppress ignoredReturnValue ; it is called to skip a field */
	strsep(&times, ",");
	row->fields[GT_AMD_START] = strsep(&times, ",");
	row->fields[GT_AMD_END] = strsep(&times, ",");
}

static int read_launch(struct gt_sink *sink, char *text)
{
	struct gt_amd_row row = {0};
	char *key = NULL, *value = NULL;
	enum gt_amd_field field = GT_AMD_OTHER;

	while (field != GT_AMD_COUNTER && next_pair(&text, &key, &value)) {
		field = gt_same(key, "time") ? GT_AMD_OTHER : gt_amd_field_of(key);
		if (field < GT_AMD_OTHER)
			row.fields[field] = value;
		else if (gt_same(key, "time"))
			split_times(value, &row);
	}
	if (sink->file.lines.unended && text[strspn(text, " ")] && field != GT_AMD_COUNTER) {
		gt_warn_cut_off(&sink->recorder.run, &sink->file.lines);
		return 0;
	}
	if (!row.fields[GT_AMD_NAME])
		return gt_lines_fail(&sink->file.lines,
				     "the launch has no kernel name; mend the line");
	if (gt_amd_launch(sink, &row))
		return -1;
	for (bool more = field == GT_AMD_COUNTER; more; more = next_pair(&text, &key, &value))
		if (read_counter(sink, key, value))
			return -1;
	if (sink->file.lines.unended && text[strspn(text, " ")])
		gt_warn_cut_off(&sink->recorder.run, &sink->file.lines);
	return 0;
}

/* Gives 1 if the line is one of counters. */
static int read_counters(struct gt_sink *sink, char *text)
{
	char *key, *value;
	gt_number number;
	int found = 0;

	if (*text != ',' && *text != ' ')
		return 0;
	while (next_pair(&text, &key, &value) &&
	       gt_sink_number(sink, value, NULL, &number) != GT_CELL_TEXT) {
		if (read_counter(sink, key, value))
			return -1;
		found = 1;
	}
	if (sink->file.lines.unended && text[strspn(text, " ")])
		gt_warn_cut_off(&sink->recorder.run, &sink->file.lines);
	return found;
}

static int read_lines(struct gt_sink *sink)
{
	bool in_launch = false;
	int result = 0;

	while (result >= 0 && (result = gt_lines_next(&sink->file.lines)) > 0) {
		char *start = (char *)launch_in(sink->file.lines.text);

		if (start)
			result = read_launch(sink, start);
		else
			result = in_launch && sink->current.open
					 ? read_counters(sink, sink->file.lines.text)
					 : 0;
		in_launch = start || result > 0;
	}
	return result;
}

const struct gt_importer gt_importer_rocprof_text = {
	.tool = "rocprofv2",
	.vendor = "amd",
	.content = GT_HOLDS_LAUNCHES,
	.has_line = has_line,
	.read = read_lines,
};
