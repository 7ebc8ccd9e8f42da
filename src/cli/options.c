#include "cli/options.h"

#include <string.h>

#include "base/pairs.h"
#include "base/shared/vocabulary.h"
#include "base/terminal.h"
#include "base/text.h"

int gt_read_flag(void *field, const char *text)
{
	(void)text;
	*(bool *)field = true;
	return 0;
}

int gt_read_text(void *field, const char *text)
{
	*(const char **)field = text;
	return 0;
}

int gt_read_texts(void *field, const char *text)
{
	gt_strings_add(field, text);
	return 0;
}

int gt_read_list(void *field, const char *text)
{
	struct gt_strings *list = field;
	size_t before = list->count;

	while (*(text += strspn(text, ", \t\r\n"))) {
		size_t length = 0;

		for (int depth = 0;
		     text[length] && (depth > 0 || !strchr(", \t\r\n", text[length])); length++)
			depth += (strchr("([", text[length]) != NULL) -
				 (strchr(")]", text[length]) != NULL);
		*GT_PUSH(*list) = gt_strndup(text, length);
		text += length;
	}
	return list->count > before ? 0 : gt_fail("the list is empty");
}

int gt_read_numbers(void *field, const char *text)
{
	GT_AUTO_STRINGS struct gt_strings pieces = {0};
	int failed = gt_read_list(&pieces, text);
	int64_t number;

	GT_EACH(piece, pieces) {
		failed = failed ? failed : gt_parse_count(*piece, &number);
		if (!failed)
			gt_strings_intern(field, gt_exact(number).text);
	}
	return failed;
}

int gt_read_count(void *field, const char *text)
{
	return gt_parse_count(text, field);
}

int gt_read_count_or_all(void *field, const char *text)
{
	if (!gt_same(text, "all"))
		return gt_parse_count(text, field) ? gt_fail("%s, or 'all'", gt_error()) : 0;
	*(int64_t *)field = GT_EVERY_LAUNCH;
	return 0;
}

int gt_read_duration(void *field, const char *text)
{
	return gt_parse_duration(text, field);
}

int gt_read_pair(void *field, const char *text)
{
	const char *sign = strchr(text, '=');

	if (!sign || sign == text)
		return gt_fail("'%s' is not of the form KEY=VALUE", text);

	GT_AUTO_FREE char *key = gt_strndup(text, (size_t)(sign - text));

	gt_pairs_set(field, key, sign + 1);
	return 0;
}

int gt_choose_word(const char *const *words, size_t count, const char *text)
{
	int position = gt_word_index(words, count, text);

	if (position >= 0)
		return position;

	GT_AUTO_FREE char *choices =
		gt_strings_join(&(struct gt_strings){(char **)words, count, count}, ", ");

	gt_error_set("'%s' is not one of: %s", text, choices);
	return -1;
}

int gt_read_limit(void *field, const char *text)
{
	int64_t count;

	if (gt_read_count_or_all(&count, text))
		return -1;
	*(struct gt_limit *)field =
		(struct gt_limit){true, count == GT_EVERY_LAUNCH ? GT_ALL_ROWS : (size_t)count};
	return 0;
}
