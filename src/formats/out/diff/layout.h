/* A comparison in words and cells, for the formats that people read. */
#ifndef GT_FORMATS_OUT_DIFF_LAYOUT_H
#define GT_FORMATS_OUT_DIFF_LAYOUT_H

#include "analysis/diff/diff.h"
#include "base/terminal.h"

enum gt_diff_cell {
	GT_DIFF_METRIC,
	GT_DIFF_BEFORE,
	GT_DIFF_AFTER,
	GT_DIFF_CHANGE,
	GT_DIFF_NOISE,
	GT_DIFF_VERDICT,
	GT_DIFF_CELLS
};

extern const char *const gt_diff_headings[GT_DIFF_CELLS];

/* Every text is printable, and is not yet escaped for any markup. */
struct gt_diff_line {
	char *cells[GT_DIFF_CELLS];
	const struct gt_change *change;
	enum gt_tint tint;
	size_t reason; /* counts from 1, and is 0 for none */
};

struct gt_diff_block {
	const char *name; /* in full, as the run has it */
	const char *brief;
	gt_number before_ns, after_ns; /* of all its launches in a run; 0 for a sum of rows */
	char *detail;                  /* its shape and launches */
	GT_ARRAY(struct gt_diff_line) lines;
	char *rest; /* on the metrics that have no line, or NULL */
};

struct gt_diff_layout {
	char *before, *after, *totals;
	char *outcome;               /* of the gates, or NULL with none */
	struct gt_strings sentences; /* of the outcome */
	bool has_failed, is_unjudged, has_points;
	GT_ARRAY(struct gt_diff_block) blocks;
	struct gt_strings came, went;
	struct gt_strings reasons; /* the cells' marks [1], [2] and so on refer to these */
	struct gt_strings remarks;
};

/* Kernels that stop a gate are shown beyond `top`. `every_metric` lists the unchanged. */
void gt_diff_layout_make(struct gt_diff_layout *layout, const struct gt_diff *diff, size_t top,
			 bool every_metric);
void gt_diff_layout_free(struct gt_diff_layout *layout);

void gt_diff_write_table(FILE *out, const struct gt_diff_layout *layout,
			 const struct gt_style *style);
void gt_diff_write_markdown(FILE *out, const struct gt_diff_layout *layout);
void gt_diff_write_html(FILE *out, const struct gt_diff_layout *layout);
void gt_diff_write_json(FILE *out, const struct gt_diff *diff);

#endif
