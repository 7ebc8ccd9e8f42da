/* Settles and records the clock state of each device in use, and doubts the zeros of gated ones. */
#include "backends/clocks.h"

#include <string.h>

#include "core/files.h"
#include "session/stage.h"

#define CHANGED "changed"

struct settled {
	const struct gt_backend *backend;
	size_t device; /* in the machine */
	struct gt_clocks clocks;
	bool sampled;
};

struct state {
	GT_ARRAY(struct settled) devices;
	GT_ARRAY(bool) moved; /* for each counter of the run: it read more than 0 */
	size_t sources_seen;
};

static struct settled *find(const struct state *state, const struct gt_device *device)
{
	GT_EACH(settled, state->devices)
		if (device && settled->device == (size_t)device->index)
			return settled;
	return NULL;
}

static void settle(struct gt_session *session, struct state *state, const struct gt_source *source)
{
	const struct gt_backend *backend = gt_backend_find(source->backend);
	const struct gt_target *target = gt_session_target(session, backend, source->chip);
	struct gt_device *device = &session->machine.devices.items[source->device];

	if (!backend->settle_clocks || find(state, device))
		return;

	struct settled *settled = GT_PUSH(state->devices);
	struct gt_clocks *clocks = &settled->clocks;

	*settled = (struct settled){backend, source->device, {0}, target && target->taken};
	clocks->policy =
		gt_session_uses(session, source) ? session->request->clocks : GT_CLOCKS_LEAVE;
	clocks->will_count = target && gt_session_uses(session, source) &&
			     (target->taken || target->plan.passes.count);
	backend->settle_clocks(clocks, &session->machine, device);
	gt_device_note(device, GT_PROPERTY_CLOCK_STATE, clocks->state);
	if (clocks->text)
		gt_run_notice(&session->run, clocks->level, clocks->code, "%s", clocks->text);
}

/* A sampler starts before the program, and so cannot wait to see which devices that uses. */
static int before_program(struct gt_session *session, void **own)
{
	*own = gt_alloc(1, sizeof(struct state));
	gt_pairs_set(&session->machine.facts, GT_FACT_CLOCKS_SETTLED, "yes");
	GT_EACH(source, session->machine.sources) {
		const struct gt_target *target =
			gt_session_target(session, gt_backend_find(source->backend), source->chip);

		if (target && target->taken && gt_session_uses(session, source))
			settle(session, *own, source);
		else if ((target && target->plan.passes.count) ||
			 session->request->clocks == GT_CLOCKS_STABLE)
			gt_pairs_set(&session->setup.orders, GT_ORDER_AWAIT_CLOCKS, "yes");
	}
	return 0;
}

static void take_source(struct gt_session *session, struct state *state,
			const struct gt_source *used)
{
	const char *key = session->run.devices.items[used->device].key;
	const struct gt_device *device = gt_machine_find(&session->machine, key);

	GT_EACH(source, session->machine.sources)
		if (device && source->device == (size_t)device->index &&
		    gt_same(source->backend, used->backend))
			settle(session, state, source);
	if (!gt_backend_find(used->backend)->settle_clocks)
		return;

	char *path = gt_format("%s/" GT_CLOCKS_READY_PREFIX "%s", session->folder, key);

	if (!strchr(key, '/'))
		gt_file_replace(path, "", 0);
	free(path);
}

static int while_running(struct gt_session *session, void **own)
{
	struct state *state = *own;

	while (state->sources_seen < session->run.sources.count)
		take_source(session, state, &session->run.sources.items[state->sources_seen++]);
	return 0;
}

static bool see_launch(struct gt_session *session, void **own, struct gt_launch *launch)
{
	struct state *state = *own;

	while (state && state->moved.count < session->run.counters.count)
		(void)GT_PUSH(state->moved);
	for (size_t i = 0; state && i < launch->reading_count; i++)
		state->moved.items[launch->readings[i].counter] |= launch->readings[i].value > 0;
	return true;
}

