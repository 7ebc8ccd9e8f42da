/*
 * What tells launches apart. Collectors, run files, reports, joins and diff all find a launch's row
 * by this one key, each with the parts that it cares about.
 */
#ifndef GT_BASE_SHARED_KEY_H
#define GT_BASE_SHARED_KEY_H

#include <stddef.h>
#include <string.h>

#include "base/shared/size.h"
#include "base/shared/vocabulary.h"

/*
 * Texts are interned, and stand here as numbers from 1; 0 is none, as is a size of 0. There is no
 * padding, so a key can be hashed as bytes.
 */
struct gt_key {
	size_t source; /* in a collector, its number for the device */
	enum gt_kind kind;
	uint32_t name, code, caller; /* the last is a launch's, like its process and range */
	uint64_t work_items[3], group_size[3];
	uint32_t process, range;
};

_Static_assert(sizeof(struct gt_key) == sizeof(size_t) + 72, "a key has no padding");

/* The source and the kind are part of every key. */
enum gt_key_part {
	GT_KEY_NAME = 1,
	GT_KEY_SHAPE = 2,
	GT_KEY_CODE = 4,
	GT_KEY_CALLER = 8,
	GT_KEY_PROCESS = 16,
	GT_KEY_RANGE = 32,
	/* A size as the product of its three, which is all that some tools give. */
	GT_KEY_WORK_VOLUME = 64,
	GT_KEY_GROUP_VOLUME = 128,
	/* What an entry in a run's table of kernels has. */
	GT_KEY_KERNEL = GT_KEY_NAME | GT_KEY_SHAPE | GT_KEY_CODE,
};

static inline struct gt_key gt_key_only(const struct gt_key *key, unsigned parts)
{
	struct gt_key kept = {.source = key->source,
			      .kind = key->kind,
			      .name = parts & GT_KEY_NAME ? key->name : 0,
			      .code = parts & GT_KEY_CODE ? key->code : 0,
			      .caller = parts & GT_KEY_CALLER ? key->caller : 0,
			      .process = parts & GT_KEY_PROCESS ? key->process : 0,
			      .range = parts & GT_KEY_RANGE ? key->range : 0};

	if (parts & GT_KEY_SHAPE) {
		memcpy(kept.work_items, key->work_items, sizeof(kept.work_items));
		memcpy(kept.group_size, key->group_size, sizeof(kept.group_size));
	}
	if (parts & GT_KEY_WORK_VOLUME)
		kept.work_items[0] = gt_volume(key->work_items);
	if (parts & GT_KEY_GROUP_VOLUME)
		kept.group_size[0] = gt_volume(key->group_size);
	return kept;
}

#endif
