#include "doctor/place.h"

#include <string.h>

#include "base/names.h"
#include "base/yaml.h"
#include "record/stacks/backtrace.h"

enum owner {
	NOBODY,
	PROGRAM,
	VENDOR,
	OURS,
	OWNER_COUNT
};

struct reading {
	enum owner owner; /* of the innermost frame that is not neutral */
	char *frame;
	bool has[OWNER_COUNT];
};

static enum owner owner_of(const struct gt_yaml *libraries, const char *file)
{
	if (!*file || gt_matches_any(gt_yaml_child(libraries, "neutral"), file))
		return NOBODY;
	if (gt_matches_any(gt_yaml_child(libraries, "ours"), file))
		return OURS;
	GT_EACH_BACKEND(backend)
		if (gt_fits_patterns((*backend)->vendor_files, file))
			return VENDOR;
	return PROGRAM;
}

static char *frame_text(const char *file, const char *symbol)
{
	GT_AUTO_FREE char *brief = gt_name_shorten(symbol, 60);
	char *text = gt_format("%s%s%s", brief, *symbol ? " in " : "", file);

	return text;
}

static struct reading read_stack(const struct gt_yaml *libraries, const char *stack)
{
	GT_AUTO_STRINGS struct gt_strings frames = {0};
	struct reading reading = {0};

	gt_strings_split(&frames, stack, "\n");
	GT_EACH(frame, frames) {
		char *symbol = *frame;
		const char *file = strsep(&symbol, "\t");
		enum owner owner = owner_of(libraries, file);

		reading.has[owner] = true;
		if (reading.owner || !owner || gt_same(file, GT_MAIN_THREAD))
			continue;
		reading.owner = owner;
		reading.frame = frame_text(file, gt_or(symbol, ""));
	}
	return reading;
}

/* Drivers and collectors have idle threads of their own. The program's say what it waits for. */
static int weight_of(const struct reading *reading)
{
	if (!reading->has[PROGRAM] || !reading->owner)
		return reading->owner != NOBODY;
	return reading->owner == PROGRAM ? 2 : 3;
}

void gt_session_locate(struct gt_session *session)
{
	static const char *const owners[OWNER_COUNT] = {NULL, "the program", "a vendor library",
							"gputally's collector"};
	const struct gt_yaml *data = gt_data_yaml("known/devices.yaml");
	struct reading best = {0};
	char *place = NULL;

	if (!session->stacks.count)
		return;
	GT_EACH(stack, session->stacks) {
		struct reading reading = read_stack(gt_yaml_child(data, "libraries"), *stack);
		bool is_better = weight_of(&reading) > weight_of(&best);

		free(is_better ? best.frame : reading.frame);
		best = is_better ? reading : best;
	}
	if (best.owner)
		place = gt_format("in %s (%s%s)", owners[best.owner], best.frame,
				  best.owner == VENDOR && best.has[OURS]
					  ? ", reached through gputally's collector"
					  : "");
	if (place)
		gt_pairs_set(&session->recorder.run.settings, GT_SETTING_PLACE, place);
	free(place);
	free(best.frame);
}
