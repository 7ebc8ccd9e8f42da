/* The HTML report: one file, with the style and scripts of data/html and the run as JSON. */
#ifndef GT_FORMATS_OUT_HTML_PAGE_H
#define GT_FORMATS_OUT_HTML_PAGE_H

#include "analysis/pivot.h"
#include "base/json_writer.h"
#include "base/terminal.h"

/* `pivot` may be NULL. `top` can only raise the number of rows. The caller checks `out` for write
 * errors. */
int gt_html_write(FILE *out, struct gt_runfile *file, const struct gt_view *view,
		  const struct gt_pivot *pivot, struct gt_limit top);

/* The member of a source's object that explains its metrics and counters. */
void gt_html_meanings(struct gt_json *json, const struct gt_summary *summary, size_t source);

/* The member with the flame graph, if the run has callers, weighed by the first of the metrics. */
int gt_html_flames(struct gt_json *json, const struct gt_summary *summary, size_t metric_count);

/* The parts that go through the launches. Each writes one member of the page's object. */

/* What they need to know of a kernel's row. */
struct gt_html_place {
	int64_t row; /* GT_UNKNOWN for a kernel that is not shown */
	int64_t timed;
	bool serialised;
	bool is_folded; /* it has no row only because there are too many */
};

/* `places` has one for each kernel of the run. */
int gt_html_launches(struct gt_json *json, struct gt_runfile *file,
		     const struct gt_html_place *places, size_t row_count);
int gt_html_timeline(struct gt_json *json, struct gt_runfile *file,
		     const struct gt_html_place *places);

#endif
