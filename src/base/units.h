/* Numbers, times and sizes, to and from text. */
#ifndef GT_BASE_UNITS_H
#define GT_BASE_UNITS_H

#include <stdint.h>
#include <time.h>

/* Wide enough to hold any 64-bit count exactly. NAN stands for "no value". */
typedef long double gt_number;

/* Short text returned by value, so that it can stand in a printf argument list. */
struct gt_label {
	char text[48];
};

/* Three digits and a prefix: "4.19 MB", "57.8%", "1.25 ms". Prefixes are decimal. */
struct gt_label gt_scaled(gt_number value, const char *unit);
/* "20,002" */
struct gt_label gt_grouped(uint64_t count);
/* For programs to read: every digit of a whole number, and a double's worth of any other. */
struct gt_label gt_exact(gt_number value);
/* "2026-12-25T10:00:00Z" */
struct gt_label gt_timestamp(time_t when);

/* Reads "90", "1.5s", "250ms", "10m" or "2h". A bare number is seconds. */
int gt_parse_duration(const char *text, int64_t *ns);
/* A text that it reads back. */
struct gt_label gt_duration_text(int64_t ns);
/* Reads a whole number from 0 to INT64_MAX, and nothing else. */
int gt_parse_count(const char *text, int64_t *count);

static inline int64_t gt_clamp(int64_t value, int64_t low, int64_t high)
{
	if (value < low)
		return low;
	return value > high ? high : value;
}

#endif
