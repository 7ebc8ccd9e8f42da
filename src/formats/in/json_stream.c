#include "formats/in/json_stream.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_KEY 40
/* The file, its array of processes, and one process. */
#define MEMBER_DEPTH 3
/* Wishes are for its parts, and theirs. */
#define DEEPEST_WISH 4

struct scanner {
	struct gt_sink *sink;
	FILE *file;
	const struct gt_json_wish *wishes, *wish; /* the one whose value we are in */
	int depth, wish_depth, object_depth;      /* the last is 0 outside a wanted object */
	bool in_array;                            /* the second level is an array */
	char key[LONGEST_KEY];
	struct gt_text object;
};

static int next_byte(struct scanner *scanner)
{
	int byte = getc_unlocked(scanner->file);
	struct gt_text *object = &scanner->object;

	scanner->sink->file.lines.number += byte == '\n';
	if (!scanner->object_depth || byte == EOF || object->length > GT_LARGEST_JSON_OBJECT)
		return byte;
	if (object->length + 1 < object->capacity)
		object->data[object->length++] = (char)byte;
	else
		gt_text_append(object, &(char){(char)byte}, 1);
	return byte;
}

static void read_string(struct scanner *scanner)
{
	size_t length = 0;

	for (int byte; (byte = next_byte(scanner)) != '"' && byte != EOF;) {
		if (byte == '\\')
			byte = next_byte(scanner);
		if (length < LONGEST_KEY - 1)
			scanner->key[length++] = (char)byte;
	}
	scanner->key[length] = '\0';
}

static int enter(struct scanner *scanner, int bracket)
{
	if (!scanner->wish && scanner->depth <= DEEPEST_WISH) {
		for (const struct gt_json_wish *wish = scanner->wishes; wish->key; wish++)
			if (gt_same(wish->key, scanner->key))
				scanner->wish = wish;
		scanner->wish_depth = scanner->depth + 1;
	}
	if (++scanner->depth > GT_DEEPEST_JSON)
		return gt_lines_fail(&scanner->sink->file.lines,
				     "the limit is %d levels of nesting", GT_DEEPEST_JSON);
	if (scanner->wish && !scanner->object_depth && bracket == '{') {
		scanner->object_depth = scanner->depth;
		scanner->object.length = 0;
		gt_text_append(&scanner->object, "{", 1);
	}
	return 0;
}

static int hand_over(struct scanner *scanner, void *context)
{
	struct gt_lines *lines = &scanner->sink->file.lines;
	enum json_tokener_error error;

	if (scanner->object.length > GT_LARGEST_JSON_OBJECT)
		return gt_lines_fail(lines, "an entry of %s is larger than the limit of %d MiB",
				     scanner->wish->key, GT_LARGEST_JSON_OBJECT >> 20);
	scanner->object.data[scanner->object.length] = '\0';

	json_object *object = json_tokener_parse_verbose(scanner->object.data, &error);
	int failed = object ? scanner->wish->take(context, object)
			    : gt_lines_fail(lines, "an entry of %s is not valid JSON: %s",
					    scanner->wish->key, json_tokener_error_desc(error));

	json_object_put(object);
	return failed;
}

static int leave(struct scanner *scanner, void *context)
{
	int failed = 0;

	if (!scanner->depth)
		return gt_lines_fail(&scanner->sink->file.lines,
				     "a bracket closes that was not opened");
	if (scanner->depth == scanner->object_depth) {
		failed = hand_over(scanner, context);
		scanner->object_depth = 0;
	}
	if (scanner->depth-- == scanner->wish_depth)
		scanner->wish = NULL;
	return failed;
}

int gt_json_stream(struct gt_sink *sink, const struct gt_json_wish *wishes, void *context,
		   int64_t *member)
{
	struct scanner scanner = {
		.sink = sink, .file = fopen(sink->file.path, "re"), .wishes = wishes};
	int failed = 0;

	if (!scanner.file)
		return gt_fail("cannot read %s: %s", sink->file.lines.name, strerror(errno));
	sink->file.lines.number = 1;
	*member = 0;
	for (int byte; !failed && (byte = next_byte(&scanner)) != EOF;) {
		if (byte == '"') {
			read_string(&scanner);
		} else if (byte == '{' || byte == '[') {
			failed = enter(&scanner, byte);
			*member += scanner.depth == MEMBER_DEPTH && scanner.in_array;
			scanner.in_array = scanner.depth == 2 ? byte == '[' : scanner.in_array;
			*scanner.key = '\0';
		} else if (byte == '}' || byte == ']') {
			failed = leave(&scanner, context);
		} else if (byte == ',') {
			*scanner.key = '\0';
		}
	}
	if (!failed && ferror(scanner.file))
		failed = gt_fail("cannot read %s: %s", sink->file.lines.name, strerror(errno));
	if (!failed && scanner.depth)
		gt_warn_cut_off(&sink->recorder.run, &sink->file.lines);
	fclose(scanner.file);
	free(scanner.object.data);
	return failed;
}
