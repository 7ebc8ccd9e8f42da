/* What is at an address in a program's or library's file: functions, lines, and operators. */
#ifndef GT_RECORD_STACKS_PLACES_H
#define GT_RECORD_STACKS_PLACES_H

#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

/* Texts last until the files are closed. */
struct gt_place {
	const char *function; /* or NULL */
	const char *file;     /* of the source if `line` is known, else of the code */
	int64_t line;
};

struct gt_places {
	struct gt_place *items;
	size_t count, capacity;
};

struct gt_code_files;
struct gt_code_file;

/* Nothing is read yet. A file whose time is no longer `modified` will give no names. */
struct gt_code_file *gt_code_file(struct gt_code_files **files, const char *path, int64_t modified);
const char *gt_code_function(struct gt_code_file *file, uint64_t address);
/* Appends the place, and then those that it was inlined into. */
void gt_code_places(struct gt_code_file *file, uint64_t address, struct gt_places *places);
/* In PyTorch's library: "aten::add_" inside at::_ops::add__Tensor::call. Else NULL. */
const char *gt_code_operator(struct gt_code_file *file, uint64_t address);
/* Accepts NULL. */
void gt_code_files_close(struct gt_code_files *files);

#endif
