#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define MOST_STEPS 7

struct scale {
	const char *unit;
	/* What follows the digits at each power of 1,000. */
	const char *steps[MOST_STEPS];
};

static const struct scale scales[] = {
	{"bytes", {" B", " kB", " MB", " GB", " TB", " PB", " EB"}},
	{"bytes/s", {" B/s", " kB/s", " MB/s", " GB/s", " TB/s", " PB/s"}},
	{"ns", {" ns", " us", " ms", " s"}},
	{"watts", {" W", " kW"}},
	{"celsius", {" C"}},
	{"hertz", {" Hz", " kHz", " MHz", " GHz"}},
};
static const struct scale plain_scale = {"", {"", "k", "M", "G", "T", "P", "E"}};

struct gt_label gt_scaled(gt_number value, const char *unit)
{
	const struct scale *scale = &plain_scale;
	struct gt_label label;

	if (gt_same(unit, "percent")) {
		snprintf(label.text, sizeof(label.text),
			 fabsl(value) < 1e6L ? "%.1Lf%%" : "%.3Lg%%", value);
		return label;
	}
	for (size_t i = 0; i < GT_COUNT(scales); i++)
		if (gt_same(unit, scales[i].unit))
			scale = &scales[i];
	/* Small counts are often known answers, so they keep every digit. */
	if (scale == &plain_scale && value >= 0 && value < 1e6L &&
	    (value >= 1000 || value == floorl(value)))
		return gt_grouped((uint64_t)roundl(value));

	size_t step = 0;

	for (; fabsl(value) >= 999.5L && step + 1 < MOST_STEPS && scale->steps[step + 1]; step++)
		value /= 1000;

	gt_number size = fabsl(value);
	int decimals = size >= 99.95L || (!step && value == floorl(value)) ? 0
		       : size >= 9.995L                                    ? 1
									   : 2;

	if (size >= 1e9L || (size > 0 && size < 0.1L))
		snprintf(label.text, sizeof(label.text), "%.3Lg%s", value, scale->steps[step]);
	else
		snprintf(label.text, sizeof(label.text), "%.*Lf%s", decimals, value,
			 scale->steps[step]);
	return label;
}

struct gt_label gt_grouped(uint64_t count)
{
	struct gt_label label = {""};
	char digits[24], *out = label.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	*out = '\0';
	return label;
}

struct gt_label gt_exact(gt_number value)
{
	struct gt_label label;

	/* A large report is mostly whole numbers, on which printf() would spend a tenth of its
	 * time. */
	if (value >= 0 && value <= (gt_number)UINT64_MAX && value == floorl(value)) {
		char digits[24] = "", *first = digits + sizeof(digits) - 1;

		for (uint64_t left = (uint64_t)value; left || !*first; left /= 10)
			*--first = (char)('0' + left % 10);
		memcpy(label.text, first, (size_t)(digits + sizeof(digits) - first));
		return label;
	}
	snprintf(label.text, sizeof(label.text), "%.15Lg", value);
	if (strtod(label.text, NULL) != (double)value)
		snprintf(label.text, sizeof(label.text), "%.17Lg", value);
	return label;
}

struct gt_label gt_timestamp(time_t when)
{
	struct gt_label label = {""};
	struct tm parts;

	if (gmtime_r(&when, &parts))
		strftime(label.text, sizeof(label.text), "%Y-%m-%dT%H:%M:%SZ", &parts);
	return label;
}

int gt_parse_duration(const char *text, int64_t *ns)
{
	static const struct {
		const char *suffix;
		double ns;
	} units[] = {{"", 1e9},   {"ns", 1},     {"us", 1e3},   {"ms", 1e6},   {"s", 1e9},
		     {"m", 6e10}, {"min", 6e10}, {"h", 3.6e12}, {"d", 8.64e13}};
	size_t digits = strspn(text, "0123456789.");
	char *end;
	double amount = strtod(text, &end);

	for (size_t i = 0; digits && end == text + digits && i < GT_COUNT(units); i++) {
		if (strcmp(end, units[i].suffix) != 0)
			continue;
		if (amount * units[i].ns > 1e18)
			return gt_fail("'%s' is too long; the limit is 30 years", text);
		*ns = llround(amount * units[i].ns);
		return 0;
	}
	return gt_fail("'%s' is not a time; write it like 90, 1.5s, 250ms or 10m", text);
}

int gt_parse_count(const char *text, int64_t *count)
{
	char *end;

	errno = 0;
	long long value = strtoll(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end)
		return gt_fail("'%s' is not a whole number; write it like 0 or 250", text);
	if (errno)
		return gt_fail("'%s' is too large; the limit is %" PRId64, text, INT64_MAX);
	*count = value;
	return 0;
}

struct gt_label gt_duration_text(int64_t ns)
{
	static const char *const units[] = {"ns", "us", "ms", "s"};
	struct gt_label label;
	size_t unit = 0;

	for (; unit + 1 < GT_COUNT(units) && ns % 1000 == 0; unit++)
		ns /= 1000;
	snprintf(label.text, sizeof(label.text), "%" PRId64 "%s", ns, units[unit]);
	return label;
}
