/* Checks on raw readings: wrapped counters, parts above their wholes, blocks that never moved. */
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "analysis/judge/internal.h"
#include "run/samples.h"

/* A kernel with fewer threads may find all that it needs in a cache. */
#define LARGE_LAUNCH 16384
#define STRAY_EVENTS 64
/* Another pass is another run of the kernel, which may find other things in the caches. */
#define MOST_PERCENT_OF_OTHER_PASS 150
#define STRAY_EVENTS_OF_OTHER_PASS 256

static ptrdiff_t whole_of(const struct gt_judge *judge, const struct gt_counter *part)
{
	GT_AUTO_FREE char *ended = gt_format("%s$", part->name);

	GT_EACH(pair, gt_invariants_of("parts")->children) {
		const char *piece = pair->children.items[0].text, *at = strstr(ended, piece);

		if (!at)
			continue;

		GT_AUTO_FREE char *name =
			gt_format("%.*s%s%s", (int)(at - ended), ended,
				  pair->children.items[1].text, at + strlen(piece));

		name[strlen(name) - 1] = '\0';
		return gt_run_find_counter(judge->run, part->source, name);
	}
	return -1;
}

void gt_judge_learn_counters(struct gt_judge *judge)
{
	for (size_t i = 0; i < judge->run->counters.count; i++) {
		const struct gt_counter *counter = &judge->run->counters.items[i];
		const struct gt_source_evidence *source = &judge->sources[counter->source];
		const struct gt_metric *metric = gt_catalog_find(source->catalog, counter->name);
		struct gt_counter_traits *traits = &judge->counters[i];

		traits->whole = whole_of(judge, counter);
		traits->pass = GT_UNKNOWN;
		traits->is_count =
			metric && !metric->ratio && !gt_same(counter->name, GT_TIME_COUNTER) &&
			(!metric->unit || gt_same(metric->unit, "count") ||
			 gt_same(metric->unit, "bytes") || gt_same(metric->unit, "cycles"));
		traits->width = gt_width_of(&source->facts, counter->name);
	}
}

static bool is_doubted(const struct gt_judge *judge, int64_t kernel, size_t position)
{
	const struct gt_counter *counter = &judge->run->counters.items[position];
	const struct gt_caveat *caveat =
		gt_run_find_caveat(judge->run, counter->source, kernel, counter->name, false);

	return caveat && caveat->state == GT_SUSPECT;
}

static void doubt_wrapped(struct gt_judge *judge, int64_t kernel, size_t position, const char *how)
{
	const struct gt_counter *counter = &judge->run->counters.items[position];
	GT_AUTO_FREE char *why = gt_format("%s %s", counter->name, how);

	gt_suspect(judge->run, counter->source, kernel, counter->name, why);
	gt_judge_doubt(judge, GT_WRAPPED, kernel, why);
}

/* A whole that never moved is dead. Otherwise either of the two may be wrong. */
static void doubt_whole(struct gt_judge *judge, int64_t kernel, size_t position, bool across_passes)
{
	const struct gt_counter *part = &judge->run->counters.items[position];
	const struct gt_counter *whole =
		&judge->run->counters.items[judge->counters[position].whole];
	GT_AUTO_FREE char *why =
		gt_format("%s is below %s, which counts a part of it%s", whole->name, part->name,
			  across_passes ? ", and was read in a different pass" : "");

	gt_suspect(judge->run, whole->source, kernel, whole->name, why);
	if (kernel != GT_UNKNOWN)
		gt_suspect(judge->run, part->source, kernel, part->name, why);
	gt_judge_doubt(judge, GT_PART_TOO_LARGE, kernel, why);
}

/* In the part's own pass if that has it, else in any. */
static const struct gt_reading *find_whole(const struct gt_launch *launch,
					   const struct gt_reading *part, size_t whole)
{
	const struct gt_reading *found = NULL;

	for (size_t i = 0; i < launch->reading_count && !(found && found->pass == part->pass); i++)
		if (launch->readings[i].counter == whole)
			found = &launch->readings[i];
	return found;
}

static void check_part(struct gt_judge *judge, const struct gt_launch *launch,
		       const struct gt_reading *part)
{
	const struct gt_reading *whole =
		find_whole(launch, part, (size_t)judge->counters[part->counter].whole);

	if (!whole || !(whole->value > 0))
		return;

	bool across_passes = whole->pass != part->pass;
	gt_number most = across_passes ? whole->value * MOST_PERCENT_OF_OTHER_PASS / 100 +
						 STRAY_EVENTS_OF_OTHER_PASS
				       : whole->value * GT_MOST_PERCENT / 100 + STRAY_EVENTS;

	if (part->value > most && !is_doubted(judge, (int64_t)launch->kernel, part->counter))
		doubt_whole(judge, (int64_t)launch->kernel, part->counter, across_passes);
}

static void check_wholes(struct gt_judge *judge, const uint8_t *evidence)
{
	for (size_t i = 0; i < judge->run->counters.count; i++) {
		ptrdiff_t whole = judge->counters[i].whole;

		if (whole >= 0 && evidence[i] & GT_MOVED &&
		    (evidence[whole] & (GT_WAS_READ | GT_MOVED)) == GT_WAS_READ &&
		    !is_doubted(judge, GT_UNKNOWN, (size_t)whole))
			doubt_whole(judge, GT_UNKNOWN, i, false);
	}
}

