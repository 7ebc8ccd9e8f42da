/* A launch costs a walk and a look-up by the stack's hash. Only a new stack is written out. */
#include "guest/callers.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/shared/hash_bytes.h"
#include "guest/callers/internal.h"
#include "guest/collect.h"
#include "guest/hash.h"
#include "guest/internal.h"

#define OFF_VARIABLE "GPUTALLY_NO_CALLERS"
#define MOST_CALLERS 65536
#define MOST_FRAMES (8 * MOST_CALLERS)
#define SLOT_COUNT (2 * (size_t)MOST_CALLERS)

struct stack {
	struct gt_python_frame python[GT_MOST_PYTHON_FRAMES];
	uintptr_t native[GT_MOST_NATIVE_FRAMES];
	size_t python_count, native_count;
	struct gt_forward forward;
	bool in_backward;
};

struct object {
	uint32_t name;
	int64_t modified;
};

/* Read with no lock. */
static struct slot {
	uint64_t hash;
	uint32_t id;
} slots[SLOT_COUNT];

/* Guards the rest, and comes before the collector's lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *frames, *objects;
static uint32_t frame_count, caller_count;
static bool is_full;

static void write_record(enum gt_record_type type, const void *fields, const char *first,
			 const char *second)
{
	const char *texts[] = {first, second};

	pthread_mutex_lock(&gt_collector.lock);
	gt_spool_write(&gt_collector.spool, type, fields, texts);
	pthread_mutex_unlock(&gt_collector.lock);
}

/* The place of the frame's id, which is 0 for a new one. NULL with no memory left. */
static uint32_t *find_frame(uint32_t parent, uint64_t site)
{
	const uint64_t key[] = {parent, site};
	uint32_t *id = gt_hash_find(frames, key, sizeof(key));

	return id ? id : gt_hash_add(&frames, key, sizeof(key), sizeof(*id));
}

static uint32_t add_python_frames(const struct stack *stack)
{
	static struct gt_python_place place;
	uint32_t parent = 0;

	for (size_t i = stack->python_count; i-- > 0;) {
		uint32_t *id = find_frame(parent, stack->python[i].site);

		if (id && !*id && gt_python_describe(&stack->python[i], &place)) {
			*id = ++frame_count;
			write_record(
				GT_RECORD_FRAME,
				&(struct gt_record_frame){.id = *id,
							  .parent = parent,
							  .place = (uint64_t)place.line,
							  .file = gt_name_announce(place.file)},
				place.function, NULL);
		}
		parent = id && *id ? *id : parent;
	}
	return parent;
}

static const struct object *find_object(const char *file)
{
	static char path[PATH_MAX];
	struct object *object = gt_hash_find(objects, file, strlen(file) + 1);
	struct stat status;

	if (object || !(object = gt_hash_add(&objects, file, strlen(file) + 1, sizeof(*object))))
		return object;

	bool exists = realpath(*file ? file : "/proc/self/exe", path) && stat(path, &status) == 0;

	object->name = gt_name_announce(exists ? path : *file ? file : program_invocation_name);
	object->modified = exists ? status.st_mtime : 0;
	return object;
}

static uint32_t add_native_frames(const struct stack *stack)
{
	uint32_t parent = 0;

	for (size_t i = stack->native_count; i-- > 0;) {
		uintptr_t address = 0;
		uint32_t *id = find_frame(parent, stack->native[i]);
		const char *file = id && !*id ? gt_native_place(stack->native[i], &address) : NULL;
		const struct object *object = file ? find_object(file) : NULL;

		if (object) {
			*id = ++frame_count;
			write_record(GT_RECORD_FRAME,
				     &(struct gt_record_frame){*id, parent, object->name, true,
							       address, object->modified},
				     "", NULL);
		}
		parent = id && *id ? *id : parent;
	}
	return parent;
}

