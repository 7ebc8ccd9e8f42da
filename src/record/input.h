/* Gives every run of the program the standard input that the first one had. */
#ifndef GT_RECORD_INPUT_H
#define GT_RECORD_INPUT_H

#include <stdbool.h>
#include <sys/types.h>

/* Zeroed memory leaves the input alone. */
struct gt_program_input {
	bool is_file, is_stream;
	off_t start;  /* in a file */
	int saved;    /* what has been read of a stream */
	pid_t feeder; /* fills the program's pipe; 0 for none */
};

/* What is read of a pipe or socket is kept in a nameless file in `folder`. */
int gt_input_open(struct gt_program_input *input, const char *folder);
/* Sets `*descriptor` to the next run's input, which the caller closes, or to 0 for our own. */
int gt_input_rewind(struct gt_program_input *input, int *descriptor);
void gt_input_close(struct gt_program_input *input);

#endif
