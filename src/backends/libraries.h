/* The shared libraries of a program, by file name without the folder. */
#ifndef GT_BACKENDS_LIBRARIES_H
#define GT_BACKENDS_LIBRARIES_H

#include <sys/types.h>

#include "base/text.h"

/* Adds those that a 64-bit ELF file is linked to. Any other file adds none. */
void gt_libraries_linked(struct gt_strings *names, const char *path);
/* Adds those that a process has loaded. */
void gt_libraries_loaded(struct gt_strings *names, pid_t process);

#endif
