/* What can come next on a command line, for the shells' completion. */
#ifndef GT_CLI_SUGGEST_H
#define GT_CLI_SUGGEST_H

#include "base/text.h"

/* `words` follow "gputally", and the last is being typed. None found means a file's name. */
void gt_suggest(struct gt_strings *found, const struct gt_strings *words);

#endif
