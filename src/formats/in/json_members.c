#include "formats/in/json_members.h"

#include <json-c/json.h>
#include <math.h>

#include "formats/in/numbers.h"

#define LONGEST_NUMBER 63

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && (unsigned char)*at <= ' ')
		at++;
	return at;
}

/* These give the end of what starts at `at`, or NULL if it has none. */

static const char *skip_string(const char *at, const char *end)
{
	while ((at = memchr(at + 1, '"', (size_t)(end - at - 1)))) {
		size_t slashes = 0;

		while (*(at - 1 - slashes) == '\\')
			slashes++;
		if (slashes % 2 == 0)
			return at + 1;
	}
	return NULL;
}

static const char *skip_brackets(const char *at, const char *end)
{
	for (int depth = 0; at && at < end;) {
		if (*at == '"') {
			at = skip_string(at, end);
			continue;
		}
		depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
		at++;
		if (!depth)
			return at;
	}
	return NULL;
}

static const char *skip_value(const char *at, const char *end)
{
	if (*at == '"')
		return skip_string(at, end);
	if (*at == '{' || *at == '[')
		return skip_brackets(at, end);
	while (at < end && *at != ',' && *at != '}' && (unsigned char)*at > ' ')
		at++;
	return at;
}

int gt_json_next_member(struct gt_json_raw *rest, struct gt_json_raw *key,
			struct gt_json_raw *value)
{
	const char *end = rest->end, *at = skip_blanks(rest->start, end);

	if (at < end && (*at == '{' || *at == ','))
		at = skip_blanks(at + 1, end);
	else if (at < end && *at != '}')
		return -1;
	if (at == end || *at == '}')
		return 0;
	*key = (struct gt_json_raw){at, *at == '"' ? skip_string(at, end) : NULL};
	at = key->end ? skip_blanks(key->end, end) : end;
	if (at == end || *at != ':' || (at = skip_blanks(at + 1, end)) == end)
		return -1;
	*value = (struct gt_json_raw){at, skip_value(at, end)};
	rest->start = value->end;
	return value->end ? 1 : -1;
}

const char *gt_json_raw_text(struct gt_json_raw raw, struct gt_text *text)
{
	size_t length = (size_t)(raw.end - raw.start);

	if (length < 2 || *raw.start != '"')
		return NULL;
	text->length = 0;

	json_object *string = NULL;

	if (memchr(raw.start, '\\', length)) {
		GT_AUTO_FREE char *quoted = gt_strndup(raw.start, length);

		string = json_tokener_parse(quoted);
	}
	/* A path of Windows' has backslashes that escape nothing, and stays as it is. */
	if (string)
		gt_text_add(text, "%s", json_object_get_string(string));
	else
		gt_text_append(text, raw.start + 1, length - 2);
	json_object_put(string);
	return text->data;
}

gt_number gt_json_raw_number(struct gt_json_raw raw, int shift)
{
	size_t length = (size_t)(raw.end - raw.start), quotes = length > 1 && *raw.start == '"';
	struct gt_notation notation = {.decimal = '.', .doubtful_mark = '.'};
	char text[LONGEST_NUMBER + 1];
	gt_number value;

	if (!length || length > LONGEST_NUMBER)
		return NAN;
	memcpy(text, raw.start + quotes, length - 2 * quotes);
	text[length - 2 * quotes] = '\0';
	return gt_read_number(&notation, text, shift, &value) == GT_CELL_NUMBER ? value : NAN;
}

void gt_json_raw_size(struct gt_json_raw raw, uint64_t size[3])
{
	const char *at =
		raw.start && *raw.start == '[' ? skip_blanks(raw.start + 1, raw.end) : NULL;
	bool is_size = at && *at != ']';

	size[1] = size[2] = 1;
	for (int axis = 0; is_size && axis < 3 && at < raw.end - 1; axis++) {
		struct gt_json_raw side = {at, at};

		while (side.end < raw.end - 1 && *side.end != ',' && (unsigned char)*side.end > ' ')
			side.end++;

		gt_number length = gt_json_raw_number(side, 0);

		is_size = length >= 1 && length <= UINT32_MAX;
		size[axis] = is_size ? (uint64_t)(double)length : 0;
		at = skip_blanks(side.end, raw.end);
		at = skip_blanks(at + (*at == ','), raw.end);
	}
	if (!is_size)
		size[0] = size[1] = size[2] = 0;
}
