#include "guest/hash.h"

#include <stdlib.h>
#include <string.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct gt_hash {
	UT_hash_handle hh;
	max_align_t value[]; /* and then the key */
};

void *gt_hash_find(const struct gt_hash *table, const void *key, size_t length)
{
	struct gt_hash *entry;

	HASH_FIND(hh, table, key, length, entry);
	return entry ? entry->value : NULL;
}

void *gt_hash_add(struct gt_hash **table, const void *key, size_t length, size_t size)
{
	struct gt_hash *entry = calloc(1, sizeof(*entry) + size + length);

	if (!entry)
		return NULL;

	char *copy = memcpy((char *)entry->value + size, key, length);

	HASH_ADD_KEYPTR(hh, *table, copy, length, entry);
	if (entry->hh.tbl)
		return entry->value;
	free(entry);
	return NULL;
}

void gt_hash_remove(struct gt_hash **table, void *value)
{
	struct gt_hash *entry = (void *)((char *)value - offsetof(struct gt_hash, value));

	HASH_DELETE(hh, *table, entry);
	free(entry);
}
