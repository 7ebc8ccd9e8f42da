/* rocprofv3's command line, which Python's argparse reads, and the flags that we do not honour. */
#ifndef GT_CLI_ROCPROF_V3_FLAGS_H
#define GT_CLI_ROCPROF_V3_FLAGS_H

#include "cli/rocprof/front.h"

/* Flags that a run cannot go on without. */
extern const struct gt_refusal gt_v3_refusals[];

/*
 * Gives the words as getopt takes them: a flag's several values are joined with commas. A switch
 * that has a value is set in `settings` and left out, as is a flag that we pass over, which is
 * added to `lacked` if the user should know.
 */
int gt_v3_tidy(const struct gt_command *command, int count, char **arguments, void *settings,
	       struct gt_strings *words, struct gt_strings *lacked);
/* Whether we pass over the flag. */
bool gt_v3_pass_over(const char *flag, struct gt_strings *lacked);
/* Says what the run will lack. */
void gt_v3_tell_lacked(const struct gt_strings *lacked);

/* 1 for a yes and 0 for a no, as rocprofv3's switches take them, or -1. */
int gt_v3_truth(const char *text);

#endif
