/* Shared by the files of this folder alone. */
#ifndef GT_RECORD_STACKS_INTERNAL_H
#define GT_RECORD_STACKS_INTERNAL_H

#include <elfutils/libdwfl.h>

#include "run/timeline.h"

/* Registers go by DWARF's numbers. The lists give the kernel's positions in that order. */
/* clang-format off */
#if defined(__x86_64__)
#define GT_REGISTER_COUNT 16
#define GT_STACK_REGISTER 7
#define GT_PERF_REGISTERS {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23}
#define GT_PERF_PC 8
#define GT_PTRACE_REGISTERS {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0}
#define GT_PTRACE_PC 16
#elif defined(__aarch64__)
#define GT_REGISTER_COUNT 32
#define GT_STACK_REGISTER 31
#define GT_PERF_REGISTERS {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, \
			   20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}
#define GT_PERF_PC 32
#define GT_PTRACE_REGISTERS GT_PERF_REGISTERS
#define GT_PTRACE_PC 32
#else
#define GT_REGISTERS_UNKNOWN
#define GT_REGISTER_COUNT 1
#define GT_STACK_REGISTER 0
#define GT_PERF_REGISTERS {0}
#define GT_PERF_PC 1
#define GT_PTRACE_REGISTERS {0}
#define GT_PTRACE_PC 1
#endif
/* clang-format on */

/* How much of a stack is copied. Frames beyond it are lost. */
#define GT_STACK_BYTES 32768

/* A thread at one moment. */
struct gt_snapshot {
	pid_t pid, thread;
	int64_t time_ns; /* monotonic */
	bool asleep;
	bool fragile; /* a stop has been seen to interrupt a call of this thread's */
	bool only_stack_register;
	uint64_t pc, registers[GT_REGISTER_COUNT];
	const char *stack; /* from the stack pointer up; NULL for a thread that stays stopped */
	size_t stack_size;
};

/* perf.c: timer events on every CPU, which our descendants inherit and turn on at exec. */

struct gt_perf;
typedef void gt_snapshot_handler(void *context, const struct gt_snapshot *snapshot);

/* NULL, with errno set, when the kernel refuses. */
struct gt_perf *gt_perf_open(int64_t interval_ns);
/* Hands over the new samples, and gives the number that were lost. */
uint64_t gt_perf_read(struct gt_perf *perf, gt_snapshot_handler *handle, void *context);
void gt_perf_close(struct gt_perf *perf);

/* peek.c: a look at one thread. All calls must come from one thread of ours. */

enum gt_peek_result {
	GT_PEEKED,
	GT_PEEK_SKIPPED,
	GT_PEEK_REFUSED,
	GT_PEEK_GONE
};

/* Fills a snapshot whose pid, thread and `fragile` are set, with `buffer` for its stack. */
enum gt_peek_result gt_peek(struct gt_snapshot *snapshot, bool if_running,
			    char buffer[GT_STACK_BYTES]);

/* The registers of a thread that we trace, at a stop. */
bool gt_peek_traced(struct gt_snapshot *snapshot);
/* Two registers of a thread that has been sent SIGSTOP, which needs no tracing. */
bool gt_peek_stopped(struct gt_snapshot *snapshot, int64_t deadline_ns);

/* symbols.c: the functions of the files that processes have mapped, shared between them. */

struct gt_symbols {
	struct gt_map *files;
};

/* Sets the function and the module, whose texts last as long as `symbols`. */
void gt_symbols_find(struct gt_symbols *symbols, Dwfl_Module *module, uint64_t address,
		     struct gt_frame *frame);
void gt_symbols_free(struct gt_symbols *symbols);

/* unwind.c */

#define GT_UNKNOWN_MODULE "unknown"

struct gt_unwinder {
	GT_ARRAY(struct gt_address_space *) spaces;
	struct gt_symbols symbols;
};

/* Fills `frames`, innermost first and without their callers, and gives their number. */
size_t gt_unwind(struct gt_unwinder *unwinder, const struct gt_snapshot *snapshot,
		 struct gt_frame frames[GT_DEEPEST_STACK]);
void gt_unwinder_free(struct gt_unwinder *unwinder);

#endif
