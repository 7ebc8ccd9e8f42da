/* Allocation for the command, which ends when memory runs out. Collectors must not use it. */
#ifndef GT_BASE_MEMORY_H
#define GT_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define GT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GT_NONNULL __attribute__((returns_nonnull))

/* Before the declaration of a variable: it is released whichever way its scope is left. */
#define GT_AUTO(release) __attribute__((cleanup(release)))
#define GT_AUTO_FREE GT_AUTO(gt_free_at)

/* Makes gt_NAME_close_at(), for GT_AUTO on a pointer to a struct gt_NAME. */
#define GT_CLOSED_BY_SCOPE(name)                                                                   \
	static inline void gt_##name##_close_at(struct gt_##name **at)                             \
	{                                                                                          \
		gt_##name##_close(*at);                                                            \
	}

/* It serves an array too, whose first field is its items. */
static inline void gt_free_at(void *pointer)
{
	free(*(void **)pointer);
}

/* Zeroed memory. */
void *gt_alloc(size_t count, size_t size) GT_NONNULL;
void *gt_realloc(void *memory, size_t count, size_t size) GT_NONNULL;
/* NULL gives NULL. */
char *gt_strdup(const char *text);
char *gt_strndup(const char *text, size_t length) GT_NONNULL;

/* A growing array. Zeroed memory is an empty one; free `items` to release it. */
#define GT_ARRAY(type)                                                                             \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

/* Appends a zeroed item and gives its address, which holds until the next push. */
#define GT_PUSH(array)                                                                             \
	((array).items = gt_array_grow((array).items, (array).count, &(array).capacity,            \
				       sizeof(*(array).items)),                                    \
	 &(array).items[(array).count++])

#define GT_EACH(item, array)                                                                       \
	for (__typeof__(&*(array).items) item = (array).items;                                     \
	     item && item < (array).items + (array).count; item++)

/* qsort(), which must not be given the NULL of an empty array. */
#define GT_SORT(array, compare)                                                                    \
	((array).count ? qsort((array).items, (array).count, sizeof(*(array).items), compare)      \
		       : (void)0)

void *gt_array_grow(void *items, size_t count, size_t *capacity, size_t size) GT_NONNULL;

#endif
