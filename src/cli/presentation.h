/* From a run file to a report, for every command that shows one. */
#ifndef GT_CLI_PRESENTATION_H
#define GT_CLI_PRESENTATION_H

#include "cli/output.h"
#include "formats/out/format.h"
#include "metrics/custom.h"

/* How a run is shown. Zeroed memory is the default. */
struct gt_presentation {
	struct gt_output output;
	struct gt_view view;
	struct gt_definitions definitions; /* to add to those of the run */
	const char *pivot;                 /* the axis of `report --pivot` */
	struct gt_limit top, advice;
	bool strict;
	const struct gt_format *format;
};

/* -f, -o, --by, --top and --strict. */
extern const struct gt_option gt_presentation_options[];
/* -e, -k and -d, for a struct gt_view. */
extern const struct gt_option gt_view_options[];

int gt_presentation_open(struct gt_presentation *presentation, FILE *by_default);
/* Writes the report, and closes the output. */
int gt_write_report(struct gt_presentation *presentation, struct gt_runfile *file);
/* The same, with its warnings. Gives 1 when it is written but --strict is not met. */
int gt_present(struct gt_presentation *presentation, struct gt_runfile *file);
/* Whether it shows launches one by one. */
bool gt_presentation_lists_launches(const struct gt_presentation *presentation);
void gt_presentation_free(struct gt_presentation *presentation);

#endif
