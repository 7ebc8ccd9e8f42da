/*
 * Where counters see a whole device, a process's counts are its own only if the program's other
 * processes leave that device alone meanwhile.
 */
#include "session/stage.h"

/* From the first start to the last end. Empty while `end_ns` is 0. */
struct period {
	int64_t start_ns, end_ns;
};

struct use {
	size_t source, process;
	struct period ran, counted;
};

struct uses {
	GT_ARRAY(struct use) all;
	struct gt_map *positions;
};

static void widen(struct period *period, const struct gt_launch *launch)
{
	int64_t end_ns = launch->start_ns + launch->duration_ns;

	if (!period->end_ns || launch->start_ns < period->start_ns)
		period->start_ns = launch->start_ns;
	if (end_ns > period->end_ns)
		period->end_ns = end_ns;
}

static bool overlap(struct period first, struct period second)
{
	return first.start_ns < second.end_ns && second.start_ns < first.end_ns;
}

static int begin(struct gt_session *session, void **state)
{
	GT_EACH(target, session->targets)
		if (!*state && target->backend->counts_whole_device && target->plan.passes.count)
			*state = gt_alloc(1, sizeof(struct uses));
	return 0;
}

static bool see_launch(struct gt_session *session, void **state, struct gt_launch *launch)
{
	const size_t key[] = {session->run.kernels.items[launch->kernel].source, launch->process};
	struct uses *uses = *state;

	if (!uses || launch->start_ns <= 0 || launch->duration_ns < 0 ||
	    launch->duration_ns > INT64_MAX - launch->start_ns)
		return true;

	ptrdiff_t known = gt_map_claim(&uses->positions, key, sizeof(key), uses->all.count);
	struct use *use = known < 0 ? GT_PUSH(uses->all) : &uses->all.items[known];

	use->source = key[0];
	use->process = key[1];
	widen(&use->ran, launch);
	if (launch->reading_count)
		widen(&use->counted, launch);
	return true;
}

static enum gt_state state_of(const struct uses *uses, size_t source)
{
	enum gt_state state = GT_MEASURED;

	GT_EACH(use, uses->all) {
		GT_EACH(other, uses->all) {
			if (use->source != source || other->source != source || other == use)
				continue;
			if (overlap(use->counted, other->counted))
				return GT_SUSPECT;
			if (overlap(use->counted, other->ran))
				state = GT_ESTIMATED;
		}
	}
	return state;
}

static int judge(struct gt_session *session, void **state)
{
	struct gt_run *run = &session->run;

	for (size_t source = 0; *state && source < run->sources.count; source++) {
		bool is_shared =
			gt_backend_find(run->sources.items[source].backend)->counts_whole_device;
		enum gt_state verdict = is_shared ? state_of(*state, source) : GT_MEASURED;

		if (verdict == GT_SUSPECT)
			gt_run_caveat(run, source, GT_UNKNOWN, NULL, verdict,
				      "several processes counted on this GPU in the same period, "
				      "and each "
				      "resets the others' counters; count one, as with --ranks 0");
		else if (verdict == GT_ESTIMATED)
			gt_run_caveat(run, source, GT_UNKNOWN, NULL, verdict,
				      "another process of the program used this GPU in the same "
				      "period, and "
				      "its counters see every process");
	}
	return 0;
}

static int release(struct gt_session *session, void **state)
{
	struct uses *uses = *state;

	(void)session;
	if (!uses)
		return 0;
	gt_map_free(&uses->positions, NULL);
	free(uses->all.items);
	free(uses);
	return 0;
}

const struct gt_stage gt_stage_sharing = {
	.order = 10,
	.at = {[GT_BEFORE_PROGRAM] = begin, [GT_AFTER_PROGRAM] = judge, [GT_AT_CLOSE] = release},
	.launch = see_launch,
};
