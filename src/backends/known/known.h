/*
 * gputally-known: the program whose kernels have known answers. It is profiled like any other, and
 * loads the GPU's API when it runs, so it needs no compiler or SDK of its own.
 */
#ifndef GT_BACKENDS_KNOWN_H
#define GT_BACKENDS_KNOWN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/shared/symbols.h"

#define GT_KNOWN_GROUP 256

/*
 * One kernel. It takes a buffer and the four numbers. data/known/answers.yaml says what each
 * pattern does with them.
 */
struct gt_known_kernel {
	const char *name, *pattern;
	uint32_t items;
	struct gt_known_arguments {
		uint32_t count, stride, step, loops;
	} arguments;
	void *handle; /* the API's; NULL for a kernel that this device cannot run */
};

struct gt_known_job {
	const char *device; /* its key, or empty for the first */
	size_t bytes;       /* of the buffer, which starts as zeros */
	GT_ARRAY(struct gt_known_kernel) kernels;
};

/* Each function sets gt_error() when it fails. What they take is freed by the process's end. */
struct gt_known_api {
	const char *name;
	const char *const *backends; /* that see it. Ends with NULL. */
	/* Finds the device. After a failure here, another API may be tried. */
	int (*open)(const struct gt_known_job *job);
	int (*load)(struct gt_known_job *job);
	/* Runs the kernel once, and waits for it. */
	int (*launch)(const struct gt_known_kernel *kernel);
};

#define GT_KNOWN_API(name) extern const struct gt_known_api gt_known_##name;
#include "known_apis.inc"
#undef GT_KNOWN_API

/* Opens the first library that is there, and finds the symbols. Both lists end with NULL. */
int gt_known_link(const char *const *libraries, const struct gt_symbol *symbols);
/* kernels.cl after `prelude`, with each kernel of the job made from its pattern. Caller frees. */
char *gt_known_c_source(const struct gt_known_job *job, const char *prelude);

/* Makes the bytes of a file an array, with a NUL at NAME_end. */
#define GT_KNOWN_EMBED(name, file)                                                                 \
	__asm__(".pushsection .rodata\n.balign 4\n" #name ": .incbin \"" file "\"\n" #name         \
		"_end: .byte 0\n.popsection");                                                     \
	extern const char name[] __attribute__((visibility("hidden"))),                            \
		name##_end[] __attribute__((visibility("hidden")))

#endif
