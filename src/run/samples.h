/* The samples of a run, and the estimates made from them. schema/samples.sql has the tables. */
#ifndef GT_RUN_SAMPLES_H
#define GT_RUN_SAMPLES_H

#include "run/runfile.h"
#include "run/writer.h"

struct gt_estimate {
	int64_t kernel; /* or GT_UNKNOWN for the sum over all launches */
	size_t counter;
	double value, margin, spread, seen, launches, ns;
	int64_t class; /* of its launches' times, or GT_UNKNOWN for all of the kernel's */
	bool exact;    /* every one of them had its samples to itself */
};

struct gt_sample {
	size_t counter;
	int64_t start_ns, end_ns;
	double value;
};

void gt_write_estimate(struct gt_writer *writer, const struct gt_estimate *estimate);
void gt_write_sample(struct gt_writer *writer, const struct gt_sample *sample);

/* A run that was not sampled has none. Estimates come in order of kernel, and samples as stored. */
int gt_estimates_read(struct gt_runfile *file,
		      void (*take)(void *context, const struct gt_estimate *estimate),
		      void *context);
int gt_samples_read(struct gt_runfile *file,
		    void (*take)(void *context, const struct gt_sample *sample), void *context);

/* Before they are all written anew. */
void gt_drop_estimates(struct gt_writer *writer);

#endif
