/* This thread's machine stack. It reads nothing outside that stack, so a wrong rule is harmless. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include "guest/callers/internal.h"

/* The older ways to find an object take the loader's lock, whose holder may be waiting for us. */
#if defined(__x86_64__) && __GLIBC_PREREQ(2, 35)

#define SLOT_BITS 14
#define MOST_PROBES 8

enum kind {
	UNKNOWN,
	USABLE,
	LAST,
	IN_PYTHON = 4
};

union step {
	uint64_t bits;
	struct {
		int32_t frame_offset;
		int16_t saved_offset;
		uint8_t base, kind;
	};
};

static struct slot {
	uintptr_t address;
	uint64_t step;
} slots[1 << SLOT_BITS];

static _Thread_local struct {
	uintptr_t low, high;
	bool known;
} bounds;

/* NOLINTBEGIN(performance-no-int-to-ptr) */

static union step work_out(uintptr_t address)
{
	struct dl_find_object object, python;
	struct gt_unwind_rule rule = {0};

	if (_dl_find_object((void *)(address - 1), &object))
		return (union step){.kind = LAST};

	int kind = gt_unwind_rule_find(object.dlfo_eh_frame, address - 1, &rule) ? USABLE : LAST;

	if (!_dl_find_object((void *)gt_python_address(), &python) &&
	    python.dlfo_link_map == object.dlfo_link_map)
		kind |= IN_PYTHON;
	return (union step){.frame_offset = rule.frame_offset,
			    .saved_offset = rule.saved_offset,
			    .base = rule.base,
			    .kind = (uint8_t)kind};
}

static union step step_from(uintptr_t address)
{
	size_t first = address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);

	for (size_t i = 0; i < MOST_PROBES; i++) {
		struct slot *slot = &slots[(first + i) % (1 << SLOT_BITS)];
		uintptr_t owner = __atomic_load_n(&slot->address, __ATOMIC_RELAXED);

		if (owner != address &&
		    (owner || !__atomic_compare_exchange_n(&slot->address, &owner, address, false,
							   __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
			continue;

		union step step = {__atomic_load_n(&slot->step, __ATOMIC_RELAXED)};

		if (step.kind == UNKNOWN) {
			step = work_out(address);
			__atomic_store_n(&slot->step, step.bits, __ATOMIC_RELAXED);
		}
		return step;
	}
	return work_out(address);
}

static void find_bounds(void)
{
	pthread_attr_t attributes;
	void *low;
	size_t size;

	bounds.known = true;
	if (pthread_getattr_np(pthread_self(), &attributes))
		return;
	if (!pthread_attr_getstack(&attributes, &low, &size)) {
		bounds.low = (uintptr_t)low;
		bounds.high = bounds.low + size;
	}
	pthread_attr_destroy(&attributes);
}

static bool is_word_in(uintptr_t address, uintptr_t low, uintptr_t high)
{
	return address >= low && address < high && address % sizeof(uintptr_t) == 0;
}

__attribute__((noinline, no_sanitize_address)) size_t
gt_native_stack(uintptr_t addresses[GT_MOST_NATIVE_FRAMES], bool up_to_python)
{
	const uintptr_t *own = __builtin_frame_address(0);
	uintptr_t frame = own[0], address = own[1], stack = (uintptr_t)(own + 2);
	size_t count = 0;

	if (!bounds.known)
		find_bounds();

	const uintptr_t high = bounds.high;

	/* A coroutine's stack has no known end. */
	if (stack < bounds.low || stack >= high)
		return 0;
	while (address && count < GT_MOST_NATIVE_FRAMES) {
		const union step step = step_from(address);
		uintptr_t end = (step.base ? frame : stack) + (uintptr_t)step.frame_offset;
		uintptr_t saved =
			step.saved_offset ? end + (uintptr_t)(intptr_t)step.saved_offset : 0;

		if (up_to_python && step.kind & IN_PYTHON)
			break;
		addresses[count++] = address;
		if (step.base == GT_THROUGH_FRAME_POINTER) {
			saved = frame;
			end = is_word_in(end, stack, high) ? *(const uintptr_t *)end : 0;
		}
		if (!(step.kind & USABLE) || !end || !is_word_in(end - 8, stack, high) ||
		    (saved && !is_word_in(saved, stack, high)))
			break;
		if (saved)
			frame = *(const uintptr_t *)saved;
		address = ((const uintptr_t *)end)[-1];
		stack = end;
	}
	return count;
}

const char *gt_native_place(uintptr_t address, uintptr_t *in_file)
{
	struct dl_find_object object;

	if (_dl_find_object((void *)(address - 1), &object))
		return NULL;
	*in_file = address - 1 - object.dlfo_link_map->l_addr;
	return object.dlfo_link_map->l_name;
}

/* NOLINTEND(performance-no-int-to-ptr) */

#else

size_t gt_native_stack(uintptr_t addresses[GT_MOST_NATIVE_FRAMES], bool up_to_python)
{
	(void)addresses;
	(void)up_to_python;
	return 0;
}

const char *gt_native_place(uintptr_t address, uintptr_t *in_file)
{
	*in_file = address;
	return NULL;
}

#endif
