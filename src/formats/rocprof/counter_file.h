/* rocprof's and rocprofv3's input files, in text, XML, YAML or JSON, and plain lists of names. */
#ifndef GT_FORMATS_ROCPROF_COUNTER_FILE_H
#define GT_FORMATS_ROCPROF_COUNTER_FILE_H

#include "base/memory.h"
#include "base/pairs.h"

#define GT_MOST_FILE_COUNTERS 20000
#define GT_MOST_FILE_JOBS 1000

struct gt_listed_counter {
	char *name;   /* as it is written, without :device=N */
	char *metric; /* the same, but that SQ_ACCUM_PREV is the accumulation that it means there */
	int64_t device; /* or GT_UNKNOWN for all */
	size_t line;
};

/* One run of the original tool: a pmc line, or an entry of `jobs`. */
struct gt_job {
	GT_ARRAY(struct gt_listed_counter) counters;
	struct gt_pairs options; /* its other keys; a list's items are parted by commas */
	size_t line;
};

struct gt_counter_file {
	GT_ARRAY(struct gt_job) jobs;
	struct gt_pairs
		filters; /* range, gpu, kernel, hip, hsa and trace, where they are not empty */
	bool structured; /* it is YAML or JSON */
	size_t counter_count;
};

/* Tells the form by content. Release the file also after a failure. */
int gt_counter_file_read(struct gt_counter_file *file, const char *path);
/* Adds the names in `text`, parted by blanks or commas, to the last job. */
int gt_counter_file_add(struct gt_counter_file *file, const char *text, const char *path,
			size_t line);
void gt_counter_file_free(struct gt_counter_file *file);

/* rocprof's `range`: "3:9" is launches 3 to 8, "3:" is 3 on, and "3" is 3 alone. */
int gt_counter_file_range(const char *text, int64_t *skip, int64_t *count);
/* rocprof's `kernel`, a list of parts of names, as a regular expression. The caller frees it. */
char *gt_counter_file_pattern(const char *parts);

#endif
