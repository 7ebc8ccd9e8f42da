/* Puts together what files give in pieces: the rows of one launch, and the passes of one program.
 */
#ifndef GT_IMPORT_JOIN_H
#define GT_IMPORT_JOIN_H

#include "import/sink.h"

/* Numbers the passes of the sink's parts, and says whether there is anything to join. */
bool gt_join_is_needed(struct gt_sink *sink);
/*
 * Makes `path` of the pieces in `pieces_path`, with a new writer for the sink. `unmatched` gets
 * a flag for each kernel whose passes differ in their launches; the caller frees it.
 */
int gt_join_pieces(struct gt_sink *sink, const char *pieces_path, const char *path,
		   bool **unmatched);

#endif
