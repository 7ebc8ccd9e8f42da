/* From the paths that a user gave to the files that are read, in the order of reading. */
#ifndef GT_FORMATS_IN_INPUTS_H
#define GT_FORMATS_IN_INPUTS_H

#include "formats/in/importer.h"

struct gt_import_input {
	char *name;
	char *path;   /* where its content can be read as UTF-8 */
	char *prefix; /* shared by the files of one rocprofv3 process; else NULL */
	const struct gt_importer *importer;
	bool in_folder;
	char decimal; /* once it is known */
	size_t position;
};

struct gt_import_inputs {
	struct gt_import_input *items;
	size_t count, capacity;
	struct gt_strings left_out; /* files of a folder that are in no known format */
};

/* Release with gt_inputs_free(), also after a failure. */
int gt_inputs_find(struct gt_import_inputs *inputs, const struct gt_strings *paths,
		   const char *work_folder);
void gt_inputs_free(struct gt_import_inputs *inputs);

#endif
