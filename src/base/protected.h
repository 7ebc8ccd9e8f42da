/* The files that this command reads, which none of its outputs may replace. */
#ifndef GT_BASE_PROTECTED_H
#define GT_BASE_PROTECTED_H

/* A path that names no file is passed over. "-" is standard input. */
void gt_protect_input(const char *path);
/* Fails if `output` is one of them, under any name. */
int gt_check_not_input(const char *output);

#endif
