/* Shared by the files of this room, and by no back end. */
#ifndef GT_COLLECT_INTERNAL_H
#define GT_COLLECT_INTERNAL_H

#include <pthread.h>
#include <regex.h>

#include "collect/collect.h"
#include "spool/writer.h"

struct gt_order {
	const char *key, *value;
};

struct gt_collector {
	/* Guards all of this room. Nothing calls a vendor's library while holding it. */
	pthread_mutex_t lock;
	bool attached;
	const char *backend;
	struct gt_spool_writer spool;
	struct gt_order *orders;
	size_t order_count;
	regex_t *kernel_filter, *never_count, *only_count, *uncounted;
	int64_t skip, count, per_kernel, only_pass;
	int64_t matching_launches;
};

extern struct gt_collector gt_collector;

int gt_orders_load(const char *folder);
/* Fills in what the orders say about the device with this key. */
int gt_orders_apply(struct gt_collect_device *device, const char *key);

/* bell.c */
char *gt_bell_find(const char *device_key);
void gt_bell_ring(const struct gt_collect_shape *shape);

#endif
