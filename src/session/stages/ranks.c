/* What a run of several processes should say about them. */
#include <inttypes.h>

#include "session/stage.h"
#include "store/imbalance.h"

/* For one device: who launched last, and how often an earlier process came back. */
struct use {
	size_t process;
	int turns;
	bool counted;
};

struct uses {
	struct use *items;
	size_t count, capacity;
};

/* Processes that merely follow one another never come back. */
static bool note_use(struct gt_session *session, void **state, struct gt_launch *launch)
{
	const struct gt_run *run = &session->run;
	size_t device = run->sources.items[run->kernels.items[launch->kernel].source].device;
	struct uses *uses = *state ? *state : (*state = gt_alloc(1, sizeof(*uses)));

	while (uses->count <= device)
		GT_PUSH(*uses);

	struct use *use = &uses->items[device];

	use->counted |= launch->reading_count > 0;
	use->turns += launch->process < use->process;
	use->process = launch->process;
	return true;
}

static int add_notices(struct gt_session *session, void **state)
{
	const struct uses *uses = *state;
	struct gt_run *run = &session->run;

	for (size_t device = 0; uses && device < uses->count; device++)
		if (uses->items[device].turns && uses->items[device].counted)
			gt_run_notice(
				run, GT_INFO, "device-shared",
				"several processes took turns on device %" PRId64
				". They share its L2 cache and memory, so those counts may include "
				"one another's traffic",
				run->devices.items[device].index);
	return gt_note_imbalance(session->writer, run);
}

static int release(struct gt_session *session, void **state)
{
	struct uses *uses = *state;

	(void)session;
	if (uses)
		free(uses->items);
	free(uses);
	return 0;
}

const struct gt_stage gt_stage_ranks = {
	.order = 80,
	.at = {[GT_AFTER_RECORDING] = add_notices, [GT_AT_CLOSE] = release},
	.launch = note_use,
};
