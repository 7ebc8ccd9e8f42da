/* The sampling of one device while a program runs, and what goes from it into the run. */
#ifndef GT_SAMPLING_SURVEY_H
#define GT_SAMPLING_SURVEY_H

#include "sampling/attribution.h"
#include "sampling/history.h"
#include "sampling/meter.h"
#include "store/samples.h"

/* The launches of a kernel inside those of a graph. */
struct gt_graph_part {
	size_t graph, kernel;
	double launches;
};

struct gt_graph_launch {
	size_t graph, process;
	int64_t sequence;
};

/* Fill in the meter, and leave the rest zeroed. */
struct gt_survey {
	struct gt_meter meter;
	struct gt_attribution *attribution;
	GT_ARRAY(struct gt_history) histories;      /* one for each pass */
	struct gt_graph_launch *recent_graphs;      /* by sequence number */
	GT_ARRAY(struct gt_graph_part) graph_parts; /* and for each graph, one that is itself */
	struct gt_map *graph_part_positions;
	double activity_before, ns_before; /* on the device, before the program started */
	bool program_started, filtered, joined_late;
};

/* For a struct gt_feed_reader whose context is the survey. */
void gt_survey_take_window(void *context, const struct gt_window *window);
void gt_survey_take_launch(struct gt_survey *survey, const struct gt_run *run,
			   const struct gt_launch *launch);
/* Shares out what is left, and stores it all with its caveats and notices. `device` is the run's.
 */
void gt_survey_conclude(struct gt_survey *survey, struct gt_run *run, size_t device,
			struct gt_sample_writer *writer);
void gt_survey_close(struct gt_survey *survey);

/* survey_notices.c. The share of the time between launches in which others used the device, or 0.
 */
double gt_survey_other_work(const struct gt_survey *survey);
/* Says why a kernel has no estimate from some pass. */
void gt_survey_explain_miss(const struct gt_survey *survey, struct gt_run *run, size_t kernel);
void gt_survey_explain(const struct gt_survey *survey, struct gt_run *run, size_t device);

#endif
