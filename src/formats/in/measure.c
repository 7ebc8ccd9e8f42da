#include "formats/in/measure.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static const struct {
	const char *word, *base;
	int shift;
} units[] = {
	{"byte", "bytes", 0},    {"bytes", "bytes", 0},
	{"B", "bytes", 0},       {"%", "percent", 0},
	{"cycle", "cycles", 0},  {"hz", "Hz", 0},
	{"Hz", "Hz", 0},         {"inst", "inst", 0},
	{"sector", "sector", 0}, {"request", "request", 0},
	{"warp", "warp", 0},     {"thread", "thread", 0},
	{"s", "ns", 9},          {"second", "ns", 9},
	{"ms", "ns", 6},         {"msecond", "ns", 6},
	{"us", "ns", 3},         {"usecond", "ns", 3},
	{"\xc2\xb5s", "ns", 3},  {"\xce\xbcs", "ns", 3},
	{"ns", "ns", 0},         {"nsecond", "ns", 0},
};

static bool look_up(const char *word, struct gt_measure *measure)
{
	for (size_t i = 0; i < GT_COUNT(units); i++) {
		if (*word != *units[i].word || strcmp(word, units[i].word) != 0)
			continue;
		snprintf(measure->base, sizeof(measure->base), "%s", units[i].base);
		measure->shift = units[i].shift;
		return true;
	}
	return false;
}

static struct gt_measure simple_measure(const char *word)
{
	static const char prefixes[] = "KMGTP";
	struct gt_measure measure = {.factor = 1};
	const char *prefix = *word ? strchr(prefixes, *word == 'k' ? 'K' : *word) : NULL;

	if (look_up(word, &measure))
		return measure;
	if (!prefix || !look_up(word + 1, &measure))
		snprintf(measure.base, sizeof(measure.base), "%s", word);
	else if (gt_same(word + 1, "B"))
		measure.factor = pow(1024, (double)(prefix - prefixes + 1));
	else
		measure.shift += 3 * (int)(prefix - prefixes + 1);
	return measure;
}

struct gt_measure gt_measure_of(const char *unit)
{
	char over[48];

	snprintf(over, sizeof(over), "%s", unit);

	char *slash = strchr(over, '/');

	if (!slash)
		return simple_measure(over);
	*slash = '\0';

	struct gt_measure top = simple_measure(over), bottom = simple_measure(slash + 1);
	bool is_rate = gt_same(bottom.base, "ns");
	struct gt_measure measure = {.shift = top.shift - bottom.shift + (is_rate ? 9 : 0),
				     .factor = top.factor / bottom.factor};

	if (is_rate && gt_same(top.base, "cycles"))
		snprintf(measure.base, sizeof(measure.base), "Hz");
	else
		snprintf(measure.base, sizeof(measure.base), "%.23s/%.23s", top.base,
			 is_rate                          ? "s"
			 : gt_same(bottom.base, "cycles") ? "cycle"
							  : bottom.base);
	return measure;
}
