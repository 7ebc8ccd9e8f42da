/*
 * Looks at a thread through /proc and ptrace. It is held only while its stack is copied, and no
 * signal is sent. A stop would make some system calls fail with EINTR or return short, so a thread
 * that sleeps in one of those is not stopped, and its stack is unwound from two registers.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/shared/clock.h"
#include "record/stacks/internal.h"

#define PAGE 4096

/* The kernel restarts these unseen. */
static bool survives_stop(long call)
{
	static const long calls[] = {
		SYS_futex, SYS_nanosleep, SYS_clock_nanosleep, SYS_restart_syscall,
		SYS_ppoll, SYS_pselect6,  SYS_wait4,           SYS_waitid,
#ifdef SYS_poll
		SYS_poll,  SYS_select,
#endif
	};

	for (size_t i = 0; i < GT_COUNT(calls); i++)
		if (calls[i] == call)
			return true;
	return false;
}

static bool read_proc(const struct gt_snapshot *snapshot, const char *name, char *text, size_t size)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", snapshot->pid, snapshot->thread, name);

	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = descriptor < 0 ? -1 : read(descriptor, text, size - 1);

	if (descriptor >= 0)
		close(descriptor);
	text[got > 0 ? got : 0] = '\0';
	return got > 0;
}

/* Page by page, since the end of the stack may lie anywhere. */
static void copy_stack(struct gt_snapshot *snapshot, char buffer[GT_STACK_BYTES])
{
	struct iovec local = {buffer, GT_STACK_BYTES}, remote[GT_STACK_BYTES / PAGE];
	uintptr_t at = snapshot->registers[GT_STACK_REGISTER];

	for (size_t i = 0; i < GT_COUNT(remote); at += remote[i++].iov_len)
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
		remote[i] = (struct iovec){(void *)at, PAGE - at % PAGE};

	ssize_t got = process_vm_readv(snapshot->thread, &local, 1, remote, GT_COUNT(remote), 0);

	snapshot->stack = buffer;
	snapshot->stack_size = got > 0 ? (size_t)got : 0;
}

/*
 * A thread can enter a call that fails on a stop just before we stop it. The kernel is then told to
 * start the call again, unless a signal handler runs first.
 */
static void undo_interruption(struct gt_snapshot *snapshot, uint64_t *registers, struct iovec *all)
{
#ifdef __x86_64__
	enum {
		RESULT = 10,
		CALL = 15,
		RESTART_IF_NO_HANDLER = 514
	};

	if ((int64_t)registers[CALL] < 0 || registers[CALL] == SYS_close ||
	    (int64_t)registers[RESULT] != -EINTR)
		return;
	registers[RESULT] = (uint64_t)-RESTART_IF_NO_HANDLER;
	syscall(SYS_ptrace, PTRACE_SETREGSET, snapshot->thread, NT_PRSTATUS, all);
	snapshot->fragile = true;
#else
	(void)snapshot;
	(void)registers;
	(void)all;
#endif
}

static bool copy_registers(struct gt_snapshot *snapshot, bool stopped_by_us)
{
	static const int positions[GT_REGISTER_COUNT] = GT_PTRACE_REGISTERS;
	uint64_t all[64] = {0};
	struct iovec room = {all, sizeof(all)};

	if (syscall(SYS_ptrace, PTRACE_GETREGSET, snapshot->thread, NT_PRSTATUS, &room))
		return false;
	if (stopped_by_us)
		undo_interruption(snapshot, all, &room);
	snapshot->pc = all[GT_PTRACE_PC];
	for (size_t i = 0; i < GT_REGISTER_COUNT; i++)
		snapshot->registers[i] = all[positions[i]];
	return true;
}

static enum gt_peek_result stop_and_copy(struct gt_snapshot *snapshot, char buffer[GT_STACK_BYTES])
{
	pid_t thread = snapshot->thread;
	int status = 0;

