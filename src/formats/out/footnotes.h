/* Values as table cells, and the footnotes that explain their marks. */
#ifndef GT_FORMATS_OUT_FOOTNOTES_H
#define GT_FORMATS_OUT_FOOTNOTES_H

#include "analysis/value.h"
#include "base/terminal.h"
#include "base/text.h"
#include "metrics/qualifiers.h"

struct gt_cell {
	char text[64];
	char mark; /* after the text; a space for none */
	enum gt_tint tint;
};

struct gt_footnote {
	enum gt_state state;
	const char *why;
	struct gt_strings subjects;
};

/* Zeroed memory has none. */
struct gt_footnotes {
	GT_ARRAY(struct gt_footnote) states;
	struct gt_strings qualified[GT_QUALIFIER_COUNT]; /* the subjects of each */
	bool varies, serialised, rough;
};

/* Each notes what its cell needs explained. `subject` names the value in the footnote. */
struct gt_cell gt_value_cell(struct gt_footnotes *notes, const struct gt_value *value,
			     const char *subject);
struct gt_cell gt_time_cell(struct gt_footnotes *notes, const struct gt_times *times);

void gt_footnotes_put(FILE *out, const struct gt_style *style, const struct gt_footnotes *notes);
void gt_footnotes_free(struct gt_footnotes *notes);

#endif
