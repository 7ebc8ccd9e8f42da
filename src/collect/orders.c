/* Reads the session's orders. They live as long as the process. */
#include "spool/orders.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/internal.h"
#include "core/ranks.h"

static char *order_text;
static bool this_rank_counts;

static size_t read_orders(const char *folder)
{
	char path[PATH_MAX];
	struct stat status;
	ssize_t got = 0;

	snprintf(path, sizeof(path), "%s/" GT_ORDERS_FILE, folder);

	int descriptor = open(path, O_RDONLY | O_CLOEXEC);

	if (descriptor < 0)
		return 0;
	if (fstat(descriptor, &status) == 0)
		order_text = calloc((size_t)status.st_size + 2, 1);
	if (order_text)
		got = read(descriptor, order_text, (size_t)status.st_size);
	close(descriptor);
	return got > 0 ? (size_t)got : 0;
}

const char *gt_collect_order(const char *key)
{
	for (size_t i = 0; i < gt_collector.order_count; i++)
		if (strcmp(gt_collector.orders[i].key, key) == 0)
			return gt_collector.orders[i].value;
	return NULL;
}

static int64_t number_order(const char *key, int64_t fallback)
{
	const char *value = gt_collect_order(key);

	return value ? strtoll(value, NULL, 10) : fallback;
}

static int pattern_order(const char *key, regex_t **pattern, regex_t *storage)
{
	const char *value = gt_collect_order(key);

	*pattern = value ? storage : NULL;
	return value ? regcomp(storage, value, REG_EXTENDED | REG_NOSUB) : 0;
}

int gt_orders_load(const char *folder)
{
	static regex_t kernel_filter, never_count, only_count, uncounted;
	size_t length = read_orders(folder), text_count = 0;

	for (size_t i = 0; i < length; i++)
		text_count += !order_text[i];
	if (text_count < 2)
		return -1;
	gt_collector.orders = calloc(text_count / 2, sizeof(*gt_collector.orders));
	if (!gt_collector.orders)
		return -1;

	const char *next = order_text;

	for (size_t i = 0; i < text_count / 2; i++) {
		const char *value = next + strlen(next) + 1;

		gt_collector.orders[gt_collector.order_count++] = (struct gt_order){next, value};
		next = value + strlen(value) + 1;
	}

	const char *ranks = gt_collect_order(GT_ORDER_RANKS);

	this_rank_counts = !ranks || gt_ranks_hold(ranks, gt_launcher_rank()) > 0;
	gt_collector.skip = number_order(GT_ORDER_SKIP, 0);
	gt_collector.count = number_order(GT_ORDER_COUNT, GT_EVERY_LAUNCH);
	gt_collector.per_kernel = number_order(GT_ORDER_PER_KERNEL, 0);
	gt_collector.only_pass = number_order(GT_ORDER_ONLY_PASS, GT_UNKNOWN);
	if (pattern_order(GT_ORDER_KERNEL, &gt_collector.kernel_filter, &kernel_filter) ||
	    pattern_order(GT_ORDER_ONLY_COUNT, &gt_collector.only_count, &only_count) ||
	    pattern_order(GT_ORDER_UNCOUNTED, &gt_collector.uncounted, &uncounted) ||
	    pattern_order(GT_ORDER_NEVER_COUNT, &gt_collector.never_count, &never_count))
		return -1;
	return 0;
}

static bool has_key(size_t position, const char *key)
{
	return position < gt_collector.order_count &&
	       strcmp(gt_collector.orders[position].key, key) == 0;
}

static bool opens_plan(size_t position, const char *device_key)
{
	const char *value = gt_collector.orders[position].value;
	size_t length = strlen(gt_collector.backend);

	return has_key(position, GT_ORDER_PLAN) &&
	       strncmp(value, gt_collector.backend, length) == 0 && value[length] == ' ' &&
	       strcmp(value + length + 1, device_key) == 0;
}

static int read_plan(struct gt_collect_device *device, size_t position)
{
	size_t end = position;

	while (has_key(end, GT_ORDER_PASS) || has_key(end, GT_ORDER_COUNTER))
		end++;
	if (!has_key(position, GT_ORDER_PASS))
		return 0;

	/* One block holds the passes and then their names, with room for the most of either. */
	size_t most = end - position;
	struct gt_collect_pass *passes = calloc(most, sizeof(*passes) + sizeof(char *));

	if (!passes)
		return -1;

	const char **names = (const char **)(void *)(passes + most);
	size_t count = 0;

	for (; position < end; position++) {
		const char *value = gt_collector.orders[position].value;

		if (has_key(position, GT_ORDER_PASS)) {
			passes[count].counters = names;
			passes[count++].replays = (uint32_t)strtoul(value, NULL, 10);
		} else {
			*names++ = value;
			passes[count - 1].counter_count++;
		}
	}
	device->passes = passes;
	device->pass_count = count;
	return 0;
}

int gt_orders_apply(struct gt_collect_device *device, const char *key)
{
	bool restricted = false, named = false;

	for (size_t i = 0; i < gt_collector.order_count; i++) {
		if (has_key(i, GT_ORDER_ONLY_DEVICE)) {
			restricted = true;
			named |= strcmp(gt_collector.orders[i].value, key) == 0;
		}
		if (this_rank_counts && !device->passes && opens_plan(i, key) &&
		    read_plan(device, i + 1))
			return -1;
	}
	device->selected = named || !restricted;
	return 0;
}
