/* Writes the file from which collectors learn what to do. */
#include "spool/orders.h"

#include <inttypes.h>

#include "core/files.h"
#include "session/internal.h"

static void add(struct gt_text *orders, const char *key, const char *value)
{
	if (!value)
		return;
	gt_text_add(orders, "%s", key);
	gt_text_append(orders, "", 1);
	gt_text_add(orders, "%s", value);
	gt_text_append(orders, "", 1);
}

static void add_number(struct gt_text *orders, const char *key, int64_t value)
{
	add(orders, key, gt_exact((gt_number)value).text);
}

static void add_plan(struct gt_text *orders, const struct gt_target *target, const char *device_key)
{
	char *subject = gt_format("%s %s", target->backend->name, device_key);

	add(orders, GT_ORDER_PLAN, subject);
	free(subject);
	GT_EACH(pass, target->plan.passes) {
		add_number(orders, GT_ORDER_PASS, pass->replays);
		GT_EACH(counter, pass->counters)
			add(orders, GT_ORDER_COUNTER, *counter);
	}
}

int gt_session_write_orders(const struct gt_session *session, int64_t only_pass)
{
	const struct gt_request *request = session->request;
	const char *never_count = request->never_count;
	struct gt_text orders = {0};

	add(&orders, GT_ORDER_KERNEL, request->kernel);
	add(&orders, GT_ORDER_NEVER_COUNT, never_count && *never_count ? never_count : NULL);
	add(&orders, GT_ORDER_ONLY_COUNT, request->only_count);
	add(&orders, GT_ORDER_UNCOUNTED, request->leave_uncounted);
	add(&orders, GT_ORDER_RANKS, request->ranks);
	add_number(&orders, GT_ORDER_SKIP, request->skip);
	add_number(&orders, GT_ORDER_COUNT, request->count);
	add_number(&orders, GT_ORDER_PER_KERNEL, request->per_kernel);
	add_number(&orders, GT_ORDER_ONLY_PASS, only_pass);
	GT_EACH(key, session->device_keys)
		add(&orders, GT_ORDER_ONLY_DEVICE, *key);
	GT_EACH(order, session->setup.orders)
		add(&orders, order->key, order->value);
	GT_EACH(source, session->machine.sources)
		GT_EACH(target, session->targets)
			if (gt_same(target->backend->name, source->backend) &&
			    gt_same(target->chip, source->chip))
				add_plan(&orders, target,
					 session->machine.devices.items[source->device].key);

	char *path = gt_format("%s/" GT_ORDERS_FILE, session->folder);
	int failed = gt_file_replace(path, orders.data, orders.length);

	free(path);
	free(orders.data);
	return failed;
}
