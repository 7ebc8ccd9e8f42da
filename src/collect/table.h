/* A hash table for collectors, over uthash. It survives a failed allocation, and takes no lock. */
#ifndef GT_COLLECT_TABLE_H
#define GT_COLLECT_TABLE_H

#include <stddef.h>

/* A NULL table is an empty one. */
struct gt_table;

/* The value kept under the key, or NULL. */
void *gt_table_find(const struct gt_table *table, const void *key, size_t length);
/* Makes a zeroed value of `size` bytes under a new key. NULL when memory has run out. */
void *gt_table_add(struct gt_table **table, const void *key, size_t length, size_t size);
/* Frees a value that one of the above gave. */
void gt_table_remove(struct gt_table **table, void *value);

#endif
