/* Whose fault it was, when the program crashes or hangs. */
#include "session/fault.h"

#include "core/files.h"
#include "session/family.h"
#include "session/stage.h"
#include "session/witness.h"
#include "store/ledger.h"

#define LOOKING_NS (2 * GT_NS_PER_S)

static int name_recipe(struct gt_session *session, void **state)
{
	char *recipe = gt_recipe_of(session->request);

	(void)state;
	gt_pairs_set(&session->run.settings, GT_SETTING_RECIPE, recipe);
	free(recipe);
	return 0;
}

static int prepare(struct gt_session *session, void **state)
{
	const struct gt_trial *trial = session->request->trial;

	if (trial && trial->bare)
		gt_pairs_free(&session->setup.environment);
	if (!session->request->locate)
		return 0;
	session->witness = *state = gt_format("%s/stack", session->folder);
	/* LeakSanitizer traces its own process at exit, and fails the program if it cannot. */
	gt_setup_prepend(&session->setup, "LSAN_OPTIONS", "detect_leaks=0");
	return 0;
}

static void set_place(struct gt_session *session, struct gt_strings *stacks)
{
	char *place = gt_place_of(stacks);

	if (place)
		gt_pairs_set(&session->run.settings, GT_SETTING_PLACE, place);
	free(place);
	gt_strings_free(stacks);
}

static int look_at_hang(struct gt_session *session, void **state)
{
	int64_t deadline = gt_now_ns() + LOOKING_NS;
	struct gt_pids family = gt_family_list();
	struct gt_strings stacks = {0};

	(void)state;
	GT_EACH(pid, family) {
		bool has_collector = !session->spools.count;

		GT_EACH(spool, session->spools)
			has_collector |= (*spool)->pid == *pid;
		if (has_collector)
			gt_witness_stacks(*pid, deadline, &stacks);
	}
	set_place(session, &stacks);
	free(family.items);
	return 0;
}

static int conclude(struct gt_session *session, void **state)
{
	struct gt_run *run = &session->run;
	char *stack =
		*state && gt_run_has_crashed(run) ? gt_file_read(*state, 1 << 20, NULL) : NULL;
	struct gt_strings stacks = {0};

	if (stack) {
		*GT_PUSH(stacks) = stack;
		set_place(session, &stacks);
	}
	if (!session->request->trial && !session->recovering && gt_run_has_broken_down(run))
		gt_session_diagnose(session);

	char *signature = gt_run_signature(run);

	if (signature)
		gt_pairs_set(&run->settings, GT_SETTING_SIGNATURE, signature);
	free(signature);
	return 0;
}

static int release(struct gt_session *session, void **state)
{
	session->witness = NULL;
	free(*state);
	return 0;
}

/* After the stages that put things into the program, and after the trust checks. */
const struct gt_stage gt_stage_fault = {
	.order = 94,
	.at = {[GT_BEFORE_PLANNING] = name_recipe,
	       [GT_BEFORE_PROGRAM] = prepare,
	       [GT_AT_DEADLINE] = look_at_hang,
	       [GT_AFTER_RECORDING] = conclude,
	       [GT_AT_CLOSE] = release},
};