static uint32_t add_caller(const struct stack *stack)
{
	const struct gt_module_name *name =
		gt_module_name(stack->python, stack->python_count, stack->in_backward);
	struct gt_record_caller record = {.id = ++caller_count,
					  .forward = stack->forward.caller,
					  .earlier = stack->forward.earlier,
					  .is_between = stack->forward.is_between,
					  .in_backward = stack->in_backward,
					  .has_python = gt_python_address() != NULL};

	record.python = add_python_frames(stack);
	record.native = add_native_frames(stack);
	write_record(GT_RECORD_CALLER, &record, name ? name->model : "", name ? name->path : "");
	if (caller_count < MOST_CALLERS && frame_count < MOST_FRAMES)
		return record.id;
	__atomic_store_n(&is_full, true, __ATOMIC_RELAXED);
	gt_collect_notice(GT_WARNING, "too-many-callers",
			  "a process launched from too many different stacks, so its launches from "
			  "later ones have no caller");
	return record.id;
}

static uint64_t hash_of(const struct stack *stack)
{
	uint64_t python = (uint64_t)stack->forward.earlier << 32 | stack->forward.caller;
	uint64_t native = 2 * stack->forward.is_between + stack->in_backward;

	for (size_t i = 0; i < stack->python_count; i++) {
		const struct gt_python_frame *frame = &stack->python[i];

		python = gt_hash_number(
			python,
			frame->site + (frame->module ? gt_module_identity(frame->module) : 0));
	}
	for (size_t i = 0; i < stack->native_count; i++)
		native = gt_hash_number(native, stack->native[i]);
	return gt_hash_number(python, native) | UINT64_C(1) << 63;
}

/* The hash's own slot, or the empty one where it belongs. */
static struct slot *find_slot(uint64_t hash, bool *is_own)
{
	for (size_t i = hash % SLOT_COUNT;; i = (i + 1) % SLOT_COUNT) {
		uint64_t owner = __atomic_load_n(&slots[i].hash, __ATOMIC_ACQUIRE);

		*is_own = owner == hash;
		if (*is_own || !owner)
			return &slots[i];
	}
}

static void look_for_pytorch(struct stack *stack)
{
	uintptr_t address;

	for (size_t i = 0; i < stack->native_count; i++) {
		const char *file = gt_native_place(stack->native[i], &address);

		if (file && gt_autograd_look_in(file))
			stack->in_backward = gt_autograd_in_backward(&stack->forward);
	}
}

static uint32_t intern(struct stack *stack)
{
	bool known;
	struct slot *slot = find_slot(hash_of(stack), &known);

	if (known || __atomic_load_n(&is_full, __ATOMIC_RELAXED))
		return known ? slot->id : 0;
	look_for_pytorch(stack);

	uint64_t hash = hash_of(stack);

	pthread_mutex_lock(&lock);
	slot = find_slot(hash, &known);
	if (!known && !is_full) {
		slot->id = add_caller(stack);
		__atomic_store_n(&slot->hash, hash, __ATOMIC_RELEASE);
	}

	uint32_t id = slot->id;

	pthread_mutex_unlock(&lock);
	return id;
}

static bool is_on(void)
{
	static int state;

	if (!__atomic_load_n(&state, __ATOMIC_RELAXED)) {
		const char *off = secure_getenv(OFF_VARIABLE);

		__atomic_store_n(&state, off && *off ? -1 : 1, __ATOMIC_RELAXED);
	}
	return __atomic_load_n(&state, __ATOMIC_RELAXED) > 0 && gt_collect_is_attached();
}

uint32_t gt_caller_current(void)
{
	struct stack stack;

	if (!is_on())
		return 0;

	int saved_errno = errno;

	stack.python_count = gt_python_enter(stack.python);
	stack.native_count = gt_native_stack(stack.native, stack.python_count > 0);
	stack.in_backward = gt_autograd_in_backward(&stack.forward);

	/* The interpreter's own functions would pass for the program's. */
	bool is_unreadable = gt_python_address() && !gt_python_version();
	uint32_t id =
		!is_unreadable && stack.python_count + stack.native_count ? intern(&stack) : 0;

	if (stack.python_count)
		gt_python_leave();
	gt_autograd_note(id);
	errno = saved_errno;
	return id;
}