static void doubt_zeros(struct gt_run *run, const struct state *state, size_t source,
			const char *clock_state)
{
	char *why =
		gt_format("it read 0 throughout, and with the clocks at '%s' this chip stops the "
			  "clock of some counters; use --clocks stable",
			  clock_state ? clock_state : "unknown");

	for (size_t i = 0; i < run->counters.count; i++)
		if (run->counters.items[i].source == source &&
		    (i >= state->moved.count || !state->moved.items[i]))
			gt_run_caveat(run, source, GT_UNKNOWN, run->counters.items[i].name,
				      GT_SUSPECT, why);
	free(why);
}

/* A counter that stood still gives no estimate at all, so a notice says it too. */
static void doubt_samples(struct gt_run *run, size_t source)
{
	const char *why =
		"at these clocks the chip stops the clock of some counters; use --clocks stable";

	gt_run_caveat(run, source, GT_UNKNOWN, NULL, GT_SUSPECT, why);
	gt_run_notice(run, GT_WARNING, "clocks-gated", "%s", why);
}

/* A state that we do not hold is anybody's to change. */
static bool has_changed(struct gt_session *session, const struct settled *settled, size_t source)
{
	const struct gt_device *device = &session->machine.devices.items[settled->device];
	const struct gt_clocks *before = &settled->clocks;
	struct gt_clocks now = {.policy = GT_CLOCKS_LEAVE};

	if (!before->held)
		settled->backend->settle_clocks(&now, &session->machine, device);

	bool changed = before->state && now.state && !gt_same(before->state, now.state);

	if (changed)
		gt_run_notice(
			&session->run, GT_WARNING, "clocks-changed",
			"the clocks of device %d went from '%s' to '%s' during the run, so its "
			"times are of both states",
			(int)device->index, before->state, now.state);
	if (changed && before->gated != now.gated)
		gt_run_caveat(
			&session->run, source, GT_UNKNOWN, NULL, GT_SUSPECT,
			"the clocks changed during the run, and for a part of it some counters "
			"had none");
	gt_clocks_release(&now);
	return changed;
}

static int after_program(struct gt_session *session, void **own)
{
	struct gt_run *run = &session->run;
	struct state *state = *own;

	while_running(session, own);
	for (size_t source = 0; source < run->sources.count; source++) {
		struct gt_device *device = &run->devices.items[run->sources.items[source].device];
		const struct settled *settled =
			find(state, gt_machine_find(&session->machine, device->key));

		if (!settled && session->request->clocks == GT_CLOCKS_STABLE)
			gt_run_notice(run, GT_WARNING, "clocks-unsupported",
				      "--clocks stable did nothing on %s, whose clocks gputally "
				      "cannot set",
				      device->name ? device->name : device->key);
		if (!settled)
			continue;
		gt_device_note(device, GT_PROPERTY_CLOCK_STATE,
			       has_changed(session, settled, source) ? CHANGED
								     : settled->clocks.state);
		if (settled->clocks.gated && settled->sampled)
			doubt_samples(run, source);
		else if (settled->clocks.gated)
			doubt_zeros(run, state, source, settled->clocks.state);
	}
	return 0;
}

static int release(struct gt_session *session, void **own)
{
	struct state *state = *own;

	(void)session;
	if (!state)
		return 0;
	GT_EACH(settled, state->devices)
		gt_clocks_release(&settled->clocks);
	free(state->devices.items);
	free(state->moved.items);
	free(state);
	*own = NULL;
	return 0;
}

/* It comes before any stage that starts a sampler. */
const struct gt_stage gt_stage_clocks = {
	.order = 5,
	.at = {[GT_BEFORE_PROGRAM] = before_program,
	       [GT_WHILE_RUNNING] = while_running,
	       [GT_AFTER_PROGRAM] = after_program,
	       [GT_AT_CLOSE] = release},
	.launch = see_launch,
};
