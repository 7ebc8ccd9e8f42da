#include "formats/in/numbers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/shared/vocabulary.h"
#include "base/text.h"

#define MOST_DIGITS 64
#define EXACT_DIGITS 19
#define MOST_GROUPS 12

static bool is_digit(char c)
{
	return (unsigned)(c - '0') < 10;
}

/* Exact up to 27, in a long double. */
static gt_number scale(uint64_t digits, int exponent)
{
	static const gt_number powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
					   1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
					   1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L};
	size_t size = (size_t)abs(exponent);

	if (!exponent)
		return (gt_number)digits;

	gt_number power = size < GT_COUNT(powers) ? powers[size] : powl(10, (gt_number)size);

	return exponent < 0 ? (gt_number)digits / power : (gt_number)digits * power;
}

/* What profilers print nearly always: digits, and perhaps a point that cannot be a group's mark. */
static bool read_plain(struct gt_notation *notation, const char *text, int shift, gt_number *value)
{
	const char *at = text;
	uint64_t digits = 0;

	for (; is_digit(*at) && at - text < EXACT_DIGITS; at++)
		digits = digits * 10 + (uint64_t)(*at - '0');
	if (at == text || (*at && *at != '.'))
		return false;
	if (*at) {
		const char *fraction = ++at, *last = at;

		for (; is_digit(*at); at++)
			last = *at == '0' ? last : at + 1;
		if (*at || at - fraction == 3 || at == fraction || last - text > EXACT_DIGITS)
			return false;
		for (; fraction < last; fraction++, shift--)
			digits = digits * 10 + (uint64_t)(*fraction - '0');
		notation->shows_point = true;
	}
	*value = scale(digits, shift);
	return true;
}

/* A number taken apart: its digits, and the marks between their groups. */
struct parts {
	char digits[MOST_DIGITS + 1], marks[MOST_GROUPS];
	int lengths[MOST_GROUPS], groups, count;
	long exponent;
	bool negative, has_exponent;
};

/* The length of a mark that only ever parts groups. */
static size_t spacer_at(const char *text)
{
	static const char *const spacers[] = {
		" ", "'", "\xc2\xa0", "\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xe2\x80\x99"};

	for (size_t i = 0; i < GT_COUNT(spacers); i++)
		if (*text == *spacers[i] && gt_starts_with(text, spacers[i]))
			return strlen(spacers[i]);
	return 0;
}

static bool take_apart(const char *text, struct parts *parts)
{
	size_t minus = gt_starts_with(text, "\xe2\x88\x92") ? 3 : *text == '-';

	parts->negative = minus;
	text += minus ? minus : *text == '+' || *text == '\'';
	for (parts->groups = 1; *text && *text != 'e' && *text != 'E';) {
		if (is_digit(*text) && parts->count < MOST_DIGITS) {
			parts->digits[parts->count++] = *text++;
			parts->lengths[parts->groups - 1]++;
			continue;
		}

		bool either = *text == '.' || *text == ',';
		size_t length = either ? 1 : spacer_at(text);

		if (!length || parts->groups == MOST_GROUPS)
			return false;
		parts->marks[parts->groups++] = (char)(either ? *text : ' ');
		text += length;
	}
	if (*text) {
		char *end;

		parts->has_exponent = true;
		parts->exponent = strtol(text + 1, &end, 10);
		if (end == text + 1 || *end || parts->exponent > 400 || parts->exponent < -400)
			return false;
	}
	return parts->count > 0;
}

/* Whether the first `count` groups are a whole number: by threes, or by twos as in India. */
static bool is_grouped(const struct parts *parts, int count)
{
	if (count == 1)
		return true;
	for (int i = 1; i < count; i++)
		if (parts->marks[i] != parts->marks[1] ||
		    (parts->lengths[i] != 3 && (parts->lengths[i] != 2 || i == count - 1)))
			return false;
	return parts->lengths[0] >= 1 && parts->lengths[0] <= 3 && parts->digits[0] != '0';
}

