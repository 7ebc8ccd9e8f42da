#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"

static void *checked(void *memory)
{
	if (!memory) {
		fputs("gputally: out of memory\n", stderr);
		exit(GT_EXIT_OURS);
	}
	return memory;
}

void *gt_alloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *gt_realloc(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, count ? count : 1, size));
}

char *gt_strdup(const char *text)
{
	return text ? checked(strdup(text)) : NULL;
}

char *gt_strndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

void *gt_array_grow(void *items, size_t count, size_t *capacity, size_t size)
{
	if (!items || count == *capacity) {
		*capacity = *capacity ? 2 * *capacity : 4;
		items = gt_realloc(items, *capacity, size);
	}
	memset((char *)items + count * size, 0, size);
	return items;
}
