/* Reads a spool while it grows. The program can scribble on it, so nothing in it is trusted. */
#ifndef GT_RECORD_SPOOL_READER_H
#define GT_RECORD_SPOOL_READER_H

#include <stdbool.h>

#include "guest/record.h"

struct gt_record {
	enum gt_record_type type;
	const void *body; /* aligned to 8 bytes; valid during the callback */
	size_t size;
	uint64_t offset; /* in its spool */
};

/* Start with {.path = ...}. */
struct gt_spool_reader {
	const char *path;
	uint64_t offset;
	uint64_t damaged; /* torn or overwritten stretches that were passed over */
	struct gt_spool_status status;
	/* From here to `offset`, no record defines anything that a later one may refer to. */
	uint64_t disposable_from;
};

typedef void gt_record_handler(void *context, const struct gt_record *record);

/*
 * Hands over the new records of at most one chunk, and says whether there may be more. While the
 * writer may be alive it waits at anything unfinished. With `final` it counts that as damage and
 * looks for whole records behind it.
 */
bool gt_spool_read(struct gt_spool_reader *reader, bool final, gt_record_handler *handle,
		   void *context);

/* Frees the disk space of what has been read, but for what a recovery would need. */
void gt_spool_trim(struct gt_spool_reader *reader);

/* Checks that the body has the layout of its type, and finds its texts. */
bool gt_record_unpack(const struct gt_record *record, const char *texts[GT_RECORD_MOST_TEXTS]);

#endif
