#include "session/witness.h"

#include <dirent.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/files.h"
#include "core/units.h"

#define DEEPEST 64
/* Some runtimes fault on purpose all the time, and handle it. */
#define MOST_FAULTS 32
#define MOST_THREADS 64
#define STOP_PATIENCE_NS (500 * GT_NS_PER_MS)

bool gt_is_crash_signal(int64_t number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
	       number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

static long trace(int request, pid_t thread, long data)
{
	return ptrace(request, thread, NULL, data);
}

/* The tables in the files themselves are enough, and the standard search may use the network. */
static int no_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
			 const char *file, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)user, (void)name, (void)base;
	(void)file, (void)link, (void)checksum, (void)found;
	return -1;
}

static Dwfl *open_process(pid_t thread)
{
	static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
						 .find_debuginfo = no_debug_file};
	Dwfl *process = dwfl_begin(&callbacks);

	if (process &&
	    (dwfl_linux_proc_report(process, thread) || dwfl_report_end(process, NULL, NULL) ||
	     dwfl_linux_proc_attach(process, thread, true))) {
		dwfl_end(process);
		return NULL;
	}
	return process;
}

struct unwinding {
	Dwfl *process;
	struct gt_text stack;
	int depth;
};

static int add_frame(Dwfl_Frame *frame, void *context)
{
	struct unwinding *unwinding = context;
	Dwarf_Addr address;
	bool is_innermost;

	if (!dwfl_frame_pc(frame, &address, &is_innermost))
		return DWARF_CB_ABORT;
	address -= !is_innermost;

	Dwfl_Module *module = dwfl_addrmodule(unwinding->process, address);
	const char *path =
		module ? dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL) : NULL;
	const char *function = module ? dwfl_module_addrname(module, address) : NULL;
	const char *slash = path ? strrchr(path, '/') : NULL;

	gt_text_add(&unwinding->stack, "%s\t%s\n",
		    slash  ? slash + 1
		    : path ? path
			   : "",
		    function ? function : "");
	return ++unwinding->depth < DEEPEST ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* The thread must be stopped. The caller frees the stack. */
static char *unwind(Dwfl *process, pid_t thread)
{
	struct unwinding unwinding = {.process = process};

	if (process)
		dwfl_getthread_frames(process, thread, add_frame, &unwinding);
	return gt_text_take(&unwinding.stack);
}

pid_t gt_witness_fork(void)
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

void gt_witness_resume(pid_t thread, int status, const char *path)
{
	int number = WSTOPSIG(status), event = status >> 16;

	if (event) {
		bool is_job_control = event == PTRACE_EVENT_STOP && number != SIGTRAP;

		trace(is_job_control ? PTRACE_LISTEN : PTRACE_CONT, thread, 0);
		return;
	}
	if (path && is_worth_a_stack(thread, number)) {
		Dwfl *process = open_process(thread);
		char *stack = unwind(process, thread);

		gt_file_replace(path, stack, strlen(stack));
		free(stack);
		dwfl_end(process);
	}
	trace(PTRACE_CONT, thread, number);
}

/* A thread that is deep in a driver would never stop, and could not be let go again. */
static bool can_stop(const char *tasks, const char *name)
{
	char *file = gt_format("%s/stat", name), *line = gt_file_line(tasks, file);
	const char *end = line ? strrchr(line, ')') : NULL;
	bool can = end && end[1] && (end[2] == 'R' || end[2] == 'S');

	free(line);
	free(file);
	return can;
}

static bool stop(pid_t thread, int *status)
{
	int64_t deadline = gt_now_ns() + STOP_PATIENCE_NS;
	pid_t got;

	if (trace(PTRACE_SEIZE, thread, 0) || trace(PTRACE_INTERRUPT, thread, 0))
		return false;
	while (!(got = waitpid(thread, status, WNOHANG | __WALL)) && gt_now_ns() < deadline)
		usleep(200);
	return got == thread && WIFSTOPPED(*status);
}

void gt_witness_stacks(pid_t process, int64_t deadline_ns, struct gt_strings *stacks)
{
	char *path = gt_format("/proc/%d/task", (int)process);
	DIR *tasks = opendir(path);
	Dwfl *memory = tasks ? open_process(process) : NULL;
	const struct dirent *entry;

	for (int seen = 0; memory && seen < MOST_THREADS && gt_now_ns() < deadline_ns &&
			   (entry = readdir(tasks));) {
		pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
		int status;

		if (thread <= 0 || !can_stop(path, entry->d_name) || !stop(thread, &status))
			continue;
		seen++;
		*GT_PUSH(*stacks) = unwind(memory, thread);
		trace(PTRACE_DETACH, thread, status >> 16 ? 0 : WSTOPSIG(status));
	}
	dwfl_end(memory);
	if (tasks)
		closedir(tasks);
	free(path);
}
