/* The ways in which `watch` shows a tick. */
#ifndef GT_CLI_WATCH_VIEWS_H
#define GT_CLI_WATCH_VIEWS_H

#include <stdio.h>

#include "record/monitor.h"

#define GT_LIVE_TICKS 256

/* Zeroed memory is one that has shown nothing. Free `past`. */
struct gt_live_view {
	double (*past)[GT_LIVE_TICKS]; /* for each track, a ring */
	int lines;                     /* of the last drawing */
};

/* Sparklines. On a terminal it draws over what it drew before. */
void gt_view_live(FILE *out, const struct gt_monitor *monitor, struct gt_live_view *view);

/* These leave out what has no value in this tick. */
void gt_view_csv(FILE *out, const struct gt_monitor *monitor);
void gt_view_json_lines(FILE *out, const struct gt_monitor *monitor);
void gt_view_prometheus_time(FILE *out, const struct gt_monitor *monitor);
void gt_view_prometheus(FILE *out, const struct gt_monitor *monitor);

#endif
