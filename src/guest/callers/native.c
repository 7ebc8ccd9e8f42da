/* This thread's machine stack. It reads nothing outside that stack, so a wrong rule is harmless. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include "guest/callers/internal.h"

/* The older ways to find an object take the loader's lock, whose holder may be waiting for us. */
#if defined(__x86_64__) && __GLIBC_PREREQ(2, 35)

#define MOST_STEPS 32768
#define SLOT_BITS 16

/*
 * From a return address to the frame around it. The program evicts these between launches, so they
 * lie close together in the order of their first use, and each names the one that followed it last.
 */
static struct step {
	uintptr_t address;
	int32_t frame_offset;
	uint16_t next;
	int8_t saved_words;
	uint8_t base : 2, is_usable : 1, is_in_python : 1;
} steps[MOST_STEPS];

/* Positions of steps by the hash of their addresses. The first step is none. */
static uint16_t slots[1 << SLOT_BITS];
static uint32_t step_count = 1;

static _Thread_local struct {
	uintptr_t low, high;
	bool known;
} bounds;

/* NOLINTBEGIN(performance-no-int-to-ptr) */

static struct step work_out(uintptr_t address)
{
	struct dl_find_object object, python;
	struct gt_unwind_rule rule = {0};
	struct step step = {.address = address};

	if (_dl_find_object((void *)(address - 1), &object))
		return step;
	step.is_usable = gt_unwind_rule_find(object.dlfo_eh_frame, address - 1, &rule) &&
			 rule.saved_offset / 8 >= INT8_MIN;
	step.is_in_python = !_dl_find_object((void *)gt_python_address(), &python) &&
			    python.dlfo_link_map == object.dlfo_link_map;
	step.frame_offset = rule.frame_offset;
	step.saved_words = (int8_t)(rule.saved_offset / 8);
	step.base = rule.base & 3;
	return step;
}

/* 0 once there is no room. */
static uint16_t find_step(uintptr_t address)
{
	size_t at = address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);

	for (uint16_t own = 0;; at = (at + 1) % (1 << SLOT_BITS)) {
		uint16_t known = __atomic_load_n(&slots[at], __ATOMIC_ACQUIRE);

		if (!known && !own) {
			uint32_t position = __atomic_load_n(&step_count, __ATOMIC_RELAXED);

			if (position >= MOST_STEPS ||
			    (position = __atomic_fetch_add(&step_count, 1, __ATOMIC_RELAXED)) >=
				    MOST_STEPS)
				return 0;
			own = (uint16_t)position;
			steps[own] = work_out(address);
		}
		if (!known && __atomic_compare_exchange_n(&slots[at], &known, own, false,
							  __ATOMIC_RELEASE, __ATOMIC_ACQUIRE))
			return own;
		if (steps[known].address == address)
			return known;
	}
}

static struct step *step_after(struct step *inner, uintptr_t address, struct step *spare)
{
	uint16_t next = __atomic_load_n(&inner->next, __ATOMIC_ACQUIRE);

	if (steps[next].address == address)
		return &steps[next];
	if (!(next = find_step(address))) {
		*spare = work_out(address);
		return spare;
	}
	__atomic_store_n(&inner->next, next, __ATOMIC_RELEASE);
	return &steps[next];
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
	struct step *step = steps, spare;
	size_t count = 0;

	if (!bounds.known)
		find_bounds();

	const uintptr_t high = bounds.high;

	/* A coroutine's stack has no known end. */
	if (stack < bounds.low || stack >= high)
		return 0;
	while (address && count < GT_MOST_NATIVE_FRAMES) {
		step = step_after(step, address, &spare);

		uintptr_t end = (step->base ? frame : stack) + (uintptr_t)step->frame_offset;
		uintptr_t saved =
			step->saved_words ? end + 8 * (uintptr_t)(intptr_t)step->saved_words : 0;

		if (up_to_python && step->is_in_python)
			break;
		addresses[count++] = address;
		if (step->base == GT_THROUGH_FRAME_POINTER) {
			saved = frame;
			end = is_word_in(end, stack, high) ? *(const uintptr_t *)end : 0;
		}
		if (!step->is_usable || !end || !is_word_in(end - 8, stack, high) ||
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
