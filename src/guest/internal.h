/* Shared by the files of this room, and by no back end. */
#ifndef GT_GUEST_INTERNAL_H
#define GT_GUEST_INTERNAL_H

#include <pthread.h>
#include <regex.h>

#include "base/shared/config.h"
#include "guest/spool_writer.h"

enum gt_filter_kind {
	GT_FILTER_KERNEL,
	GT_FILTER_NEVER_COUNT,
	GT_FILTER_ONLY_COUNT,
	GT_FILTER_UNCOUNTED,
	GT_FILTER_COUNT
};

struct gt_collector {
	/* Guards all of this room. Nothing calls a vendor's library while holding it. */
	pthread_mutex_t lock;
	bool attached;
	const char *backend;
	struct gt_spool_writer spool;
	struct gt_control_page *page;
	/* From the control page, as it was in this generation. */
	uint64_t generation;
	regex_t *filters[GT_FILTER_COUNT]; /* each may be NULL */
	int64_t skip, count, per_kernel, only_pass, overhead_ppm;
	bool spares_timers;
	int64_t matching_launches;
};

extern struct gt_collector gt_collector;

struct gt_collect_device;
struct gt_collect_name;
struct gt_collect_shape;

/* config.c. These need the lock. */
int gt_config_open(const char *folder);
/* Takes in a change of the control page, if there is one. */
void gt_config_refresh(void);
/* Fills in what the configuration says about the device with this key. */
int gt_config_apply(struct gt_collect_device *device, const char *key);

/* Without the lock: waits until the session has said whether it samples the device. */
void gt_config_settle(struct gt_collect_device *device, const char *key);

/* shapes.c */
/* Without the lock: the number of a text, or 0. */
uint32_t gt_name_announce(const char *text);
uint32_t gt_name_id(const struct gt_collect_name *name);

/* budget.c and quota.c. These need the lock. */
void gt_budget_learn(const struct gt_record_launch *launch);
bool gt_quota_allows(const struct gt_collect_shape *shape, size_t pass);
bool gt_quota_is_open(const struct gt_collect_shape *shape);
int gt_quota_choose(struct gt_collect_shape *shape);

/* wakeup.c */
char *gt_wakeup_find(const char *device_key);
void gt_wake_sampler(const struct gt_collect_shape *shape);

#endif
