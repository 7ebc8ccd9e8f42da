#include "metrics/tags.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define BLANKS " \t\n"
#define INCLUDE "#include"

static void advance(struct gt_tags *tags, size_t length)
{
	for (; length; length--)
		tags->line += *tags->at++ == '\n';
}

static void skip_past(struct gt_tags *tags, const char *end)
{
	const char *found = strstr(tags->at, end);

	advance(tags, found ? (size_t)(found - tags->at) + strlen(end) : strlen(tags->at));
}

static void skip_comments(struct gt_tags *tags)
{
	for (;;) {
		advance(tags, strspn(tags->at, BLANKS));
		if (*tags->at == '#' && !gt_starts_with(tags->at, INCLUDE " \""))
			skip_past(tags, "\n");
		else if (gt_starts_with(tags->at, "<!--"))
			skip_past(tags, "-->");
		else if (gt_starts_with(tags->at, "<?"))
			skip_past(tags, "?>");
		else
			return;
	}
}

static char *read_until(struct gt_tags *tags, const char *stops)
{
	char *text = gt_strndup(tags->at, strcspn(tags->at, stops));

	advance(tags, strlen(text));
	return text;
}

/* A list goes on after a comma, and the slash of "/>" is no part of a value. */
static char *read_unquoted(struct gt_tags *tags)
{
	size_t length = strcspn(tags->at, BLANKS ">");

	while (length && tags->at[length - 1] == ',' && isspace((unsigned char)tags->at[length])) {
		length += strspn(tags->at + length, BLANKS);
		length += strcspn(tags->at + length, BLANKS ">");
	}

	char *value = gt_strndup(tags->at,
				 length - (length && gt_starts_with(tags->at + length - 1, "/>")));

	advance(tags, length);
	return value;
}

static int read_value(struct gt_tags *tags, const char *key)
{
	const char quote[] = {*tags->at, '\0'};
	bool quoted = *quote == '"' || *quote == '\'';

	if (quoted && !strchr(tags->at + 1, *quote))
		return gt_fail("%s:%zu: the quote after %s= is never closed", tags->path,
			       tags->line, key);
	advance(tags, quoted);

	GT_AUTO_FREE char *value = quoted ? read_until(tags, quote) : read_unquoted(tags);

	advance(tags, quoted);
	gt_pairs_set(&tags->attributes, key, value);
	return 0;
}

/* A word without a value is passed over: AMD's files have quotes inside quoted descriptions. */
static int read_attributes(struct gt_tags *tags)
{
	for (skip_comments(tags); *tags->at != '>'; skip_comments(tags)) {
		if (!*tags->at || *tags->at == '<')
			return gt_fail("%s:%zu: <%s is never closed with '>'", tags->path,
				       tags->tag_line, tags->name);
		if (tags->attributes.count == GT_MOST_ATTRIBUTES)
			return gt_fail("%s:%zu: a tag may have %d attributes at most", tags->path,
				       tags->tag_line, GT_MOST_ATTRIBUTES);

		GT_AUTO_FREE char *key = read_until(tags, BLANKS "=><");
		int failed = 0;

		advance(tags, strspn(tags->at, " \t"));
		if (*tags->at == '=') {
			advance(tags, 1 + strspn(tags->at + 1, " \t"));
			failed = read_value(tags, key);
		}
		if (failed)
			return -1;
	}
	advance(tags, 1);
	return 0;
}

int gt_tags_next(struct gt_tags *tags)
{
	gt_tags_free(tags);
	for (skip_comments(tags); *tags->at && !strchr("<#", *tags->at); skip_comments(tags))
		advance(tags, strcspn(tags->at, "<#"));
	if (!*tags->at)
		return 0;
	tags->tag_line = tags->line;
	if (*tags->at == '#') {
		tags->name = gt_strdup(INCLUDE);
		advance(tags, strlen(INCLUDE " "));
		return read_value(tags, "file") ? -1 : 1;
	}
	advance(tags, 1);
	tags->name = read_until(tags, BLANKS "><");
	return read_attributes(tags) ? -1 : 1;
}

void gt_tags_free(struct gt_tags *tags)
{
	gt_pairs_free(&tags->attributes);
	free(tags->name);
	tags->name = NULL;
}

bool gt_tags_start(const char *text)
{
	struct gt_tags tags = {.at = text};

	skip_comments(&tags);
	return *tags.at == '<' || *tags.at == '#';
}
