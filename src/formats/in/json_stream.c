#include "formats/in/json_stream.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define BLOCK_SIZE (256 << 10)
#define LONGEST_KEY 40
/* The file, its array of processes, and one process. */
#define MEMBER_DEPTH 3
/* Wishes are for its parts, and theirs. */
#define DEEPEST_WISH 4

struct scanner {
	struct gt_lines *lines;
	void *context;
	int64_t *member;
	const struct gt_json_wish *wishes, *wish; /* the one whose value we are in */
	int depth, wish_depth, object_depth;      /* the last is 0 outside a wanted object */
	bool in_array;                            /* the second level is an array */
	bool in_string, escaped;
	char key[LONGEST_KEY];
	size_t key_length;
	/* A wanted object is in the block from `object_start`, after what earlier blocks had of it.
	 */
	const char *object_start;
	struct gt_text earlier;
};

/* Goes to the end of the string, or of the block. */
static const char *read_string(struct scanner *scanner, const char *at, const char *end)
{
	const char *start = at;

	while (at < end && scanner->in_string) {
		/* Most are too short for strcspn() to pay. */
		while (!scanner->escaped && *at != '"' && *at != '\\' && *at)
			at++;
		if (at == end)
			break;
		scanner->in_string = scanner->escaped || *at != '"';
		scanner->escaped = !scanner->escaped && *at == '\\';
		at++;
	}
	if (scanner->wish)
		return at;
	for (; start < at - !scanner->in_string && scanner->key_length < LONGEST_KEY - 1; start++)
		scanner->key[scanner->key_length++] = *start;
	return at;
}

static int enter(struct scanner *scanner, const char *bracket)
{
	if (!scanner->wish && scanner->depth <= DEEPEST_WISH) {
		scanner->key[scanner->key_length] = '\0';
		for (const struct gt_json_wish *wish = scanner->wishes; wish->key; wish++)
			if (gt_same(wish->key, scanner->key))
				scanner->wish = wish;
		scanner->wish_depth = scanner->depth + 1;
	}
	if (++scanner->depth > GT_DEEPEST_JSON)
		return gt_lines_fail(scanner->lines, "the limit is %d levels of nesting",
				     GT_DEEPEST_JSON);
	if (scanner->wish && !scanner->object_depth && *bracket == '{') {
		scanner->object_depth = scanner->depth;
		scanner->object_start = bracket;
		scanner->earlier.length = 0;
	}
	*scanner->member += scanner->depth == MEMBER_DEPTH && scanner->in_array;
	scanner->in_array = scanner->depth == 2 ? *bracket == '[' : scanner->in_array;
	scanner->key_length = 0;
	return 0;
}

static int keep_part(struct scanner *scanner, const char *end)
{
	gt_text_append(&scanner->earlier, scanner->object_start,
		       (size_t)(end - scanner->object_start));
	if (scanner->earlier.length > GT_LARGEST_JSON_OBJECT)
		return gt_lines_fail(scanner->lines,
				     "an entry of %s is larger than the limit of %d MiB",
				     scanner->wish->key, GT_LARGEST_JSON_OBJECT >> 20);
	return 0;
}

static int hand_over(struct scanner *scanner, const char *end)
{
	const struct gt_json_wish *wish = scanner->wish;
	const struct gt_text *whole = &scanner->earlier;
	enum json_tokener_error error;

	if (wish->take_raw && !whole->length)
		return wish->take_raw(scanner->context,
				      (struct gt_json_raw){scanner->object_start, end});
	if (keep_part(scanner, end))
		return -1;
	if (wish->take_raw)
		return wish->take_raw(
			scanner->context,
			(struct gt_json_raw){whole->data, whole->data + whole->length});

	json_object *object = json_tokener_parse_verbose(whole->data, &error);
	int failed = object ? wish->take(scanner->context, object)
			    : gt_lines_fail(scanner->lines, "an entry of %s is not valid JSON: %s",
					    wish->key, json_tokener_error_desc(error));

	json_object_put(object);
	return failed;
}

static int leave(struct scanner *scanner, const char *bracket)
{
	int failed = 0;

	if (!scanner->depth)
		return gt_lines_fail(scanner->lines, "a bracket closes that was not opened");
	if (scanner->depth == scanner->object_depth) {
		failed = hand_over(scanner, bracket + 1);
		scanner->object_depth = 0;
	}
	if (scanner->depth-- == scanner->wish_depth)
		scanner->wish = NULL;
	return failed;
}

/* A NUL follows the block. */
static int scan(struct scanner *scanner, const char *block, const char *end)
{
	static const bool matters[256] = {['\0'] = true, ['\n'] = true, ['"'] = true, [','] = true,
					  ['{'] = true,  ['}'] = true,  ['['] = true, [']'] = true};
	int failed = 0;

	scanner->object_start = block;
	for (const char *at = read_string(scanner, block, end); at < end && !failed;) {
		while (!matters[(unsigned char)*at])
			at++;

		const char *mark = at++;

		if (*mark == '"') {
			scanner->in_string = true;
			scanner->key_length = 0;
			at = read_string(scanner, at, end);
		} else if (*mark == ',') {
			scanner->key_length = 0;
		} else if (*mark == '\n') {
			scanner->lines->number++;
		} else if (*mark == '{' || *mark == '[') {
			failed = enter(scanner, mark);
		} else if (*mark) {
			failed = leave(scanner, mark);
		}
	}
	return failed || !scanner->object_depth ? failed : keep_part(scanner, end);
}

int gt_json_stream(struct gt_sink *sink, const struct gt_json_wish *wishes, void *context,
		   int64_t *member)
{
	struct scanner scanner = {
		.lines = &sink->file.lines, .context = context, .member = member, .wishes = wishes};
	FILE *file = fopen(sink->file.path, "re");
	GT_AUTO_FREE char *block = gt_realloc(NULL, BLOCK_SIZE + 1, 1);
	int failed = 0;

	if (!file)
		return gt_fail("cannot read %s: %s", sink->file.lines.name, strerror(errno));
	sink->file.lines.number = 1;
	*member = 0;
	while (!failed && !feof(file) && !ferror(file)) {
		size_t length = fread(block, 1, BLOCK_SIZE, file);

		block[length] = '\0';
		failed = scan(&scanner, block, block + length);
	}
	if (!failed && ferror(file))
		failed = gt_fail("cannot read %s: %s", sink->file.lines.name, strerror(errno));
	if (!failed && scanner.depth)
		gt_warn_cut_off(&sink->recorder.run, &sink->file.lines);
	fclose(file);
	free(scanner.earlier.data);
	return failed;
}
