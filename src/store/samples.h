/* The samples of a run, and the estimates made from them. data/schema/samples.sql has the tables.
 */
#ifndef GT_STORE_SAMPLES_H
#define GT_STORE_SAMPLES_H

#include "store/runfile.h"

struct gt_estimate {
	int64_t kernel; /* or GT_UNKNOWN for the sum over all launches */
	size_t counter;
	double value, margin, spread, seen, launches, ns;
};

struct gt_sample {
	size_t counter;
	int64_t start_ns, end_ns;
	double value;
};

struct gt_sample_writer;

struct gt_sample_writer *gt_sample_writer_open(struct gt_runfile_writer *file);
/* A failure is kept for the closing. Both accept a NULL writer. */
void gt_sample_writer_add_estimate(struct gt_sample_writer *writer,
				   const struct gt_estimate *estimate);
void gt_sample_writer_add_sample(struct gt_sample_writer *writer, const struct gt_sample *sample);
/* Fails for a NULL writer too. */
int gt_sample_writer_close(struct gt_sample_writer *writer);

/* A run that was not sampled has none. Estimates come in order of kernel, and samples as stored. */
int gt_estimates_read(struct gt_runfile *file,
		      void (*take)(void *context, const struct gt_estimate *estimate),
		      void *context);
int gt_samples_read(struct gt_runfile *file,
		    void (*take)(void *context, const struct gt_sample *sample), void *context);
/* Adds the estimates of `part`, if any. The arrays turn its positions into the merged run's. */
int gt_estimates_merge(struct gt_runfile_writer *merged, struct gt_runfile *part,
		       const size_t *kernels, const size_t *counters);

#endif
