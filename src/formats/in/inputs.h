/* From the paths that a user gave to the files that are read, in the order of reading. */
#ifndef GT_FORMATS_IN_INPUTS_H
#define GT_FORMATS_IN_INPUTS_H

#include "formats/in/importer.h"

struct gt_import_input {
	char *name;
	char *path;   /* where its content can be read as UTF-8 */
	char *prefix; /* shared by the files of one run of rocprofv3 or nsys; else NULL */
	const struct gt_importer *importer;
	const char *format; /* what it is, if no importer reads it and we know that */
	bool in_folder;
	bool was_cut; /* its compressed data stops short */
	char decimal; /* once it is known */
	size_t position;
};

struct gt_import_inputs {
	struct gt_import_input *items;
	size_t count, capacity;
	/* The files that are not read: of no use, repeating one that is read, and unreadable. */
	struct gt_strings left_out, repeats, failures;
};

/* Release with gt_inputs_free(), also after a failure. */
int gt_inputs_find(struct gt_import_inputs *inputs, const struct gt_strings *paths,
		   const char *work_folder);
void gt_inputs_free(struct gt_import_inputs *inputs);

#endif
