/* Writes JSON as a stream, so that its size costs no memory. */
#ifndef GT_BASE_JSON_WRITER_H
#define GT_BASE_JSON_WRITER_H

#include <stdbool.h>
#include <stdio.h>

#include "base/pairs.h"
#include "base/text.h"
#include "base/units.h"

/* Start with {.out = ...}. Levels down to `spread` have one member a line. */
struct gt_json {
	FILE *out;
	int spread, depth;
	bool has_member;
};

/* `key` is NULL inside an array and at the top. `bracket` is the character to write. */
void gt_json_open(struct gt_json *json, const char *key, char bracket);
void gt_json_close(struct gt_json *json, char bracket);
/* NULL is null. Bytes that are not UTF-8 become U+FFFD. It is safe inside an HTML script. */
void gt_json_text(struct gt_json *json, const char *key, const char *text);
/* NAN is null. */
void gt_json_number(struct gt_json *json, const char *key, gt_number number);
/* GT_UNKNOWN is null. */
void gt_json_integer(struct gt_json *json, const char *key, int64_t number);
void gt_json_boolean(struct gt_json *json, const char *key, bool truth);
void gt_json_strings(struct gt_json *json, const char *key, const struct gt_strings *list);
void gt_json_pairs(struct gt_json *json, const char *key, const struct gt_pairs *pairs);

/* Three sizes, or null when the first is 0. */
void gt_json_size(struct gt_json *json, const char *key, const uint64_t size[3]);

#endif
