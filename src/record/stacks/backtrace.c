#include "record/stacks/backtrace.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/shared/clock.h"
#include "base/signals.h"

#define DEEPEST 64
/* Some runtimes fault on purpose all the time, and handle it. */
#define MOST_FAULTS 32
#define MOST_THREADS 64
/* Its number in DWARF. */
#if defined(__x86_64__)
#define STACK_POINTER 7
#elif defined(__aarch64__)
#define STACK_POINTER 31
#else
#define STACK_POINTER 1
#endif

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

static Dwfl *map_files(pid_t thread)
{
	static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
						 .find_debuginfo = no_debug_file};
	Dwfl *process = dwfl_begin(&callbacks);

	if (process &&
	    (dwfl_linux_proc_report(process, thread) || dwfl_report_end(process, NULL, NULL))) {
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
	if (path && is_worth_a_stack(thread, number)) {
		Dwfl *process = map_files(thread);
		bool attached = process && dwfl_linux_proc_attach(process, thread, true) == 0;
		char *stack = unwind(attached ? process : NULL, thread);

		gt_file_replace(path, stack, strlen(stack));
		free(stack);
		dwfl_end(process);
	}
	trace(PTRACE_CONT, thread, number);
}

/* A stopped thread, of which the kernel tells two registers without any tracing. */
struct glimpse {
	int memory;
	Dwarf_Word stack_pointer, address;
};

static pid_t no_thread(Dwfl *process, void *context, void **thread_context)
{
	(void)process, (void)context, (void)thread_context;
	return 0;
}

static bool get_thread(Dwfl *process, pid_t thread, void *context, void **thread_context)
{
	(void)process, (void)thread;
	*thread_context = context;
	return true;
}

static bool read_word(Dwfl *process, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
	(void)process;
	return pread(((const struct glimpse *)context)->memory, word, sizeof(*word),
		     (off_t)address) == (ssize_t)sizeof(*word);
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
	const struct glimpse *glimpse = context;

	dwfl_thread_state_register_pc(thread, glimpse->address);
	return dwfl_thread_state_registers(thread, STACK_POINTER, 1, &glimpse->stack_pointer);
}

/* The file ends with the two registers, and says "running" until the thread has stopped. */
static bool take_glimpse(struct glimpse *glimpse, const char *thread, int64_t deadline_ns)
{
	struct gt_strings words = {0};
	char *line;

	while (gt_same(line = gt_file_line(thread, "syscall"), "running") &&
	       gt_now_ns() < deadline_ns) {
		free(line);
		usleep(1000);
	}
	gt_strings_split(&words, line ? line : "", " ");

	bool taken = words.count >= 3;

	if (taken) {
		glimpse->stack_pointer = strtoull(words.items[words.count - 2], NULL, 16);
		glimpse->address = strtoull(words.items[words.count - 1], NULL, 16);
	}
	gt_strings_free(&words);
	free(line);
	return taken;
}

void gt_backtrace_stacks(pid_t process, int64_t deadline_ns, struct gt_strings *stacks)
{
	static const Dwfl_Thread_Callbacks callbacks = {.next_thread = no_thread,
							.get_thread = get_thread,
							.memory_read = read_word,
							.set_initial_registers = set_registers};
	char *memory = gt_format("/proc/%d/mem", (int)process);
	char *pattern = gt_format("/proc/%d/task/*", (int)process);
	struct glimpse glimpse = {.memory = open(memory, O_RDONLY | O_CLOEXEC)};
	struct gt_strings threads = {0};

	kill(process, SIGSTOP);

	Dwfl *files = glimpse.memory < 0 ? NULL : map_files(process);

	if (files && dwfl_attach_state(files, NULL, process, &callbacks, &glimpse))
		gt_glob(&threads, pattern);
	for (size_t i = 0; i < threads.count && i < MOST_THREADS && gt_now_ns() < deadline_ns;
	     i++) {
		pid_t thread = (pid_t)strtol(strrchr(threads.items[i], '/') + 1, NULL, 10);

		if (!take_glimpse(&glimpse, threads.items[i], deadline_ns))
			continue;

		char *stack = unwind(files, thread);

		/* Unwinding from two registers may stop short, but a main thread is the program's.
		 */
		*GT_PUSH(*stacks) = gt_format(
			"%s%s", stack, *stack && thread == process ? GT_MAIN_THREAD "\t\n" : "");
		free(stack);
	}
	kill(process, SIGCONT);
	dwfl_end(files);
	if (glimpse.memory >= 0)
		close(glimpse.memory);
	gt_strings_free(&threads);
	free(pattern);
	free(memory);
}
