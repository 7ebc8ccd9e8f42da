#include "record/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/files.h"
#include "base/temporary.h"
#include "record/family.h"
#include "record/stacks/backtrace.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define KILL_ROUNDS 500
#define KILL_ROUND_US 10000

/* The keeper's first message. Its second is the program's wait status. */
struct start {
	pid_t program;
	int cause;
};

_Noreturn static void become(const struct gt_program *program, pid_t keeper, int report)
{
	const struct gt_strings *command = program->command;
	char **arguments = memcpy(gt_alloc(command->count + 1, sizeof(char *)), command->items,
				  command->count * sizeof(char *));

	/* Unwatched, the program could hold the counters for ever. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != keeper)
		_exit(GT_EXIT_OURS);
	GT_EACH(variable, *program->environment)
		setenv(variable->key, variable->value, 1);
	if (program->input != STDIN_FILENO)
		dup2(program->input, STDIN_FILENO);
	sigprocmask(SIG_SETMASK, program->mask, NULL);
	execvp(arguments[0], arguments);

	int cause = errno;

	gt_write_all(report, &cause, sizeof(cause));
	_exit(EXIT_NOT_FOUND);
}

static struct start spawn(const struct gt_program *program)
{
	pid_t keeper = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return (struct start){-1, errno};

	struct start start = {program->crash_file ? gt_backtrace_fork() : fork(), 0};

	if (start.program == 0)
		become(program, keeper, ends[1]);
	if (start.program < 0)
		start.cause = errno;
	close(ends[1]);
	/* A traced program may stop before it has started, and would wait for us. */
	if (start.program > 0 && !program->crash_file &&
	    read(ends[0], &start.cause, sizeof(start.cause)) <= 0)
		start.cause = 0;
	close(ends[0]);
	return start;
}

static void kill_family(void)
{
	for (int round = 0; round < KILL_ROUNDS && gt_family_signal(getpid(), SIGKILL); round++) {
		usleep(KILL_ROUND_US);
		while (waitpid(-1, NULL, WNOHANG) > 0)
			;
	}
}

static bool awaits_recovery(const struct gt_program *program, bool is_released)
{
	GT_AUTO_FREE char *order = gt_format("%s/" GT_ORDER_FILE, program->folder);

	return (program->is_in_ledger && !is_released) || access(order, F_OK) == 0;
}

_Noreturn static void keep(const struct gt_program *program, pid_t parent, int news,
			   const volatile bool *is_released)
{
	sigset_t signals;

	sigfillset(&signals);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	/* Under another name, so that `pkill -9 gputally` leaves it to clear up. */
	prctl(PR_SET_NAME, "gt-keeper");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, SIGCHLD);

	int lock = gt_folder_share(program->folder);
	struct start start = spawn(program);

	/* Out of reach of a launcher that kills our whole process group. */
	setsid();
	/* Readers of the program's streams expect their end, and our locks must end with us. */
	gt_close_descriptors((const int[]){news, lock, -1});
	gt_write_all(news, &start, sizeof(start));
	for (pid_t ended = 0; ended >= 0 && (getppid() == parent || *is_released);) {
		int status;

		ended = waitpid(-1, &status, WNOHANG);
		if (ended > 0 && WIFSTOPPED(status)) {
			gt_backtrace_resume(ended, status, program->crash_file);
		} else if (ended > 0 && ended == start.program) {
			gt_write_all(news, &status, sizeof(status));
			kill(parent, SIGCHLD);
		} else if (!ended) {
			sigtimedwait(&signals, NULL, &(struct timespec){.tv_sec = 1});
		}
	}
	if (getppid() == parent)
		_exit(0);
	kill_family();
	if (!awaits_recovery(program, *is_released))
		gt_folder_remove(program->folder);
	_exit(0);
}

static const char *remedy(const char *program, int cause)
{
	if (cause == EACCES)
		return "; it must be a file that you may execute (chmod +x)";
	if (cause != ENOENT)
		return "";
	if (access(program, F_OK))
		return "; check its name and PATH";
	return strchr(program, '/') ? "; the file is there, so its interpreter is missing"
				    : "; put ./ before a program in the current folder";
}

int gt_keeper_start(struct gt_keeper *keeper, const struct gt_program *program, int *status)
{
	const char *name = program->command->items[0];
	struct start start = {-1, ECHILD};
	pid_t parent = getpid();
	int ends[2];

	*status = GT_EXIT_OURS;
	if (pipe2(ends, O_CLOEXEC))
		return gt_fail("cannot start %s: %s", name, strerror(errno));
	*keeper = (struct gt_keeper){.news = ends[0],
				     .is_released = mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE,
							 MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
	keeper->pid = keeper->is_released == MAP_FAILED ? -1 : fork();
	if (keeper->pid == 0)
		keep(program, parent, ends[1], keeper->is_released);
	if (keeper->pid < 0)
		start.cause = errno;
	close(ends[1]);
	if (keeper->pid > 0 && read(keeper->news, &start, sizeof(start)) > 0 && !start.cause) {
		keeper->program = start.program;
		fcntl(keeper->news, F_SETFL, O_NONBLOCK);
		return 0;
	}
	if (keeper->pid > 0)
		waitpid(keeper->pid, NULL, 0);
	close(keeper->news);
	if (start.program > 0)
		*status = start.cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
	return gt_fail("cannot start %s: %s%s", name, strerror(start.cause),
		       remedy(name, start.cause));
}

bool gt_keeper_poll(struct gt_keeper *keeper, int *status)
{
	if (keeper->pid && waitpid(keeper->pid, NULL, WNOHANG))
		keeper->pid = 0;
	if (!keeper->program)
		return false;

	bool told = read(keeper->news, status, sizeof(*status)) == (ssize_t)sizeof(*status);

	if (!told && keeper->pid)
		return false;
	/* If the keeper was killed, the program went with it. */
	if (!told)
		*status = W_EXITCODE(0, SIGKILL);
	keeper->program = 0;
	return true;
}

void gt_keeper_release(struct gt_keeper *keeper)
{
	*keeper->is_released = true;
}

void gt_keeper_close(struct gt_keeper *keeper)
{
	if (keeper->pid && !*keeper->is_released) {
		kill(keeper->pid, SIGKILL);
		waitpid(keeper->pid, NULL, 0);
	}
	close(keeper->news);
	munmap((void *)keeper->is_released, sizeof(bool));
	keeper->pid = 0;
}
