/*
 * The members of a small JSON object, read in place. A trace has millions of them, most of no use
 * to us, and json-c's trees would take several times as long as all the rest.
 */
#ifndef GT_FORMATS_IN_JSON_MEMBERS_H
#define GT_FORMATS_IN_JSON_MEMBERS_H

#include <string.h>

#include "base/text.h"
#include "base/units.h"

/* A value as it is written, a string with its quotes. Zeroed memory is one that is absent. */
struct gt_json_raw {
	const char *start, *end;
};

/* Takes the next member off `rest`, which starts as a whole object. 1, 0 at its end, or -1. */
int gt_json_next_member(struct gt_json_raw *rest, struct gt_json_raw *key,
			struct gt_json_raw *value);

/* Whether it is this string, which needs no escapes. */
static inline bool gt_json_is(struct gt_json_raw raw, const char *word)
{
	size_t length = strlen(word);

	return (size_t)(raw.end - raw.start) == length + 2 && !memcmp(raw.start + 1, word, length);
}

/* Puts a string's text in `text`, and gives it. NULL for another kind of value. */
const char *gt_json_raw_text(struct gt_json_raw raw, struct gt_text *text);
/* Times 10 to the `shift`. It may be in quotes. NAN if it is no number. */
gt_number gt_json_raw_number(struct gt_json_raw raw, int shift);
/* From an array of up to three sizes. All are 0 for anything else. */
void gt_json_raw_size(struct gt_json_raw raw, uint64_t size[3]);

#endif
