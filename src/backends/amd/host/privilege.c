/*
 * The SQ block counts a queue's work only if that queue has enabled it. Our collector does so in
 * the program. For all other processes the SDK asks KFD's profiler ioctl, which takes privilege.
 */
#include <fcntl.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/ioctl.h>

#include "backends/amd/host/host.h"
#include "base/files.h"
#include "base/helper.h"
#include "base/shared/clock.h"

#define CAPABILITIES "CapEff:"
#define MOST_PARANOID 2
/* Of version 1: the first with which the kernel's own driver has that ioctl. */
#define FIRST_KFD_MINOR 23

struct kfd_version {
	uint32_t major, minor;
};

#define KFD_GET_VERSION _IOR('K', 1, struct kfd_version)

/* False too when it is not known. */
static bool lacks_capability(const struct gt_machine *machine)
{
	GT_AUTO_FREE char *path = gt_format("%s/proc/self/status", machine->root);
	GT_AUTO_FREE char *status = gt_file_read(path, 65536, NULL);
	const char *line = status ? strstr(status, CAPABILITIES) : NULL;

	return line && !(strtoull(line + strlen(CAPABILITIES), NULL, 16) &
			 (1ULL << CAP_PERFMON | 1ULL << CAP_SYS_ADMIN));
}

/* In the helper, since opening /dev/kfd makes a process one of KFD's for life. */
static int ask_version(void *path, FILE *answer)
{
	struct kfd_version version;

	if (!ioctl(open(path, O_RDWR | O_CLOEXEC), KFD_GET_VERSION, &version) && version.major == 1)
		GT_HELPER_ROW(answer, gt_exact(version.minor).text);
	return 0;
}

/* 0 when it is not known. */
static long kfd_minor(const struct gt_machine *machine)
{
	GT_AUTO_FREE char *path = gt_format("%s/dev/kfd", machine->root), *answer = NULL;

	gt_helper_run("asking KFD's version", ask_version, path, 5 * GT_NS_PER_S, &answer);
	return answer ? strtol(answer, NULL, 10) : 0;
}

char *gt_amd_why_sq_is_blind(const struct gt_machine *machine, const char **remedy)
{
	if (!machine->root)
		return NULL;

	/* Only AMD's own build of the driver has a version. Its manual lets the setting suffice. */
	GT_AUTO_FREE char *amds = gt_file_line(machine->sysfs, "module/amdgpu/version");
	GT_AUTO_FREE char *paranoid =
		gt_file_line(machine->root, "proc/sys/kernel/perf_event_paranoid");
	long minor = amds ? 0 : kfd_minor(machine);

	if (minor && minor < FIRST_KFD_MINOR) {
		*remedy = "sudo apt install amdgpu-dkms  # from AMD's repository";
		return gt_format("this kernel's KFD 1.%ld cannot enable it for other processes",
				 minor);
	}
	if (!lacks_capability(machine))
		return NULL;
	if (!amds) {
		*remedy = "sudo gputally watch";
		return gt_strdup("this user lacks CAP_PERFMON, which the kernel's own amdgpu "
				 "asks for whatever perf_event_paranoid is");
	}
	if (!paranoid || strtol(paranoid, NULL, 10) <= MOST_PARANOID)
		return NULL;
	*remedy = "sudo sysctl kernel.perf_event_paranoid=2  # or: sudo gputally watch";
	return gt_format("perf_event_paranoid is %ld, and this user lacks CAP_PERFMON",
			 strtol(paranoid, NULL, 10));
}
