#include "metrics/dimensions.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

/* For each dimension: which of its positions are kept, and whether those stay apart. */
struct sieve {
	const struct gt_pick *picks[GT_MOST_DIMENSIONS];
	size_t below[GT_MOST_DIMENSIONS];
	bool folded[GT_MOST_DIMENSIONS];
};

struct gt_shape gt_shape_parse(const char *dimensions)
{
	struct gt_shape shape = {0};

	for (const char *at = dimensions; at && *(at += strspn(at, " ,"));) {
		size_t length = strcspn(at, "=");
		char *end;

		if (shape.count == GT_MOST_DIMENSIONS || !at[length])
			return (struct gt_shape){0};

		struct gt_dimension *dimension = &shape.dimensions[shape.count++];

		snprintf(dimension->name, sizeof(dimension->name), "%.*s", (int)length, at);
		dimension->extent = strtoull(at + length + 1, &end, 10);
		if (!dimension->extent || dimension->extent > GT_MOST_INSTANCES ||
		    gt_shape_count(&shape) > GT_MOST_INSTANCES)
			return (struct gt_shape){0};
		at = end;
	}
	return shape;
}

size_t gt_shape_count(const struct gt_shape *shape)
{
	size_t count = 1;

	for (size_t i = 0; i < shape->count; i++)
		count *= shape->dimensions[i].extent;
	return count;
}

size_t gt_shape_size(const char *dimensions)
{
	struct gt_shape shape = gt_shape_parse(dimensions);

	return gt_shape_count(&shape);
}

/* A dimension that the counter lacks has the one position 0. */
static int add_pick(struct sieve *sieve, const struct gt_shape *shape, const struct gt_pick *pick)
{
	size_t at = 0;

	while (at < shape->count && strcmp(shape->dimensions[at].name, pick->dimension) != 0)
		at++;

	size_t extent = at < shape->count ? shape->dimensions[at].extent : 1;

	GT_EACH(position, pick->positions)
		if (*position >= extent)
			return gt_fail("it selects position %zu of DIMENSION_%s, which has %zu",
				       *position, pick->dimension, extent);
	if (at < shape->count) {
		sieve->picks[at] = pick->positions.count ? pick : NULL;
		sieve->folded[at] = pick->positions.count <= 1;
	}
	return 0;
}

/* rocprof numbers a block's instances within a shader engine, and adds up the engines. */
static void keep_first(struct sieve *sieve, const struct gt_shape *shape, size_t count)
{
	for (size_t i = 0; i < shape->count; i++) {
		const char *name = shape->dimensions[i].name;

		if (gt_same(name, "INSTANCE"))
			sieve->below[i] = count;
		sieve->folded[i] = gt_starts_with(name, "SHADER_") || gt_same(name, "WGP");
	}
}

/* The rank of a position among those that its dimension keeps, or GT_DROPPED. */
static size_t rank_of(const struct sieve *sieve, size_t dimension, size_t position)
{
	const struct gt_pick *pick = sieve->picks[dimension];

	for (size_t i = 0; pick && i < pick->positions.count; i++)
		if (pick->positions.items[i] == position)
			return i;
	return pick || (sieve->below[dimension] && position >= sieve->below[dimension]) ? GT_DROPPED
											: position;
}

static size_t kept_extent(const struct sieve *sieve, const struct gt_shape *shape, size_t dimension)
{
	size_t extent = shape->dimensions[dimension].extent, below = sieve->below[dimension];

	if (sieve->picks[dimension])
		return sieve->picks[dimension]->positions.count;
	return below && below < extent ? below : extent;
}

static size_t target_of(const struct sieve *sieve, const struct gt_shape *shape, size_t instance)
{
	size_t target = 0, stride = 1;

	for (size_t i = shape->count; i--; instance /= shape->dimensions[i].extent) {
		size_t rank = rank_of(sieve, i, instance % shape->dimensions[i].extent);

		if (rank == GT_DROPPED)
			return GT_DROPPED;
		if (!sieve->folded[i]) {
			target += rank * stride;
			stride *= kept_extent(sieve, shape, i);
		}
	}
	return target;
}

int gt_shape_regroup(struct gt_shape *shape, struct gt_node *node)
{
	struct sieve sieve = {0};
	struct gt_shape result = {0};

	GT_EACH(pick, node->picks)
		if (add_pick(&sieve, shape, pick))
			return -1;
	if (!node->picks.count)
		keep_first(&sieve, shape, node->last + 1);
	for (size_t i = 0; i < shape->count; i++) {
		if (sieve.folded[i])
			continue;
		result.dimensions[result.count] = shape->dimensions[i];
		result.dimensions[result.count++].extent = kept_extent(&sieve, shape, i);
	}
	node->targets.count = 0;
	for (size_t i = 0, count = gt_shape_count(shape); i < count; i++)
		*GT_PUSH(node->targets) = target_of(&sieve, shape, i);
	node->target_count = gt_shape_count(&result);
	*shape = result;
	return 0;
}
