/* One set-associative cache. Lines are replaced least recently used first, and have sectors. */
#ifndef GT_BACKENDS_SIM_COLLECTOR_CACHE_H
#define GT_BACKENDS_SIM_COLLECTOR_CACHE_H

#include <stdbool.h>
#include <stdint.h>

/* The masks have a bit for each 32 bytes. */
struct gt_line {
	uint64_t tag; /* 1 + the line's number, or 0 for an empty place */
	uint8_t valid, dirty;
};

struct gt_cache {
	struct gt_line *lines; /* by set, the most recently used first */
	uint32_t sets, ways;
	bool in_use;
};

bool gt_cache_init(struct gt_cache *cache, uint32_t bytes, uint32_t line_bytes, uint32_t ways);
void gt_cache_free(struct gt_cache *cache);
void gt_cache_clear(struct gt_cache *cache);

/* The line, made the most recent. One that was absent has no sectors, and pushes `*evicted` out. */
struct gt_line *gt_cache_use(struct gt_cache *cache, uint64_t number, struct gt_line *evicted);
/* Takes the sectors from the lines `first` to `last`. */
void gt_cache_forget(struct gt_cache *cache, uint64_t first, uint64_t last);

static inline uint64_t gt_scramble(uint64_t number)
{
	number *= UINT64_C(0x9e3779b97f4a7c15);
	return ((number ^ number >> 32) * UINT64_C(0xbf58476d1ce4e5b9)) >> 32;
}

#endif
