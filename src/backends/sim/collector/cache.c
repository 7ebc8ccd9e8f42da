#include "backends/sim/collector/cache.h"

#include <stdlib.h>
#include <string.h>

bool gt_cache_init(struct gt_cache *cache, uint32_t bytes, uint32_t line_bytes, uint32_t ways)
{
	uint32_t sets = bytes / line_bytes / ways;

	*cache = (struct gt_cache){.sets = sets ? sets : 1, .ways = ways};
	cache->lines = calloc((size_t)cache->sets * ways, sizeof(*cache->lines));
	return cache->lines != NULL;
}

void gt_cache_free(struct gt_cache *cache)
{
	free(cache->lines);
	*cache = (struct gt_cache){0};
}

void gt_cache_clear(struct gt_cache *cache)
{
	if (cache->in_use)
		memset(cache->lines, 0, (size_t)cache->sets * cache->ways * sizeof(*cache->lines));
	cache->in_use = false;
}

/* As on a GPU, a run of lines spreads evenly, and so does a stride that is a power of two. */
static struct gt_line *set_of(const struct gt_cache *cache, uint64_t number)
{
	return cache->lines +
	       (number + gt_scramble(number / cache->sets)) % cache->sets * cache->ways;
}

struct gt_line *gt_cache_use(struct gt_cache *cache, uint64_t number, struct gt_line *evicted)
{
	struct gt_line *set = set_of(cache, number);
	uint32_t way = 0;

	while (way + 1 < cache->ways && set[way].tag && set[way].tag != number + 1)
		way++;

	bool found = set[way].tag == number + 1;
	const struct gt_line none = {0}, fresh = {.tag = number + 1};
	struct gt_line line = found ? set[way] : fresh;

	*evicted = found ? none : set[way];
	memmove(set + 1, set, way * sizeof(*set));
	set[0] = line;
	cache->in_use = true;
	return set;
}

/* The line or NULL, with no change to the order. */
static struct gt_line *cache_find(const struct gt_cache *cache, uint64_t number)
{
	struct gt_line *set = set_of(cache, number);

	for (uint32_t way = 0; way < cache->ways && set[way].tag; way++)
		if (set[way].tag == number + 1)
			return &set[way];
	return NULL;
}

void gt_cache_forget(struct gt_cache *cache, uint64_t first, uint64_t last)
{
	size_t count = cache->in_use ? (size_t)cache->sets * cache->ways : 0;

	if (last - first < count / cache->ways) {
		for (uint64_t number = first; number <= last; number++) {
			struct gt_line *line = cache_find(cache, number);

			if (line)
				line->valid = line->dirty = 0;
		}
		return;
	}
	for (struct gt_line *line = cache->lines; line < cache->lines + count; line++)
		if (line->tag > first && line->tag <= last + 1)
			line->valid = line->dirty = 0;
}
