#include "cli/times.h"

#include <ctype.h>
#include <string.h>

#include "base/shared/clock.h"
#include "base/text.h"
#include "base/units.h"

static const struct {
	const char *pattern;
	time_t length;
} forms[] = {{"%Y-%m-%d", 86400},
	     {"%Y-%m-%dT%H:%M", 60},
	     {"%Y-%m-%dT%H:%M:%S", 1},
	     {"%Y-%m-%d %H:%M", 60},
	     {"%Y-%m-%d %H:%M:%S", 1}};

static int read_moment(struct gt_label *stamp, const char *text, bool end)
{
	int64_t age_ns;

	for (size_t i = 0; i < GT_COUNT(forms); i++) {
		struct tm parts = {0};
		const char *rest = strptime(text, forms[i].pattern, &parts);
		int day = parts.tm_mday;
		time_t when = timegm(&parts);

		/* timegm() carries 30 February into March. */
		if (rest && (!*rest || gt_same(rest, "Z")) && parts.tm_mday == day && when >= 0) {
			*stamp = gt_timestamp(when + (end ? forms[i].length : 0));
			return 0;
		}
	}
	/* A bare number could mean seconds, days or a year, and `prune` must not guess. */
	if (!*text || !isalpha((unsigned char)text[strlen(text) - 1]) ||
	    gt_parse_duration(text, &age_ns))
		return gt_fail(
			"'%s' is not an age or a date; write it like 12h, 30d, 2026-12-25 or "
			"2026-12-25T10:00 (UTC)",
			text);
	*stamp = gt_timestamp(time(NULL) - age_ns / GT_NS_PER_S + end);
	return 0;
}

int gt_read_moment(void *field, const char *text)
{
	return read_moment(field, text, false);
}

int gt_read_end_of_moment(void *field, const char *text)
{
	return read_moment(field, text, true);
}
