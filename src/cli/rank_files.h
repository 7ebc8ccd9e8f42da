/* The names of files that the ranks of a job write, and what a run notes of its job. */
#ifndef GT_CLI_RANK_FILES_H
#define GT_CLI_RANK_FILES_H

#include "cli/output.h"
#include "run/model.h"

/*
 * Puts this process's rank, host and pid for %r, %h and %p in the path, and adds the rank to a name
 * that other ranks would share. False if the path is not one for this process alone.
 */
bool gt_output_personalise(struct gt_output *output);
/* Puts a dot and `part` before the path's extension. */
void gt_output_qualify(struct gt_output *output, const char *part);
void gt_note_job(struct gt_run *run);

#endif
