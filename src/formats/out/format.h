/* The output formats. Each is one file of writers/, NAME.c, which defines gt_format_NAME. */
#ifndef GT_FORMATS_OUT_FORMAT_H
#define GT_FORMATS_OUT_FORMAT_H

#include <stdio.h>

#include "analysis/summary.h"
#include "base/terminal.h"

struct gt_format {
	const char *name;
	const char *extension; /* with its dot, or NULL */
	bool binary;
	/* The summary is at its first row. The caller checks `out` for write errors. */
	int (*write)(FILE *out, struct gt_summary *summary, const struct gt_style *style);
};

/* Ends with NULL. */
extern const struct gt_format *const gt_formats[];

/* The format of this name; with none, that of the extension of `path`; else the table. */
const struct gt_format *gt_format_choose(const char *name, const char *path);

#endif
