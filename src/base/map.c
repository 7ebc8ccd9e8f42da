#include "base/map.h"

#include <stdint.h>
#include <string.h>
#include <uthash.h>

#include "base/memory.h"

struct gt_map {
	UT_hash_handle hh;
	void *value;
	char key[];
};

static struct gt_map *find(const struct gt_map *map, const void *key, size_t length)
{
	struct gt_map *entry;

	HASH_FIND(hh, map, key, length, entry);
	return entry;
}

void *gt_map_get(const struct gt_map *map, const void *key, size_t length)
{
	const struct gt_map *entry = find(map, key, length);

	return entry ? entry->value : NULL;
}

void **gt_map_slot(struct gt_map **map, const void *key, size_t length)
{
	struct gt_map *entry = find(*map, key, length);

	if (!entry) {
		entry = gt_alloc(1, sizeof(*entry) + length);
		memcpy(entry->key, key, length);
		HASH_ADD_KEYPTR(hh, *map, entry->key, length, entry);
	}
	return &entry->value;
}

char *gt_map_key_of(void **slot)
{
	return (char *)slot - offsetof(struct gt_map, value) + offsetof(struct gt_map, key);
}

void gt_map_free(struct gt_map **map, void (*release)(void *value))
{
	struct gt_map *entry = *map;

	HASH_CLEAR(hh, *map);
	while (entry) {
		struct gt_map *next = entry->hh.next;

		if (release && entry->value)
			release(entry->value);
		free(entry);
		entry = next;
	}
}

/* Positions are stored plus one, since a NULL value means that the key is absent. */
ptrdiff_t gt_map_position(const struct gt_map *map, const void *key, size_t length)
{
	return (ptrdiff_t)(uintptr_t)gt_map_get(map, key, length) - 1;
}

ptrdiff_t gt_map_claim(struct gt_map **map, const void *key, size_t length, size_t position)
{
	void **slot = gt_map_slot(map, key, length);
	ptrdiff_t before = (ptrdiff_t)(uintptr_t)*slot - 1;

	if (before < 0)
		*slot = (void *)(uintptr_t)(position + 1);
	return before;
}
