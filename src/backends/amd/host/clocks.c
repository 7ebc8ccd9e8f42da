/*
 * The performance level. Anyone who may open the render node can ask for a stable one through a
 * context of amdgpu, and the kernel takes that back when the context goes, even at SIGKILL.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "backends/amd/host/host.h"
#include "base/files.h"
#include "base/yaml.h"

#define LEVEL_FILE "class/drm/renderD%s/device/power_dpm_force_performance_level"
#define STABLE_LEVEL "profile_standard"

/* union drm_amdgpu_ctx. The answer comes back in place of `operation`. */
struct context_call {
	uint32_t operation, flags, context, priority;
};

#define AMDGPU_CONTEXT _IOWR('d', 0x42, struct context_call)

enum {
	MAKE_CONTEXT = 1,
	GET_STATE = 5,
	SET_STATE = 6,
	STATE_STANDARD = 1,
};

static bool gates_counters(const char *chip)
{
	bool gates = false;

	GT_EACH(start, gt_yaml_child(gt_data_yaml("clocks.yaml"), "gated")->children)
		gates |= chip && gt_starts_with(chip, start->text);
	return gates;
}

static const char *why_refused(int cause)
{
	if (cause == EBUSY)
		return "another program holds them";
	return cause == EINVAL ? "that needs Linux 5.18 or later" : strerror(cause);
}

static const char *render_minor(const struct gt_device *device)
{
	const char *minor = gt_pairs_get(&device->properties, GT_PROPERTY_RENDER_MINOR);

	return minor ? minor : "128";
}

char *gt_amd_level_command(const struct gt_device *device, const char *level)
{
	return gt_format("echo %s | sudo tee /sys/" LEVEL_FILE, level, render_minor(device));
}

static int call_context(int descriptor, struct context_call call, uint32_t *answer)
{
	int failed;

	while ((failed = ioctl(descriptor, AMDGPU_CONTEXT, &call)) && errno == EINTR)
		;
	if (answer)
		*answer = call.operation;
	return failed ? errno : 0;
}

/* Gives 0 or an errno. */
static int hold_stable(struct gt_clocks *clocks, const char *path)
{
	int descriptor = open(path, O_RDWR | O_CLOEXEC);
	uint32_t context = 0, state = 0;

	if (descriptor < 0)
		return errno;

	int cause = call_context(descriptor, (struct context_call){.operation = MAKE_CONTEXT},
				 &context);

	if (!cause)
		cause = call_context(descriptor,
				     (struct context_call){SET_STATE, STATE_STANDARD, context, 0},
				     NULL);
	if (!cause)
		cause = call_context(descriptor, (struct context_call){GET_STATE, 0, context, 0},
				     &state);
	if (!cause && state != STATE_STANDARD)
		cause = EOPNOTSUPP;
	if (cause)
		close(descriptor);
	clocks->held = !cause;
	clocks->descriptor = descriptor;
	return cause;
}

static void tell(struct gt_clocks *clocks, enum gt_level level, const char *code, char *text)
{
	clocks->level = level;
	clocks->code = code;
	clocks->text = text;
}

static void tell_of_hold(struct gt_clocks *clocks, const struct gt_device *device)
{
	bool is_lost = clocks->state && !gt_same(clocks->state, "auto") &&
		       !gt_starts_with(clocks->state, "profile_");
	GT_AUTO_FREE char *restore = is_lost ? gt_amd_level_command(device, clocks->state) : NULL;

	tell(clocks, is_lost ? GT_WARNING : GT_INFO, "clocks-stable",
	     gt_format("the clocks of device %d were held at " STABLE_LEVEL
		       " during this run, for every program on it%s. Its times do not compare with "
		       "times at other clocks%s%s",
		       (int)device->index, clocks->gated ? ", since its counters need that" : "",
		       is_lost ? ". The level is 'auto' afterwards; to have yours back: "
			       : "; --clocks leave keeps the normal ones",
		       is_lost ? restore : ""));
}

/* The caller frees it. NULL for a bare copy of /sys. */
static char *path_of_node(const struct gt_machine *machine, const struct gt_device *device)
{
	GT_AUTO_FREE char *node = gt_amd_render_node(device);

	return node && machine->root ? gt_format("%s%s", machine->root, node) : NULL;
}

static void ask_for_stable(struct gt_clocks *clocks, const struct gt_machine *machine,
			   const struct gt_device *device)
{
	GT_AUTO_FREE char *path = path_of_node(machine, device),
			  *command = gt_amd_level_command(device, STABLE_LEVEL);
	int cause = path ? hold_stable(clocks, path) : ENODEV;

	if (cause) {
		tell(clocks, GT_WARNING, "clocks-refused",
		     gt_format(
			     "the driver would not hold the clocks of device %d stable (%s)%s. As "
			     "root this does it, until you write auto there: %s",
			     (int)device->index, why_refused(cause),
			     clocks->gated ? ", so some counters read 0" : "", command));
	} else {
		tell_of_hold(clocks, device);
		free(clocks->state);
		clocks->state = gt_strdup(STABLE_LEVEL);
		clocks->gated = false;
	}
}

/* A GPU that sleeps has no level to read, from Linux 6.13 on. Opening its render node wakes it. */
static char *read_level(const struct gt_machine *machine, const struct gt_device *device)
{
	GT_AUTO_FREE char *file = gt_format(LEVEL_FILE, render_minor(device));
	GT_AUTO_FREE char *path = path_of_node(machine, device);
	char *level = gt_file_line(machine->sysfs, file);
	int node = !level && path ? open(path, O_RDWR | O_CLOEXEC) : -1;

	if (node >= 0) {
		level = gt_file_line(machine->sysfs, file);
		close(node);
	}
	return level;
}

void gt_amd_settle_clocks(struct gt_clocks *clocks, const struct gt_machine *machine,
			  const struct gt_device *device)
{
	clocks->state = read_level(machine, device);
	clocks->gated = gates_counters(device->arch) &&
			!(clocks->state && gt_starts_with(clocks->state, "profile_"));

	bool is_needed = clocks->policy == GT_CLOCKS_AUTO && clocks->gated && clocks->will_count;
	bool is_wanted =
		clocks->policy == GT_CLOCKS_STABLE && !gt_same(clocks->state, STABLE_LEVEL);

	/* The kernel knows any level that was set by hand as 'auto', and would restore that. */
	if (is_wanted || (is_needed && gt_same(clocks->state, "auto")))
		ask_for_stable(clocks, machine, device);
	else if (is_needed)
		tell(clocks, GT_WARNING, "clocks-left",
		     gt_format("the performance level of device %d is %s, and might not come back, "
			       "so it was left alone. Some counters read 0 there; --clocks stable "
			       "overrides it",
			       (int)device->index, gt_or(clocks->state, "unknown")));
	else if (clocks->state && !gt_same(clocks->state, "auto"))
		tell(clocks, GT_INFO, "clocks-set",
		     gt_format(
			     "the performance level of device %d was %s. Its times do not compare "
			     "with times at other clocks",
			     (int)device->index, clocks->state));
}
