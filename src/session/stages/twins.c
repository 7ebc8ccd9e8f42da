/* Keeps once the launches that two collectors saw, such as those of OpenCL on Vulkan. */
#include "store/twins.h"

#include "session/stage.h"

static bool runs_on(const struct gt_source *upper, const struct gt_source *lower)
{
	const struct gt_backend *backend = gt_backend_find(upper->backend);

	for (const char *const *name = backend ? backend->runs_on : NULL; name && *name; name++)
		if (gt_same(*name, lower->backend))
			return true;
	return false;
}

static int join(struct gt_session *session, void **state)
{
	(void)state;
	if (session->write_failure)
		return 0;

	int64_t gone = gt_join_twins(session->writer, &session->run, runs_on);

	if (gone < 0)
		session->write_failure = gt_strdup(gt_error());
	else
		session->launch_count -= (uint64_t)gone;
	return 0;
}

/* Before any stage that reads the launches. */
const struct gt_stage gt_stage_twins = {.order = 3, .at = {[GT_AFTER_PROGRAM] = join}};
