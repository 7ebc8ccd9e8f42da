#include "formats/in/nvprof.h"

#include <ctype.h>

int64_t gt_nvprof_device(struct gt_sink *sink, const char *text)
{
	const char *bracket = strrchr(text, '(');
	int64_t number = bracket ? strtoll(bracket + 1, NULL, 10) : 0;
	struct gt_device *device = gt_sink_describe(sink, number < 0 ? 0 : number);

	if (!device->name && bracket && bracket - text > 1) {
		device->name = gt_strndup(text, (size_t)(bracket - text - 1));
		gt_pairs_set(&device->properties, "wave_size", "32");
	}
	return number;
}

int gt_nvprof_unit(struct gt_sink *sink, size_t column, struct gt_measure *measure)
{
	const char *cell = gt_csv_cell(&sink->file.table, column);
	struct gt_measure given = gt_measure_of(cell);

	if (gt_nvprof_is_blank(cell) || isdigit((unsigned char)*cell))
		return 0;
	if (*measure->base && (!gt_same(measure->base, given.base) ||
			       measure->shift != given.shift || measure->factor != given.factor))
		return gt_lines_fail(&sink->file.lines,
				     "two rows give %s different units; keep only nvprof's own",
				     sink->file.table.header.items[column]);
	*measure = given;
	return 0;
}

bool gt_nvprof_value(struct gt_sink *sink, const char *text, struct gt_measure *measure,
		     gt_number *value)
{
	enum gt_cell_kind kind = gt_sink_number(sink, text, measure, value);
	const char *level = strchr(text, '(');
	const char *start = level ? level + 1 : text;
	size_t length = strspn(start, "+-0123456789., ");

	if (kind != GT_CELL_TEXT || !length)
		return kind == GT_CELL_NUMBER;

	GT_AUTO_FREE char *digits = gt_strndup(start, length);

	if (!level)
		*measure = gt_measure_of(start + length);
	kind = gt_sink_number(sink, gt_trim(digits), measure, value);
	return kind == GT_CELL_NUMBER;
}
