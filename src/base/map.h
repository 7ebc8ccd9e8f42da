/* A hash map from bytes to a pointer, over uthash. A NULL map is an empty one. */
#ifndef GT_BASE_MAP_H
#define GT_BASE_MAP_H

#include <stddef.h>

struct gt_map;

/* NULL when the key is absent. */
void *gt_map_get(const struct gt_map *map, const void *key, size_t length);
/* The place of the key's value, which is NULL for a new key. The key is copied. */
void **gt_map_slot(struct gt_map **map, const void *key, size_t length);
/* The map's own copy of the key of a slot. */
char *gt_map_key_of(void **slot);
/* Calls `release`, unless it is NULL, on each value. */
void gt_map_free(struct gt_map **map, void (*release)(void *value));

/* The same map with a position as its value. Both give -1 for a key that was absent. */
ptrdiff_t gt_map_position(const struct gt_map *map, const void *key, size_t length);
/* Files the key under `position`, unless it has a position already, which is then returned. */
ptrdiff_t gt_map_claim(struct gt_map **map, const void *key, size_t length, size_t position);

/* The key's position, which for a new key is `next`. */
static inline size_t gt_map_number(struct gt_map **map, const void *key, size_t length, size_t next)
{
	ptrdiff_t known = gt_map_claim(map, key, length, next);

	return known < 0 ? next : (size_t)known;
}

#endif