static void note_decimal(struct gt_notation *notation, char mark)
{
	notation->shows_point |= mark == '.';
	notation->shows_comma |= mark == ',';
}

/* The number of digits after the decimal mark, or -1 if the marks make no sense. */
static int count_decimals(struct gt_notation *notation, const struct parts *parts, const char *text)
{
	int last = parts->groups - 1;
	char mark = parts->marks[last];

	if (!last)
		return 0;

	bool whole = !parts->has_exponent && is_grouped(parts, parts->groups);
	bool fraction =
		mark != ' ' && is_grouped(parts, last) && (last == 1 || parts->marks[1] != mark);

	if (whole && fraction) {
		if (!notation->doubtful_mark) {
			notation->doubtful_mark = mark;
			snprintf(notation->doubtful, sizeof(notation->doubtful), "%.15s", text);
		}
		return mark == (notation->decimal ? notation->decimal : '.') ? 3 : 0;
	}
	if (fraction)
		note_decimal(notation, mark);
	else if (whole && mark != ' ')
		note_decimal(notation, mark == '.' ? ',' : '.');
	if (fraction)
		return parts->lengths[last];
	return whole ? 0 : -1;
}

static bool is_missing(const char *text)
{
	static const char *const words[] = {"",        "nan",    "-nan", "n/a",        "na",
					    "#n/a",    "none",   "null", "-",          "--",
					    "no data", "inf",    "-inf", "<overflow>", "<invalid>",
					    "(!) n/a", "(!) nan"};

	for (size_t i = 0; i < GT_COUNT(words); i++)
		if (!strcasecmp(text, words[i]))
			return true;
	return false;
}

enum gt_cell_kind gt_read_number(struct gt_notation *notation, const char *text, int shift,
				 gt_number *value)
{
	if (read_plain(notation, text, shift, value))
		return GT_CELL_NUMBER;

	struct parts parts = {0};
	int decimals = take_apart(text, &parts) ? count_decimals(notation, &parts, text) : -1;

	*value = NAN;
	if (decimals < 0)
		return is_missing(text) ? GT_CELL_MISSING : GT_CELL_TEXT;

	uint64_t digits = 0;
	int used = 0;

	for (; used < parts.count; used++) {
		uint64_t digit = (uint64_t)(parts.digits[used] - '0');

		if (digits > (UINT64_MAX - digit) / 10)
			break;
		digits = digits * 10 + digit;
	}
	*value = scale(digits, (int)parts.exponent + shift - decimals + parts.count - used);
	*value = parts.negative && digits ? -*value : *value;
	return isfinite((double)*value) ? GT_CELL_NUMBER : GT_CELL_MISSING;
}

int64_t gt_read_whole(const char *text)
{
	const char *at = text;
	int64_t whole = 0;

	for (; is_digit(*at) && at - text < EXACT_DIGITS - 1; at++)
		whole = whole * 10 + (*at - '0');
	if (!*at)
		return at == text ? GT_UNKNOWN : whole;

	/* A whole number has no decimals, so a mark before three digits parts groups. */
	struct gt_notation notation = {.decimal = strchr(text, ',') ? '.' : ','};
	gt_number value;

	if (gt_read_number(&notation, text, 0, &value) != GT_CELL_NUMBER || value < 0 ||
	    value > (gt_number)INT64_MAX || value != floorl(value))
		return GT_UNKNOWN;
	return (int64_t)value;
}

void gt_read_size(const char *text, uint64_t size[3])
{
	size[0] = 0;
	size[1] = size[2] = 1;
	text += strspn(text, "({[ ");
	for (int i = 0; i < 3 && is_digit(*text); i++) {
		char *end;

		size[i] = strtoull(text, &end, 10);
		text = end + strspn(end, ",;x \t");
	}
	if (text[strspn(text, ")}] ")] || !size[0] || !size[1] || !size[2] ||
	    (size[0] | size[1] | size[2]) >> 48)
		size[0] = size[1] = size[2] = 0;
}
