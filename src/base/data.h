/* The files of data/, which the build puts inside the command. */
#ifndef GT_BASE_DATA_H
#define GT_BASE_DATA_H

#include <stddef.h>

struct gt_data_file {
	const char *path; /* below data/ */
	const char *text; /* ends with a NUL at `end` */
	const char *end;
};

/* In path order. The last entry has a NULL path. */
extern const struct gt_data_file gt_data_files[];

const struct gt_data_file *gt_data_find(const char *path);

#endif
