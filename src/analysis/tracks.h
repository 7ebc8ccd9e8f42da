/* Metrics of a whole device over time, from samples. Counts become counts for each second. */
#ifndef GT_ANALYSIS_TRACKS_H
#define GT_ANALYSIS_TRACKS_H

#include "analysis/bound_metric.h"
#include "run/runfile.h"

/* One metric on one source. */
struct gt_track {
	struct gt_bound_metric metric;
	char *unit;
	const char *heading;
	size_t device;
};

/* Zeroed memory is none. */
struct gt_tracks {
	GT_ARRAY(struct gt_track) all;
	struct gt_catalogs catalogs;
};

/* One for each of the run's metrics on each source that has its counters. Close it in any case. */
int gt_tracks_open(struct gt_tracks *tracks, const struct gt_run *run);
void gt_tracks_close(struct gt_tracks *tracks);
/* `values` has what each of the run's counters counted in `ns`, or NAN. NAN if that is too few. */
gt_number gt_track_value(const struct gt_track *track, const double *values, int64_t ns);

/* `number` is the track's position, the same in each call. The times are CLOCK_REALTIME. */
typedef void gt_track_reader(void *context, const struct gt_track *track, size_t number,
			     int64_t start_ns, int64_t end_ns, gt_number value);

/* Gives the stored points, those of one track in order of time. A run with no samples has none. */
int gt_tracks_read(struct gt_runfile *file, gt_track_reader *take, void *context);

#endif
