/*
 * The objects deep inside a JSON file of any size, one at a time. json-c, which parses them,
 * cannot stream, and the parsers that can refuse the NaN and Infinity that profilers write.
 */
#ifndef GT_FORMATS_IN_JSON_STREAM_H
#define GT_FORMATS_IN_JSON_STREAM_H

#include <json-c/json.h>

#include "formats/in/json_members.h"
#include "formats/in/sink.h"

#define GT_DEEPEST_JSON 32
#define GT_LARGEST_JSON_OBJECT (8 << 20)

struct gt_json_wish {
	const char *key; /* of an object, or of an array of objects; NULL ends a list */
	int (*take)(void *context, json_object *object);
	int (*take_raw)(void *context, struct gt_json_raw object); /* instead, for speed */
};

/*
 * Goes through the file at `sink->file.path`, and keeps `sink->file.lines.number` at its line.
 * `*member` counts the objects in the outermost array that it has entered. A cut-off file gives a
 * warning.
 */
int gt_json_stream(struct gt_sink *sink, const struct gt_json_wish *wishes, void *context,
		   int64_t *member);

#endif