gt_number gt_most_waves(const struct gt_judge *judge, const struct gt_key *key)
{
	gt_number group = gt_volume_or_nan(key->group_size);
	gt_number waves = ceill(gt_volume_or_nan(key->work_items) / group) *
			  ceill(group / judge->sources[key->source].narrowest_wave);

	return key->kind == GT_KERNEL && waves > 0 ? waves : INFINITY;
}

void gt_judge_read(struct gt_judge *judge, const struct gt_launch *launch)
{
	gt_number waves = gt_most_waves(judge, &judge->run->kernels.items[launch->kernel].key);
	bool large = gt_volume_or_nan(judge->run->kernels.items[launch->kernel].key.work_items) >=
		     LARGE_LAUNCH;
	uint8_t seen = GT_WAS_READ | (large ? GT_SAW_LARGE_LAUNCH : 0);
	int64_t kernel = (int64_t)launch->kernel;

	for (size_t i = 0; i < launch->reading_count; i++) {
		const struct gt_reading *reading = &launch->readings[i];
		struct gt_counter_traits *traits = &judge->counters[reading->counter];
		const char *how = gt_how_wrapped(traits, reading, waves, launch->duration_ns);

		if (traits->pass == GT_UNKNOWN)
			traits->pass = reading->pass;
		judge->process.counters[reading->counter] |=
			seen | (reading->value != 0 ? GT_MOVED : 0);
		if (how && !is_doubted(judge, kernel, reading->counter))
			doubt_wrapped(judge, kernel, reading->counter, how);
		if (traits->whole >= 0 && reading->value > STRAY_EVENTS)
			check_part(judge, launch, reading);
	}
}

/* The counters of a block that were read on one source. */
struct members {
	size_t *items;
	size_t count, capacity;
	const uint8_t *evidence;
};

static bool holds_set(const struct gt_judge *judge, const struct members *members,
		      const struct gt_yaml *set, bool needs_large_launch)
{
	GT_EACH(pattern, set->children) {
		bool found = false;

		GT_EACH(member, *members)
			found |= !fnmatch(pattern->text, judge->run->counters.items[*member].name,
					  0) &&
				 (!needs_large_launch ||
				  members->evidence[*member] & GT_SAW_LARGE_LAUNCH);
		if (!found)
			return false;
	}
	return true;
}

static bool must_have_moved(const struct gt_judge *judge, const struct members *members,
			    const struct gt_yaml *block)
{
	const struct gt_yaml *at_first = gt_yaml_child(block, "never_zero_at_first");
	const struct gt_pairs *settings = &judge->run->settings;

	GT_EACH(set, gt_yaml_child(block, "never_zero")->children)
		if (holds_set(judge, members, set, false))
			return true;
	if (at_first && !gt_pairs_get(settings, "skip") && !gt_pairs_get(settings, "kernel"))
		GT_EACH(set, at_first->children)
			if (holds_set(judge, members, set, true))
				return true;
	return false;
}

static void doubt_block(struct gt_judge *judge, size_t source, const struct members *members,
			const char *block)
{
	GT_AUTO_FREE char *why =
		gt_format("every counter of the %s block read 0 while kernels ran", block);

	GT_EACH(member, *members)
		gt_suspect(judge->run, source, GT_UNKNOWN, judge->run->counters.items[*member].name,
			   why);
	gt_judge_doubt(judge, GT_BLOCK_AT_ZERO, GT_UNKNOWN, why);
}

static void check_blocks(struct gt_judge *judge, const uint8_t *evidence, size_t source)
{
	const struct gt_run *run = judge->run;

	GT_EACH(block, gt_yaml_child(judge->sources[source].facts.data, "blocks")->children) {
		const struct gt_yaml *patterns = gt_yaml_child(block, "members");
		struct members members = {.evidence = evidence};
		bool moved = false;

		for (size_t i = 0; i < run->counters.count && !moved; i++) {
			if (run->counters.items[i].source != source || !evidence[i] ||
			    !gt_matches_any(patterns, run->counters.items[i].name))
				continue;
			*GT_PUSH(members) = i;
			moved = evidence[i] & GT_MOVED;
		}
		if (!moved && must_have_moved(judge, &members, block))
			doubt_block(judge, source, &members, block->key);
		free(members.items);
	}
}

void gt_judge_counters(struct gt_judge *judge, const struct gt_scope *scope)
{
	for (size_t source = 0; source < judge->run->sources.count; source++)
		check_blocks(judge, scope->counters, source);
	check_wholes(judge, scope->counters);
}

static void note_estimate(void *context, const struct gt_estimate *estimate)
{
	uint8_t *evidence = context;

	/* The device's total is there even if no launch was. */
	evidence[estimate->counter] |= (estimate->kernel != GT_UNKNOWN ? GT_WAS_READ : 0) |
				       (estimate->value != 0 ? GT_MOVED : 0);
}

int gt_judge_estimates(struct gt_judge *judge)
{
	GT_AUTO_FREE uint8_t *evidence = gt_alloc(judge->run->counters.count, 1);

	if (gt_estimates_read(judge->file, note_estimate, evidence))
		return -1;
	for (size_t source = 0; source < judge->run->sources.count; source++)
		check_blocks(judge, evidence, source);
	return 0;
}
