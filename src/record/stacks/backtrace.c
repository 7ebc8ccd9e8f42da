#include "record/stacks/backtrace.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/shared/clock.h"
#include "base/signals.h"
#include "record/stacks/internal.h"

/* Some runtimes fault on purpose all the time, and handle it. */
#define MOST_FAULTS 32
#define MOST_THREADS 64

static long trace(int request, pid_t thread, long data)
{
	return ptrace(request, thread, NULL, data);
}

/* The caller frees the stack. */
static char *unwind(struct gt_unwinder *unwinder, const struct gt_snapshot *snapshot)
{
	struct gt_frame frames[GT_DEEPEST_STACK];
	size_t depth = gt_unwind(unwinder, snapshot, frames);
	struct gt_text stack = {0};

	for (const struct gt_frame *frame = frames; frame < frames + depth; frame++)
		gt_text_add(&stack, "%s\t%s\n",
			    gt_same(frame->module, GT_UNKNOWN_MODULE) ? "" : frame->module,
			    *frame->function == '[' ? "" : frame->function);
	return gt_text_take(&stack);
}

pid_t gt_backtrace_fork(void)
{
	int gate[2];
	char nothing;

	if (pipe2(gate, O_CLOEXEC))
		return -1;

	pid_t child = fork();

	if (child > 0)
		trace(PTRACE_SEIZE, child,
		      PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK);
	close(gate[1]);
	while (child == 0 && read(gate[0], &nothing, 1) > 0)
		;
	close(gate[0]);
	return child;
}

/* A handler that raises its fault again must not hide where the fault was. */
static bool is_worth_a_stack(pid_t thread, int number)
{
	static int faults, last_fault;
	siginfo_t info = {0};

	if (!gt_is_crash_signal(number) || ptrace(PTRACE_GETSIGINFO, thread, NULL, &info))
		return false;
	if (info.si_code <= 0)
		return !last_fault || (number != last_fault && number != SIGABRT);
	last_fault = ++faults <= MOST_FAULTS ? number : 0;
	return last_fault;
}

void gt_backtrace_resume(pid_t thread, int status, const char *path)
{
	int number = WSTOPSIG(status), event = status >> 16;

	if (event) {
		bool is_job_control = event == PTRACE_EVENT_STOP && number != SIGTRAP;

		trace(is_job_control ? PTRACE_LISTEN : PTRACE_CONT, thread, 0);
		return;
	}

	struct gt_snapshot snapshot = {.pid = thread, .thread = thread};

	if (path && is_worth_a_stack(thread, number) && gt_peek_traced(&snapshot)) {
		GT_AUTO(gt_unwinder_free) struct gt_unwinder unwinder = {0};
		GT_AUTO_FREE char *stack = unwind(&unwinder, &snapshot);

		gt_file_replace(path, stack, strlen(stack));
	}
	trace(PTRACE_CONT, thread, number);
}

void gt_backtrace_stacks(pid_t process, int64_t deadline_ns, struct gt_strings *stacks)
{
	GT_AUTO_FREE char *pattern = gt_format("/proc/%d/task/*", (int)process);
	GT_AUTO(gt_unwinder_free) struct gt_unwinder unwinder = {0};
	GT_AUTO_STRINGS struct gt_strings threads = {0};

	kill(process, SIGSTOP);
	gt_glob(&threads, pattern);
	for (size_t i = 0; i < threads.count && i < MOST_THREADS && gt_now_ns() < deadline_ns;
	     i++) {
		pid_t thread = (pid_t)strtol(strrchr(threads.items[i], '/') + 1, NULL, 10);
		struct gt_snapshot snapshot = {.pid = process, .thread = thread};

		if (!gt_peek_stopped(&snapshot, deadline_ns))
			continue;

		GT_AUTO_FREE char *stack = unwind(&unwinder, &snapshot);

		/* Two registers may not unwind far, but a main thread is the program's. */
		*GT_PUSH(*stacks) = gt_format(
			"%s%s", stack, *stack && thread == process ? GT_MAIN_THREAD "\t\n" : "");
	}
	kill(process, SIGCONT);
}
