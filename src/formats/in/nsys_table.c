#include "formats/in/nsys_table.h"

#include <math.h>
#include <string.h>

#include "base/map.h"

size_t gt_nsys_column(const struct gt_csv_reader *table, const char *keys)
{
	static const char *const units[] = {"",     "ns",   "us",   "ms", "s",
					    "nsec", "usec", "msec", "sec"};
	GT_AUTO_STRINGS struct gt_strings words = {0};
	GT_AUTO_TEXT struct gt_text all = {0};

	gt_strings_split(&words, keys, " ");
	GT_EACH(word, words)
		for (size_t i = 0; i < GT_COUNT(units); i++)
			gt_text_add(&all, "%s%s%s", all.length ? " " : "", *word, units[i]);
	return gt_csv_column(table, all.data);
}

/* Early releases give nanoseconds, and say so only for the total. */
static int shift_of(const char *heading)
{
	const char *unit = strrchr(heading, '(');

	if (!unit || (unit[1] | ' ') == 'n')
		return 0;
	if ((unit[1] | ' ') == 's')
		return 9;
	return (unit[1] | ' ') == 'm' ? 6 : 3;
}

int gt_nsys_time(struct gt_sink *sink, size_t column, gt_number *ns)
{
	const struct gt_csv_reader *table = &sink->file.table;

	*ns = NAN;
	if (column == GT_NO_COLUMN)
		return 0;

	const struct gt_measure measure = {.shift = shift_of(table->header.items[column]),
					   .factor = 1};

	/* Nanoseconds are whole, so a mark in them parts groups. */
	if (!measure.shift && (*ns = (gt_number)gt_read_whole(table->cells[column])) >= 0)
		return 0;
	if (gt_sink_number(sink, table->cells[column], &measure, ns) != GT_CELL_TEXT)
		return 0;
	return gt_lines_fail(&sink->file.lines,
			     "%s is \"%.40s\", which is not a number; mend or empty it",
			     table->header.items[column], table->cells[column]);
}

bool gt_nsys_is_copy(const char *name)
{
	return strcasestr(name, "[CUDA") == name;
}

bool gt_nsys_claim(struct gt_sink *sink)
{
	GT_AUTO_FREE char *key = gt_format("nsys %s", sink->file.lines.name);
	GT_AUTO_FREE char *header = gt_strings_join(&sink->file.table.keys, " ");
	void **first = gt_map_slot(&sink->file.memos, key, strlen(key));

	if (!*first)
		*first = gt_strdup(header);
	if (gt_same(*first, header))
		return true;
	gt_run_notice(&sink->recorder.run, GT_INFO, "rows-left-out",
		      "%s has several tables of the same kernels, and only the first is read",
		      sink->file.lines.name);
	return false;
}
