/* Shared by the files of this folder alone. */
#ifndef GT_GUEST_CALLERS_INTERNAL_H
#define GT_GUEST_CALLERS_INTERNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Of a deeper stack, the inner end is kept. */
#define GT_MOST_NATIVE_FRAMES 128
#define GT_MOST_PYTHON_FRAMES 192
#define GT_LONGEST_NAME 1024

/* The field of this type in another program's struct. */
#define GT_FIELD(type, object, offset)                                                             \
	(*(type const *)(const void *)((const char *)(object) + (offset)))

/* unwind_rules.c: how to get from a return address to the frame around it, on x86-64. */

enum gt_frame_base {
	GT_FROM_STACK_POINTER,
	GT_FROM_FRAME_POINTER,
	/* GCC's realigned frames: the end is stored at the offset, and the frame pointer points at
	 * its saved one. */
	GT_THROUGH_FRAME_POINTER
};

struct gt_unwind_rule {
	int32_t frame_offset; /* of the frame's end, from the stack or frame pointer */
	int16_t saved_offset; /* of the saved frame pointer from that end, or 0 */
	uint8_t base;         /* enum gt_frame_base */
};

/* `header` is the object's .eh_frame_hdr. False for the outermost frame, or an unusual one. */
bool gt_unwind_rule_find(const void *header, uintptr_t address, struct gt_unwind_rule *rule);

/* native.c */

/* Return addresses, innermost first. The walk may be made to end where Python's code begins. */
size_t gt_native_stack(uintptr_t addresses[GT_MOST_NATIVE_FRAMES], bool up_to_python);
/* The file with this code, which is "" for the program itself, and the address in it. Or NULL. */
const char *gt_native_place(uintptr_t address, uintptr_t *in_file);

/* python.c */

struct gt_python_frame {
	const void *code;
	const void *module; /* the torch.nn.Module that this frame calls, or NULL */
	uint64_t site;      /* a hash of the code and the place in it */
	int offset;
};

struct gt_python_place {
	char function[GT_LONGEST_NAME], file[4 * GT_LONGEST_NAME];
	int line;
};

/* An address in the interpreter's code, or NULL in a process that has none. */
const void *gt_python_address(void);
/* Its minor version, or 0 for none that can be read. */
int gt_python_version(void);
/* Innermost first. They can be used until gt_python_leave(), which must follow if there are any. */
size_t gt_python_enter(struct gt_python_frame frames[GT_MOST_PYTHON_FRAMES]);
void gt_python_leave(void);
/* False for a frame that the interpreter made for itself. */
bool gt_python_describe(const struct gt_python_frame *frame, struct gt_python_place *place);
/* Where a str that is all ASCII has its characters. */
size_t gt_python_ascii_offset(void);

/* modules.c */

struct gt_module_name {
	char model[GT_LONGEST_NAME / 4], path[GT_LONGEST_NAME];
};

/* Tells a module that this thread is calling from one that had its address before. */
uint64_t gt_module_identity(const void *module);
/* Names the innermost module of the frames, or gives NULL. One thread at a time. */
const struct gt_module_name *gt_module_name(const struct gt_python_frame *frames, size_t count,
					    bool in_backward);

/* autograd.c */

/* Call it with the files of a new stack. True if PyTorch has only now been found. */
bool gt_autograd_look_in(const char *file);
/* The callers of the first launch after a backward function was made, and of the last before. */
struct gt_forward {
	uint32_t caller, earlier;
	bool is_between; /* its own operator launched nothing */
};

/* Whether this thread runs a backward function. What is not known of that is 0. */
bool gt_autograd_in_backward(struct gt_forward *forward);
/* Keeps the caller of a launch for the backward function that its operator has made, if any. */
void gt_autograd_note(uint32_t caller);

#endif
