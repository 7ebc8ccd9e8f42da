#include "formats/out/format.h"

#include <string.h>

#define GT_FORMAT(name) extern const struct gt_format gt_format_##name;
#include "formats.inc"
#undef GT_FORMAT

const struct gt_format *const gt_formats[] = {
#define GT_FORMAT(name) &gt_format_##name,
#include "formats.inc" /* NOLINT(readability-duplicate-include) */
	NULL,
};

const struct gt_format *gt_format_choose(const char *name, const char *path)
{
	const char *extension = path ? strrchr(path, '.') : NULL;
	struct gt_text names = {0};

	for (const struct gt_format *const *format = gt_formats; *format; format++)
		if (name ? gt_same((*format)->name, name)
			 : extension && (*format)->extension &&
				    strcasecmp((*format)->extension, extension) == 0)
			return *format;
	if (!name)
		return &gt_format_table;
	for (const struct gt_format *const *format = gt_formats; *format; format++)
		gt_text_add(&names, "%s%s", names.length ? ", " : "", (*format)->name);
	gt_error_set("there is no format '%s'; choose from %s", name, names.data);
	free(names.data);
	return NULL;
}
