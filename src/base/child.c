#include "base/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/shared/clock.h"

#define REAP_LIMIT_NS (500 * GT_NS_PER_MS)

pid_t gt_child_fork(const char *what, int death_signal)
{
	fflush(NULL);

	pid_t child = fork();

	if (child)
		return child < 0 ? gt_fail("cannot start %s: %s", what, strerror(errno)) : child;

	int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);

	prctl(PR_SET_PDEATHSIG, death_signal);
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	dup2(nothing, STDOUT_FILENO);
	dup2(nothing, STDERR_FILENO);
	return 0;
}

void gt_close_descriptors(const int *but)
{
	DIR *open_ones = opendir("/proc/self/fd");

	for (const struct dirent *entry; open_ones && (entry = readdir(open_ones));) {
		int descriptor = (int)strtol(entry->d_name, NULL, 10);
		const int *kept = but;

		while (*kept >= 0 && *kept != descriptor)
			kept++;
		if (*entry->d_name != '.' && *kept < 0 && descriptor != dirfd(open_ones))
			close(descriptor);
	}
	if (open_ones)
		closedir(open_ones);
}

bool gt_child_wait(pid_t child, int64_t deadline_ns, int *status)
{
	for (*status = 0; !waitpid(child, status, WNOHANG); usleep(1000))
		if (gt_now_ns() > deadline_ns)
			return false;
	return true;
}

/* A process stuck in a driver may outlast SIGKILL, and is then left to the system. */
int gt_child_reap(pid_t child)
{
	int status;

	kill(child, SIGKILL);
	gt_child_wait(child, gt_now_ns() + REAP_LIMIT_NS, &status);
	return status;
}

int gt_child_fail(const char *what, int status)
{
	if (WIFSIGNALED(status))
		return gt_fail("%s crashed (%s)", what, strsignal(WTERMSIG(status)));
	return gt_fail("%s ended early, with status %d", what, WEXITSTATUS(status));
}
