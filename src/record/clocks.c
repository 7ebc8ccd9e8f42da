#include "record/clocks.h"

#include "run/model.h"

static struct gt_settled *find(const struct gt_clock_control *control, const char *key)
{
	GT_EACH(settled, control->devices)
		if (gt_same(control->targets->machine.devices.items[settled->device].key, key))
			return settled;
	return NULL;
}

/* `source` is the machine's. */
static void settle(struct gt_clock_control *control, const struct gt_source *source)
{
	struct gt_machine *machine = &control->targets->machine;
	const struct gt_backend *backend = gt_backend_find(source->backend);
	const struct gt_target *target = gt_target_of(control->targets, source);
	const struct gt_device *device = &machine->devices.items[source->device];
	bool in_use = gt_targets_use(control->targets, source);
	struct gt_clocks clocks = {.policy = in_use ? control->policy : GT_CLOCKS_LEAVE,
				   .will_count = in_use && target &&
						 (target->sampled || target->plan.passes.count)};

	if (!backend->settle_clocks || find(control, device->key))
		return;
	backend->settle_clocks(&clocks, machine, device);
	*GT_PUSH(control->devices) = (struct gt_settled){backend, source->device, clocks};
	if (clocks.text)
		gt_run_notice(control->run, clocks.level, clocks.code, "%s", clocks.text);
}

/* A sampler starts before the program, and so cannot wait to see which devices that uses. */
bool gt_clock_control_start(struct gt_clock_control *control)
{
	bool must_wait = false;

	gt_pairs_set(&control->targets->machine.facts, GT_FACT_CLOCKS_SETTLED, "yes");
	GT_EACH(source, control->targets->machine.sources) {
		const struct gt_target *target = gt_target_of(control->targets, source);

		if (target && target->sampled && gt_targets_use(control->targets, source))
			settle(control, source);
		else if ((target && target->plan.passes.count) ||
			 control->policy == GT_CLOCKS_STABLE)
			must_wait = true;
	}
	return must_wait;
}

static void take_source(struct gt_clock_control *control, struct gt_source *used)
{
	const struct gt_machine *machine = &control->targets->machine;
	struct gt_device *device = &control->run->devices.items[used->device];

	GT_EACH(source, machine->sources)
		if (gt_same(machine->devices.items[source->device].key, device->key) &&
		    gt_same(source->backend, used->backend))
			settle(control, source);

	const struct gt_settled *settled = find(control, device->key);

	if (settled)
		gt_device_note(device, GT_PROPERTY_CLOCK_STATE, settled->clocks.state);
	if (settled && settled->clocks.gated)
		gt_pairs_set(&used->facts, GT_SOURCE_GATED,
			     settled->clocks.state ? settled->clocks.state : "unknown");
}

bool gt_clock_control_update(struct gt_clock_control *control)
{
	size_t before = control->sources_seen;

	while (control->sources_seen < control->run->sources.count)
		take_source(control, &control->run->sources.items[control->sources_seen++]);
	return control->sources_seen > before;
}

/* A state that we do not hold is anybody's to change. */
static void look_again(struct gt_clock_control *control, const struct gt_settled *settled,
		       size_t source)
{
	const struct gt_machine *machine = &control->targets->machine;
	struct gt_device *device =
		&control->run->devices.items[control->run->sources.items[source].device];
	const struct gt_clocks *before = &settled->clocks;
	struct gt_clocks now = {.policy = GT_CLOCKS_LEAVE};

	if (!before->held)
		settled->backend->settle_clocks(&now, machine,
						&machine->devices.items[settled->device]);
	if (before->state && now.state && !gt_same(before->state, now.state)) {
		gt_device_note(device, GT_PROPERTY_CLOCK_STATE, "changed");
		gt_run_notice(control->run, GT_WARNING, "clocks-changed",
			      "the clocks of device %d went from '%s' to '%s' during the run, so "
			      "its times are of both states",
			      (int)settled->device, before->state, now.state);
		if (before->gated != now.gated)
			gt_run_caveat(control->run, source, GT_UNKNOWN, NULL, GT_SUSPECT,
				      "the clocks changed during the run, and for a part of it "
				      "some counters had none");
	}
	gt_clocks_release(&now);
}

void gt_clock_control_finish(struct gt_clock_control *control)
{
	gt_clock_control_update(control);
	for (size_t source = 0; source < control->run->sources.count; source++) {
		const struct gt_device *device = gt_source_device(control->run, source);
		const struct gt_settled *settled = find(control, device->key);

		if (settled)
			look_again(control, settled, source);
		else if (control->policy == GT_CLOCKS_STABLE)
			gt_run_notice(control->run, GT_WARNING, "clocks-unsupported",
				      "--clocks stable did nothing on %s, whose clocks gputally "
				      "cannot set",
				      device->name ? device->name : device->key);
	}
	GT_EACH(settled, control->devices)
		gt_clocks_release(&settled->clocks);
	free(control->devices.items);
}
