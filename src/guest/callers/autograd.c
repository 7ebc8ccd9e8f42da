/*
 * Joins PyTorch's backward functions to their forward operators. An operator numbers its backward
 * function before it launches anything, and the engine says which function it is running.
 */
#include <dlfcn.h>

#include "guest/callers/internal.h"

#define LIBRARY "/libtorch_cpu.so"
/* A backward pass over more functions than this has no callers for the earliest. */
#define KEPT ((size_t)1 << 18)
/* Of the functions that were made between two launches. */
#define MOST_BETWEEN 256
#define USE_COUNT 8
#define NUMBER_IF_SHARED 24
#define NUMBER_IF_INTRUSIVE 16

/* A std::shared_ptr, or in later releases a c10::intrusive_ptr. Its size has it returned in memory.
 */
struct node_pointer {
	char *node, *counts;
	void *unused[2];
};

static struct node_pointer (*current_node)(void);
static uint64_t (*next_number)(void);

static struct origin {
	uint64_t next_number;
	uint32_t caller, earlier, thread;
	bool is_between;
} origins[KEPT];

static _Thread_local struct {
	uint64_t next_number;
	uint32_t id, latest_caller;
} this_thread;

bool gt_autograd_look_in(const char *file)
{
	static bool looked;
	const char *name = strrchr(file, '/');

	if (!name || strcmp(name, LIBRARY) != 0 ||
	    __atomic_exchange_n(&looked, true, __ATOMIC_RELAXED))
		return false;

	void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
	void *number = library ? dlsym(library, "_ZN2at15sequence_number4peekEv") : NULL;
	void *node = number ? dlsym(library, "_ZN5torch8autograd16get_current_nodeEv") : NULL;

	if (!node) {
		dlerror();
		return false;
	}
	__atomic_store_n(&next_number, (uint64_t(*)(void))number, __ATOMIC_RELAXED);
	__atomic_store_n(&current_node, (struct node_pointer(*)(void))node, __ATOMIC_RELEASE);
	return true;
}

/* The intrusive pointer leaves the second word alone, so the result's memory must be ours. */
static struct node_pointer take_reference(struct node_pointer (*function)(void))
{
	struct node_pointer pointer = {0};

	/* On x86-64, the place for such a result is the first argument. */
	((void (*)(struct node_pointer *))(void (*)(void))function)(&pointer);
	return pointer;
}

static uint32_t *use_count(struct node_pointer pointer)
{
	return (void *)((pointer.counts ? pointer.counts : pointer.node) + USE_COUNT);
}

/* Nothing is written until a second reference has been seen to raise this very count. */
static bool is_count_known(struct node_pointer (*function)(void), struct node_pointer pointer)
{
	static bool known;

	if (__atomic_load_n(&known, __ATOMIC_RELAXED))
		return true;

	uint32_t before = __atomic_load_n(use_count(pointer), __ATOMIC_RELAXED);

	take_reference(function);
	if (__atomic_load_n(use_count(pointer), __ATOMIC_RELAXED) != before + 1) {
		__atomic_store_n(&current_node, NULL, __ATOMIC_RELAXED);
		return false;
	}
	__atomic_fetch_sub(use_count(pointer), 1, __ATOMIC_RELEASE);
	__atomic_store_n(&known, true, __ATOMIC_RELAXED);
	return true;
}

bool gt_autograd_in_backward(struct gt_forward *forward)
{
	struct node_pointer (*function)(void) = __atomic_load_n(&current_node, __ATOMIC_ACQUIRE);

	*forward = (struct gt_forward){0};
	if (!function)
		return false;

	const struct node_pointer pointer = take_reference(function);

	if (!pointer.node || !is_count_known(function, pointer))
		return pointer.node != NULL;

	uint64_t next = 1 + GT_FIELD(uint64_t, pointer.node,
				     pointer.counts ? NUMBER_IF_SHARED : NUMBER_IF_INTRUSIVE);
	const struct origin *origin = &origins[next % KEPT];

	/* The engine holds its own references, so this is never the last. */
	__atomic_fetch_sub(use_count(pointer), 1, __ATOMIC_RELEASE);
	if (next && __atomic_load_n(&origin->next_number, __ATOMIC_ACQUIRE) == next)
		*forward =
			(struct gt_forward){__atomic_load_n(&origin->caller, __ATOMIC_RELAXED),
					    __atomic_load_n(&origin->earlier, __ATOMIC_RELAXED),
					    __atomic_load_n(&origin->is_between, __ATOMIC_RELAXED)};
	return true;
}

static void keep(uint64_t next, struct gt_forward forward)
{
	struct origin *origin = &origins[next % KEPT];
	/* Each thread counts by itself, and a number that two have used tells nothing. */
	bool is_shared = __atomic_load_n(&origin->next_number, __ATOMIC_RELAXED) == next &&
			 __atomic_load_n(&origin->thread, __ATOMIC_RELAXED) != this_thread.id;

	__atomic_store_n(&origin->caller, is_shared ? 0 : forward.caller, __ATOMIC_RELAXED);
	__atomic_store_n(&origin->earlier, forward.earlier, __ATOMIC_RELAXED);
	__atomic_store_n(&origin->is_between, forward.is_between, __ATOMIC_RELAXED);
	__atomic_store_n(&origin->thread, this_thread.id, __ATOMIC_RELAXED);
	__atomic_store_n(&origin->next_number, next, __ATOMIC_RELEASE);
}

void gt_autograd_note(uint32_t caller)
{
	static uint32_t thread_count;
	uint64_t (*function)(void) = __atomic_load_n(&next_number, __ATOMIC_RELAXED);

	if (!function)
		return;

	const uint64_t next = function(), before = this_thread.next_number;

	if (!this_thread.id)
		this_thread.id = __atomic_add_fetch(&thread_count, 1, __ATOMIC_RELAXED);
	for (uint64_t number = next; number > before && next - number < MOST_BETWEEN; number--)
		keep(number,
		     (struct gt_forward){caller, this_thread.latest_caller, number != next});
	this_thread.next_number = next;
	this_thread.latest_caller = caller;
}
