/* What libFuzzer calls, and what the targets share. */
#ifndef GT_TESTS_FUZZ_H
#define GT_TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input as a file, for a reader that takes a path. It holds until the next call. */
static inline const char *as_file(const uint8_t *data, size_t size)
{
	static char path[64];
	static int descriptor;

	if (!*path) {
		snprintf(path, sizeof(path), "/dev/shm/gputally-fuzz-XXXXXX");
		descriptor = mkstemp(path);
	}
	if (ftruncate(descriptor, 0) || pwrite(descriptor, data, size, 0) != (ssize_t)size)
		abort();
	return path;
}

#endif
