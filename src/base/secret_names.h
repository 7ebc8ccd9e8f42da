/* What a name says of its value, and what a value's own form says. For secrets.c. */
#ifndef GT_BASE_SECRET_NAMES_H
#define GT_BASE_SECRET_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum gt_secrecy {
	GT_NO_SECRET,
	GT_SECRET_IF_RANDOM, /* "--key" may be that of a sort */
	GT_SECRET
};

enum gt_secrecy gt_secrecy_of(const char *name, size_t length);
/* Whether it has a long stretch of letters that are mixed with digits, or in case. */
bool gt_looks_random(const char *text, size_t length);
bool gt_is_token(const char *text, size_t length);

#endif
