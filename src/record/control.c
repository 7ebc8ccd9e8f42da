#include "record/control.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backends/events.h"
#include "base/shared/clock.h"

#define ROOM_FOR_CHANGES 65536

void gt_control_add(struct gt_control *control, const char *key, const char *value)
{
	if (!value)
		return;
	gt_text_append(&control->text, key, strlen(key) + 1);
	gt_text_append(&control->text, value, strlen(value) + 1);
}

static void add_never_count(struct gt_control *control, const char *chosen)
{
	GT_AUTO_TEXT struct gt_text usual = {0};

	GT_EACH_BACKEND(backend)
		if ((*backend)->never_count)
			gt_text_add(&usual, "%s%s", usual.length ? "|" : "",
				    (*backend)->never_count);
	if (!chosen || *chosen)
		gt_control_add(control, GT_CONFIG_NEVER_COUNT, chosen ? chosen : usual.data);
}

static void add_plan(struct gt_control *control, const struct gt_target *target,
		     const char *device_key)
{
	GT_AUTO_FREE char *subject = gt_format("%s %s", target->backend->name, device_key);

	gt_control_add(control, GT_CONFIG_PLAN, subject);
	GT_EACH(pass, target->plan.passes) {
		gt_control_add(control, GT_CONFIG_PASS, gt_exact(pass->replays).text);
		GT_EACH(counter, pass->counters)
			gt_control_add(control, GT_CONFIG_COUNTER, *counter);
	}
}

static void add_events(struct gt_control *control, const struct gt_targets *targets)
{
	GT_AUTO_TEXT struct gt_text events = {0};

	GT_EACH(source, targets->machine.sources) {
		const struct gt_target *target = gt_target_of(targets, source);

		if (target)
			gt_list_events(&events, target->catalog, &target->plan);
	}
	gt_control_add(control, GT_CONFIG_EVENTS, events.data);
}

void gt_control_add_request(struct gt_control *control, const struct gt_request *request,
			    const struct gt_targets *targets, int64_t only_pass)
{
	const struct gt_counting *counting = &request->counting;

	gt_control_add(control, GT_CONFIG_KERNEL, request->filter.kernel);
	gt_control_add(control, GT_CONFIG_RANGE, request->filter.range);
	gt_control_add(control, GT_CONFIG_SKIP, gt_exact(request->filter.skip).text);
	gt_control_add(control, GT_CONFIG_COUNT, gt_exact(request->filter.count).text);
	gt_control_add(control, GT_CONFIG_TRACE, request->tracing.on ? "yes" : NULL);
	add_never_count(control, counting->never_count);
	gt_control_add(control, GT_CONFIG_ONLY_COUNT, counting->only_count);
	gt_control_add(control, GT_CONFIG_UNCOUNTED, counting->leave_uncounted);
	gt_control_add(control, GT_CONFIG_RANKS, counting->ranks);
	gt_control_add(control, GT_CONFIG_BY_RANGE, counting->by_range ? "yes" : NULL);
	gt_control_add(control, GT_CONFIG_PER_KERNEL, gt_exact(counting->per_kernel).text);
	gt_control_add(control, GT_CONFIG_OVERHEAD, gt_exact(gt_overhead_ppm(counting)).text);
	if (!counting->mode && counting->per_kernel == GT_SPREAD_LAUNCHES &&
	    counting->passes == GT_ROTATE)
		gt_control_add(control, GT_CONFIG_SPARE_TIMERS, "yes");
	gt_control_add(control, GT_CONFIG_ONLY_PASS, gt_exact(only_pass).text);
	add_events(control, targets);
	GT_EACH(key, targets->device_keys)
		gt_control_add(control, GT_CONFIG_ONLY_DEVICE, *key);
	GT_EACH(source, targets->machine.sources)
		if (gt_target_of(targets, source))
			add_plan(control, gt_target_of(targets, source),
				 targets->machine.devices.items[source->device].key);
}

/* The space is reserved first, so that a full disk is an error and not a SIGBUS. */
static int make_page(struct gt_control *control, const char *folder)
{
	GT_AUTO_FREE char *path = gt_format("%s/" GT_CONTROL_FILE, folder);
	size_t size = sizeof(*control->page) + control->text.length + ROOM_FOR_CHANGES;
	int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	void *page = MAP_FAILED;

	if (descriptor >= 0 && !(errno = posix_fallocate(descriptor, 0, (off_t)size)))
		page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
	if (page == MAP_FAILED)
		gt_error_set("cannot write %s: %s; set TMPDIR to another folder", path,
			     strerror(errno));
	else
		*control = (struct gt_control){page, size, control->spent_ns, control->text};
	if (descriptor >= 0)
		close(descriptor);
	return control->page ? 0 : -1;
}

int gt_control_publish(struct gt_control *control, const char *folder)
{
	if (!control->page && make_page(control, folder))
		return -1;

	struct gt_control_page *page = control->page;

	if (!page->started_ns)
		page->started_ns = gt_now_ns();
	if (sizeof(*page) + control->text.length > control->size)
		return gt_fail("the collectors' configuration has outgrown its page");
	__atomic_fetch_add(&page->generation, 1, __ATOMIC_ACQ_REL);
	memcpy(page->text, control->text.data, control->text.length);
	__atomic_store_n(&page->length, control->text.length, __ATOMIC_RELAXED);
	__atomic_fetch_add(&page->generation, 1, __ATOMIC_RELEASE);
	return 0;
}

void gt_control_withdraw(struct gt_control *control, const char *folder)
{
	GT_AUTO_FREE char *path = gt_format("%s/" GT_CONTROL_FILE, folder);

	unlink(path);
	control->text.length = 0;
	gt_control_add(control, GT_CONFIG_COUNT, "0");
	gt_control_add(control, GT_CONFIG_PER_KERNEL, "0");
	if (control->page)
		gt_control_publish(control, folder);
	gt_control_close(control);
}

int64_t gt_control_spent_ns(const struct gt_control *control)
{
	return control->spent_ns +
	       (control->page ? control->page->spent_ns + control->page->setup_ns : 0);
}

void gt_control_close(struct gt_control *control)
{
	int64_t spent_ns = gt_control_spent_ns(control);

	if (control->page)
		munmap(control->page, control->size);
	free(control->text.data);
	*control = (struct gt_control){.spent_ns = spent_ns};
}
