#include "formats/in/unread.h"

#include <string.h>

#include "formats/in/database.h"

static const struct gt_yaml *list(const struct gt_yaml *format, const char *key)
{
	static const struct gt_yaml none;
	const struct gt_yaml *found = gt_yaml_child(format, key);

	return found ? found : &none;
}

/* Its position among the formats plus 1, or 0. */
static int find_by_table(struct gt_sink *sink, sqlite3 *database, void *context)
{
	const struct gt_yaml *formats = gt_yaml_child(sink->facts, "unread");

	(void)context;
	GT_EACH(format, formats->children)
		GT_EACH(table, list(format, "tables")->children)
			if (gt_database_has(database, table->text, NULL))
				return (int)(format - formats->children.items) + 1;
	return 0;
}

static bool starts_with_hex(const struct gt_lines *lines, const char *hex)
{
	for (size_t i = 0; *hex; i++, hex += 2)
		if (i == lines->end || (unsigned char)lines->buffer[i] !=
					       strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16))
			return false;
	return true;
}

static bool is_of(const struct gt_lines *lines, const struct gt_yaml *format)
{
	GT_EACH(magic, list(format, "magic")->children)
		if (starts_with_hex(lines, magic->text))
			return true;
	GT_EACH(text, list(format, "holds")->children)
		if (memmem(lines->buffer, lines->end, text->text, strlen(text->text)))
			return true;
	return gt_matches_any(gt_yaml_child(format, "names"), basename(lines->name));
}

const char *gt_explain_unread(struct gt_sink *sink)
{
	const struct gt_lines *lines = &sink->file.lines;
	const struct gt_yaml *formats = gt_yaml_child(sink->facts, "unread"), *found = NULL;
	int position = gt_is_database(lines->buffer, lines->end)
			       ? gt_read_database(sink, find_by_table, NULL)
			       : 0;

	if (position < 0)
		return NULL;
	if (position)
		found = &formats->children.items[position - 1];
	GT_EACH(format, formats->children)
		found = found || !is_of(lines, format) ? found : format;
	if (!lines->end)
		gt_error_set("%s is empty; the profiler may have died before it wrote",
			     lines->name);
	else if (found)
		gt_error_set("%s is %s, which gputally does not read; %s", lines->name,
			     gt_yaml_text(found, "is"), gt_yaml_text(found, "remedy"));
	else if (strstr(lines->buffer, "ERR_NVGPUCTRPERM") ||
		 strstr(lines->buffer, "No kernels were profiled"))
		gt_error_set("%s holds no results: the profiler says there that it counted nothing",
			     lines->name);
	else
		gt_error_set("%s is not a run file, and has no table of kernels that gputally "
			     "knows; it imports " GT_IMPORTED_TOOLS,
			     lines->name);
	return lines->end ? gt_yaml_text(found, "is") : "empty";
}
