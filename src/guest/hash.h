/* A hash table for collectors, over uthash. It survives a failed allocation, and takes no lock. */
#ifndef GT_GUEST_HASH_H
#define GT_GUEST_HASH_H

#include <stddef.h>

/* A NULL table is an empty one. */
struct gt_hash;

/* The value kept under the key, or NULL. */
void *gt_hash_find(const struct gt_hash *table, const void *key, size_t length);
/* Makes a zeroed value of `size` bytes under a new key. NULL when memory has run out. */
void *gt_hash_add(struct gt_hash **table, const void *key, size_t length, size_t size);
/* Frees a value that one of the above gave. */
void gt_hash_remove(struct gt_hash **table, void *value);

#endif
