/* The shared libraries of a program, by file name without the folder. */
#ifndef GT_BACKENDS_LIBRARIES_H
#define GT_BACKENDS_LIBRARIES_H

#include <sys/types.h>

#include "base/text.h"

/* Adds those that a 64-bit ELF file is linked to. Any other file adds none. */
void gt_libraries_linked(struct gt_strings *names, const char *path);
/* Adds those that a process has mapped, and the device nodes. Fails if it does not show them. */
int gt_libraries_loaded(struct gt_strings *names, pid_t process);

struct gt_backend;

struct gt_api_use {
	const struct gt_backend *backend; /* NULL if they show nothing of its API */
	bool has_driver;                  /* the API was started, which loads a collector too */
	bool has_collector;               /* of any back end, since one API may run on another */
};

struct gt_api_use gt_api_use_of(const struct gt_backend *backend, const struct gt_strings *names);

#endif
