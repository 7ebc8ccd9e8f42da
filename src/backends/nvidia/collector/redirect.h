/* Turns the program's calls of a shared library's functions to ours, with no LD_PRELOAD. */
#ifndef GT_BACKENDS_NVIDIA_COLLECTOR_REDIRECT_H
#define GT_BACKENDS_NVIDIA_COLLECTOR_REDIRECT_H

#include <stdbool.h>

struct gt_redirection {
	const char *name; /* NULL ends a list */
	void *original;   /* NULL for a function that the library lacks */
	void *replacement;
};

/*
 * Reaches the libraries that are loaded now, those that come later, and later calls of dlsym().
 * It cannot reach an address that dlsym() has given already. False if some page stayed read-only.
 */
bool gt_redirect(const struct gt_redirection *list);
/* Reaches only those of the loaded libraries whose files are `chosen`. The program's is "". */
bool gt_redirect_once(const struct gt_redirection *list, bool (*chosen)(const char *file));
/* Whether a loaded library or the program is linked to a function of this name. */
bool gt_is_imported(const char *name);

#endif