	if (syscall(SYS_ptrace, PTRACE_SEIZE, thread, 0, 0))
		return errno == ESRCH ? GT_PEEK_SKIPPED : GT_PEEK_REFUSED;
	syscall(SYS_ptrace, PTRACE_INTERRUPT, thread, 0, 0);
	/* If it has ended, this wait passes its status on to its parent. */
	if (waitpid(thread, &status, __WALL) != thread || !WIFSTOPPED(status))
		return GT_PEEK_SKIPPED;

	bool copied = copy_registers(snapshot, status >> 8 == (PTRACE_EVENT_STOP << 8 | SIGTRAP));
	/* A signal that came first is passed on. */
	long pending = status >> 16 ? 0 : WSTOPSIG(status);

	if (copied)
		copy_stack(snapshot, buffer);
	/* This fails for one that was killed meanwhile, whose end then comes to us first. */
	if (syscall(SYS_ptrace, PTRACE_DETACH, thread, 0, pending))
		waitpid(thread, &status, __WALL);
	return copied ? GT_PEEKED : GT_PEEK_SKIPPED;
}

/* The line is the call's number, its arguments, the stack pointer and the program counter. */
static bool read_two_registers(struct gt_snapshot *snapshot, const char *line)
{
	const char *last = strrchr(line, ' ');
	const char *before = last ? memrchr(line, ' ', (size_t)(last - line)) : NULL;

	if (!before)
		return false;
	snapshot->only_stack_register = true;
	snapshot->registers[GT_STACK_REGISTER] = strtoull(before, NULL, 16);
	snapshot->pc = strtoull(last, NULL, 16);
	return true;
}

static enum gt_peek_result copy_in_sleep(struct gt_snapshot *snapshot, const char *line,
					 char buffer[GT_STACK_BYTES])
{
	char again[256];

	if (!read_two_registers(snapshot, line))
		return GT_PEEK_SKIPPED;
	copy_stack(snapshot, buffer);
	/* Had it woken meanwhile, the copy would be of another stack. */
	return read_proc(snapshot, "syscall", again, sizeof(again)) && gt_same(line, again)
		       ? GT_PEEKED
		       : GT_PEEK_SKIPPED;
}

enum gt_peek_result gt_peek(struct gt_snapshot *snapshot, bool if_running,
			    char buffer[GT_STACK_BYTES])
{
	char line[256];

	snapshot->time_ns = gt_now_ns();
	if (!read_proc(snapshot, "stat", line, sizeof(line)))
		return GT_PEEK_GONE;

	const char *name_end = strrchr(line, ')');
	char state = name_end && name_end[1] ? name_end[2] : '?';

	if (state == 'R')
		return if_running ? stop_and_copy(snapshot, buffer) : GT_PEEK_SKIPPED;
	if (state != 'S' && state != 'D')
		return GT_PEEK_SKIPPED;
	snapshot->asleep = true;
	/* Some sandboxes have no such file. A call started again and again would never time out. */
	if (!read_proc(snapshot, "syscall", line, sizeof(line)))
		return state == 'S' && !snapshot->fragile ? stop_and_copy(snapshot, buffer)
							  : GT_PEEK_SKIPPED;
	if (gt_starts_with(line, "running"))
		return GT_PEEK_SKIPPED;
	return state == 'S' && survives_stop(strtol(line, NULL, 10))
		       ? stop_and_copy(snapshot, buffer)
		       : copy_in_sleep(snapshot, line, buffer);
}

bool gt_peek_traced(struct gt_snapshot *snapshot)
{
	return copy_registers(snapshot, false);
}

bool gt_peek_stopped(struct gt_snapshot *snapshot, int64_t deadline_ns)
{
	char line[256];

	while (read_proc(snapshot, "syscall", line, sizeof(line)) &&
	       gt_starts_with(line, "running") && gt_now_ns() < deadline_ns)
		usleep(1000);
	return read_two_registers(snapshot, line);
}
