/* Users' text on a terminal: it stays text, and takes a known number of columns. */
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "base/secrets.h"
#include "base/text.h"

size_t gt_utf8_decode(const char *text, uint32_t *code_point)
{
	static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;

	*code_point = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;

	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & (0x7fu >> length);

	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fu);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	*code_point = code;
	return length;
}

static bool is_control(uint32_t code)
{
	bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders;
}

char *gt_printable(const char *text)
{
	struct gt_text safe = {0};

	while (*text) {
		uint32_t code;
		size_t length = gt_utf8_decode(text, &code);

		if (length && !is_control(code)) {
			gt_text_append(&safe, text, length);
			text += length;
		} else {
			gt_text_add(&safe, "\\x%02x", (unsigned char)*text++);
		}
	}
	return gt_text_take(&safe);
}

/* The process stays in the C locale, so that no number is ever printed with a decimal comma. */
static size_t character_columns(uint32_t code)
{
	static locale_t utf8;

	if (code < 0x300)
		return 1;
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	if (!utf8)
		return 1;

	locale_t before = uselocale(utf8);
	int columns = wcwidth((wchar_t)code);

	uselocale(before);
	return columns < 0 ? 1 : (size_t)columns;
}

/* Steps over one character and gives its columns. */
static size_t step(const char **text)
{
	uint32_t code;
	size_t length = gt_utf8_decode(*text, &code);

	*text += length ? length : 1;
	return character_columns(code);
}

size_t gt_columns(const char *text)
{
	size_t columns = 0;

	while (*text)
		columns += step(&text);
	return columns;
}

char *gt_fit(const char *text, size_t columns)
{
	char *safe = gt_printable(text);
	size_t left = gt_columns(safe);

	if (left <= columns || columns < 4)
		return safe;

	size_t tail_columns = (columns - 2) * 2 / 5, head_columns = columns - 2 - tail_columns;
	const char *head_end = safe, *tail = safe;

	for (size_t passed = 0; left > tail_columns;) {
		size_t width = step(&tail);

		left -= width;
		passed += width;
		if (passed <= head_columns)
			head_end = tail;
	}

	char *cut = gt_format("%.*s..%s", (int)(head_end - safe), safe, tail);

	free(safe);
	return cut;
}

char *gt_shell_line(const struct gt_strings *words)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+=.,/:@%";
	struct gt_text line = {0};

	GT_EACH(word, *words) {
		bool bare = **word && !(*word)[strspn(*word, plain)];

		gt_text_add(&line, "%s%s", word == words->items ? "" : " ", bare ? "" : "'");
		for (const char *c = *word; *c; c++) {
			if (*c == '\'')
				gt_text_add(&line, "'\\''");
			else
				gt_text_append(&line, c, 1);
		}
		if (!bare)
			gt_text_add(&line, "'");
	}
	return gt_text_take(&line);
}

void gt_say(const char *format, ...)
{
	char message[2 * GT_LONGEST_MESSAGE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);

	GT_AUTO_FREE char *redacted = gt_redact_text(message), *safe = gt_printable(redacted);

	fprintf(stderr, "gputally: %s\n", safe);
}
