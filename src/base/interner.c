#include "base/interner.h"

#include <string.h>

#include "base/map.h"
#include "base/memory.h"

size_t gt_intern(struct gt_interner *interner, const char *text)
{
	size_t position = gt_map_number(&interner->positions, text, strlen(text), interner->count);

	if (position == interner->count)
		*GT_PUSH(*interner) = gt_strdup(text);
	return position;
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
	GT_EACH(text, *interner)
		free(*text);
	free(interner->items);
	gt_map_free(&interner->positions, NULL);
	*interner = (struct gt_interner){0};
}
