#include "record/neighbours.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/files.h"
#include "base/shared/clock.h"
#include "run/model.h"

#define LOOK_EVERY_NS (500 * GT_NS_PER_MS)
/* A desktop at rest stays below it. */
#define LEAST_BUSY_PERCENT 10
/* The driver's figure lags, so an earlier run's load may still be in it. */
#define SECOND_READING_US 200000

static const struct gt_device *device_of(const struct gt_neighbours *neighbours,
					 const struct gt_watched_device *watched)
{
	return &neighbours->targets->machine.devices.items[watched->source->device];
}

/* Asking a GPU that sleeps would wake it. */
static long busy_percent(const struct gt_machine *machine, const char *key)
{
	GT_AUTO_FREE char *power = gt_machine_attribute(machine, key, "power/runtime_status");

	if (gt_same(power, "suspended"))
		return 0;

	GT_AUTO_FREE char *busy = gt_machine_attribute(machine, key, "gpu_busy_percent");

	return busy ? strtol(busy, NULL, 10) : 0;
}

/* Says whether any device is busy. */
static bool read_loads(struct gt_neighbours *neighbours)
{
	bool any = false;

	GT_EACH(watched, neighbours->devices) {
		if (watched->busy_percent >= LEAST_BUSY_PERCENT)
			watched->busy_percent = busy_percent(&neighbours->targets->machine,
							     device_of(neighbours, watched)->key);
		any |= watched->busy_percent >= LEAST_BUSY_PERCENT;
	}
	return any;
}

static struct gt_device_users list_users(const struct gt_neighbours *neighbours)
{
	struct gt_device_users users = {0};

	GT_EACH(backend, neighbours->targets->backends)
		if ((*backend)->list_users)
			(*backend)->list_users(&users, &neighbours->targets->machine);
	return users;
}

/* A sampler sees other work for itself. */
void gt_neighbours_start(struct gt_neighbours *neighbours)
{
	GT_EACH(source, neighbours->targets->machine.sources) {
		const struct gt_target *target = gt_target_of(neighbours->targets, source);

		if (target && target->backend->list_users && target->plan.passes.count &&
		    !target->sampled && gt_targets_use(neighbours->targets, source))
			*GT_PUSH(neighbours->devices) =
				(struct gt_watched_device){source, 100, false};
	}
	if (!neighbours->devices.count)
		return;
	if (read_loads(neighbours)) {
		usleep(SECOND_READING_US);
		read_loads(neighbours);
	}
	neighbours->at_start = list_users(neighbours);
}

static bool has_user(const struct gt_device_users *users, const struct gt_device_user *user)
{
	GT_EACH(each, *users)
		if (each->device == user->device && each->pid == user->pid)
			return true;
	return false;
}

static bool is_ours(const struct gt_run *run, int64_t pid)
{
	GT_EACH(process, run->processes)
		if (process->pid == pid)
			return true;
	return false;
}

/*
 * Gives one that is on the device and is not the program's, or 0. It must have been there at the
 * last look too, since a process of the program is known to us only a moment after it has started.
 * In a container the driver's pids are not ours, and only their number tells.
 */
static int64_t find_stranger(const struct gt_neighbours *neighbours,
			     const struct gt_device_users *users, size_t device)
{
	bool knows_pids = false;
	size_t unknown = 0;
	int64_t found = 0;

	GT_EACH(user, *users) {
		knows_pids |= is_ours(neighbours->run, user->pid);
		if (user->device != device)
			continue;
		if (has_user(&neighbours->at_start, user))
			return user->pid;
		if (!is_ours(neighbours->run, user->pid) &&
		    has_user(&neighbours->at_last_look, user)) {
			found = user->pid;
			unknown++;
		}
	}
	return knows_pids || unknown > neighbours->run->processes.count ? found : 0;
}

static bool drives_display(const struct gt_machine *machine, const char *key)
{
	GT_AUTO_FREE char *pattern = gt_format("bus/pci/devices/%s/drm/card*/card*-*", key);
	GT_AUTO_STRINGS struct gt_strings connectors = {0};
	bool found = false;

	gt_glob_under(&connectors, machine->sysfs, pattern);
	GT_EACH(connector, connectors) {
		GT_AUTO_FREE char *state = gt_file_line(*connector, "enabled");

		found |= gt_same(state, "enabled");
	}
	return found;
}

static void judge(struct gt_neighbours *neighbours, struct gt_watched_device *watched,
		  const struct gt_device_users *users, size_t source)
{
	const struct gt_device *device = device_of(neighbours, watched);
	int64_t stranger = find_stranger(neighbours, users, watched->source->device);
	GT_AUTO_FREE char *sign = NULL;

	if (source >= neighbours->sources_seen &&
	    drives_display(&neighbours->targets->machine, device->key))
		gt_run_notice(neighbours->run, GT_INFO, "drives-display",
			      "device %" PRId64 " drives a display, and its counters include "
			      "whatever is drawn during a counted launch",
			      device->index);
	if (stranger)
		sign = gt_format("process %" PRId64
				 ", which is not the program's, had a queue on it",
				 stranger);
	else if (watched->busy_percent >= LEAST_BUSY_PERCENT)
		sign = gt_format("it was %ld%% busy before the program started",
				 watched->busy_percent);
	else
		return;
	watched->is_marked = true;
	gt_run_notice(neighbours->run, GT_WARNING, "other-programs",
		      "the counts of device %" PRId64 " may include other programs' work: %s. "
		      "Run alone for exact ones",
		      device->index, sign);
	gt_run_caveat(neighbours->run, source, GT_UNKNOWN, NULL, GT_ESTIMATED,
		      "another program was using this GPU, and its counters see every process");
}

void gt_neighbours_update(struct gt_neighbours *neighbours)
{
	const struct gt_run *run = neighbours->run;

	if (!neighbours->devices.count || !run->sources.count ||
	    (neighbours->sources_seen == run->sources.count && gt_now_ns() < neighbours->look_at))
		return;

	struct gt_device_users users = list_users(neighbours);

	for (size_t source = 0; source < run->sources.count; source++) {
		GT_EACH(watched, neighbours->devices) {
			if (!watched->is_marked &&
			    gt_same(watched->source->backend, run->sources.items[source].backend) &&
			    gt_same(device_of(neighbours, watched)->key,
				    gt_source_device(run, source)->key))
				judge(neighbours, watched, &users, source);
		}
	}
	neighbours->sources_seen = run->sources.count;
	free(neighbours->at_last_look.items);
	neighbours->at_last_look = users;
	neighbours->look_at = gt_now_ns() + LOOK_EVERY_NS;
}

void gt_neighbours_free(struct gt_neighbours *neighbours)
{
	free(neighbours->devices.items);
	free(neighbours->at_start.items);
	free(neighbours->at_last_look.items);
}
