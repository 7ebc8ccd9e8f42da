#include "base/interner.h"

#include <stdint.h>
#include <string.h>

#include "base/map.h"
#include "base/memory.h"

size_t gt_intern(struct gt_interner *interner, const char *text)
{
	void **slot = gt_map_slot(&interner->positions, text, strlen(text) + 1);

	if (!*slot) {
		*GT_PUSH(*interner) = gt_map_key_of(slot);
		*slot = (void *)(uintptr_t)interner->count;
	}
	return (uintptr_t)*slot - 1;
}

const char *gt_interned(struct gt_interner *interner, const char *text)
{
	if (!text)
		return NULL;

	size_t position = gt_intern(interner, text);

	return interner->items[position];
}

void gt_interner_free(struct gt_interner *interner)
{

	free(interner->items);
	gt_map_free(&interner->positions, NULL);
	*interner = (struct gt_interner){0};
}
