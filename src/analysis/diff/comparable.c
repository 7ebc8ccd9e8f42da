/* When two numbers under one name do not answer the same question. */
#include <math.h>
#include <string.h>

#include "analysis/diff/diff.h"
#include "metrics/facts.h"

/* What must be equal on two chips for a count to have the same grain on both. */
static const struct {
	const char *metric, *fact;
	bool same_vendor;
} grains[] = {
	{"waves", "wave_size", false},
	{"instructions", "wave_size", true},
	{"shared_bank_conflicts", "wave_size", true},
	{"cycles", NULL, true},
	{"l1_requests", "l2_request_bytes", true},
	{"l1_hits", "l2_request_bytes", true},
	{"l1_misses", "l2_request_bytes", true},
	{"l2_requests", "l2_request_bytes", true},
	{"l2_hits", "l2_request_bytes", true},
	{"l2_misses", "l2_request_bytes", true},
};

static gt_number fact_of(const struct gt_subject *subject, const char *name)
{
	struct gt_facts facts =
		gt_facts_of(subject->device, &subject->run->sources.items[subject->source]);

	return gt_fact(&facts, name);
}

static bool grains_differ(const struct gt_subject *before, const struct gt_subject *after,
			  const char *name)
{
	bool same_vendor = gt_same(before->device->vendor, after->device->vendor);
	bool same_chip = same_vendor && gt_same(before->chip, after->chip) &&
			 gt_same(before->device->arch, after->device->arch);

	for (size_t i = 0; i < GT_COUNT(grains); i++) {
		if (!gt_same(name, grains[i].metric))
			continue;
		if (same_chip && (before->device->arch || !grains[i].fact))
			return false;
		if (!grains[i].fact || (grains[i].same_vendor && !same_vendor))
			return true;

		gt_number first = fact_of(before, grains[i].fact),
			  second = fact_of(after, grains[i].fact);

		return isnan(first) || isnan(second) ? !same_chip : first != second;
	}
	return false;
}

static char *why_times_differ(const struct gt_subject *before, const struct gt_subject *after,
			      bool is_time)
{
	if (before->mixed || after->mixed)
		return gt_strdup("the runs of one side differ in device, clock state or mode");
	if (before->clock_state && after->clock_state &&
	    !gt_same(before->clock_state, after->clock_state))
		return gt_format("the clock state was %s before, and %s after", before->clock_state,
				 after->clock_state);
	if (before->mode && after->mode && before->mode != after->mode)
		return gt_format("the mode was %s before, and %s after",
				 gt_mode_names[before->mode], gt_mode_names[after->mode]);
	if (is_time && before->serialised != after->serialised)
		return gt_format("%s, it was timed only while it was counted, and so ran alone",
				 before->serialised ? "before" : "after");
	return NULL;
}

static char *why_missing(const struct gt_figure *figure, const char *when)
{
	char *why = gt_format("%s, it is %s: %s", when, gt_state_names[figure->state],
			      figure->why ? figure->why : "no reason is recorded");
	char *underscore = strstr(why, "not_collected");

	if (underscore)
		underscore[3] = ' ';
	return why;
}

char *gt_why_not_comparable(const struct gt_subject *before, const struct gt_subject *after,
			    size_t metric, const char *name)
{
	const struct gt_figure *first = &before->figures[metric], *second = &after->figures[metric];

	if (isnan(first->estimate.value))
		return why_missing(first,
				   isnan(second->estimate.value) && first->state == second->state
					   ? "on both sides"
					   : "before");
	if (isnan(second->estimate.value))
		return why_missing(second, "after");
	if (!gt_same(first->unit, second->unit))
		return gt_format("its unit was %s before, and %s after", first->unit, second->unit);
	if ((first->state == GT_SIMULATED) != (second->state == GT_SIMULATED))
		return gt_strdup("one side is from the cache model, and the other from hardware");
	if (gt_starts_with(name, "l2_") && before->mode != after->mode)
		return gt_strdup("sampling and exact counting see the L2 in different grains");
	if (grains_differ(before, after, name))
		return gt_strdup(
			"it is in each chip's own grain, and those are not known to be equal");
	if (gt_same(first->unit, "ns") || gt_ends_with(first->unit, "/s") ||
	    gt_same(first->unit, "Hz"))
		return why_times_differ(before, after, !metric);
	return NULL;
}
