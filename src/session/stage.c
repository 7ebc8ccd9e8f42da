#include "session/stage.h"

#define GT_STAGE(name) extern const struct gt_stage gt_stage_##name;
#include "stages.inc"
#undef GT_STAGE

static const struct gt_stage *const stages[] = {
#define GT_STAGE(name) &gt_stage_##name,
#include "stages.inc" /* NOLINT(readability-duplicate-include) */
	NULL,
};

#define LAST_ORDER 99

static void enlist(struct gt_session *session)
{
	for (int order = 0; order <= LAST_ORDER; order++)
		for (const struct gt_stage *const *stage = stages; *stage; stage++)
			if ((*stage)->order == order)
				GT_PUSH(session->stages)->stage = *stage;
}

int gt_stages_run(struct gt_session *session, enum gt_moment moment)
{
	/* A recovery has none of the state that stages build up. */
	if (!session->stages.count && !session->recovering)
		enlist(session);
	GT_EACH(each, session->stages)
		if (each->stage->at[moment] && each->stage->at[moment](session, &each->state) &&
		    moment <= GT_BEFORE_PROGRAM)
			return -1;
	return 0;
}

void gt_stages_complete(struct gt_session *session, struct gt_spool *spool,
			const struct gt_record_launch *record, struct gt_launch *launch)
{
	GT_EACH(each, session->stages)
		if (each->stage->complete)
			each->stage->complete(session, &each->state, spool, record, launch);
}

bool gt_stages_launch(struct gt_session *session, struct gt_launch *launch)
{
	GT_EACH(each, session->stages)
		if (each->stage->launch && !each->stage->launch(session, &each->state, launch))
			return false;
	return true;
}

bool gt_stages_record(struct gt_session *session, struct gt_spool *spool,
		      const struct gt_record *record)
{
	GT_EACH(each, session->stages)
		if (each->stage->record &&
		    each->stage->record(session, &each->state, spool, record))
			return true;
	return false;
}
