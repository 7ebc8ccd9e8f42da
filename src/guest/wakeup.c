#include "guest/wakeup.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/shared/clock.h"
#include "base/shared/config.h"
#include "guest/budget.h"
#include "guest/internal.h"

/* A program with more shapes keeps the sampler busy anyway. */
#define MOST_RINGS 2048
#define LOOK_EVERY_US 20
/* A sampler has decoded its longest window by then, and takes this long to stop the next. */
#define LEAVING_PATIENCE_NS (1100 * GT_NS_PER_MS)
#define STOPPING_US 3000

/* A loop shows as this many shapes in a stretch of this many launches. */
#define LOOP_SHAPES 3
#define STRETCH_LAUNCHES 128

static int rings;
/* Threads may race for these, which only moves the moment of a ring. */
static struct {
	uint32_t number, launches, shapes;
	bool was_told;
} stretch = {.number = 1};

char *gt_wakeup_find(const char *device_key)
{
	const char *folder = gt_collect_config(GT_CONFIG_WAKEUPS);
	char *path;

	return folder && asprintf(&path, "%s/" GT_WAKEUP_PREFIX "%s", folder, device_key) >= 0
		       ? path
		       : NULL;
}

static void ring(const struct gt_collect_device *device, char word, int64_t patience_ns)
{
	if (!device->wakeup || !device->sampled ||
	    (word != GT_WAKEUP_LEAVING && __atomic_load_n(&rings, __ATOMIC_RELAXED) >= MOST_RINGS))
		return;
	__atomic_fetch_add(&rings, 1, __ATOMIC_RELAXED);

	/* As a reader too, so that a sampler that is gone means no SIGPIPE. */
	int fifo = open(device->wakeup, O_RDWR | O_NONBLOCK | O_CLOEXEC), unread = 0;
	int64_t began = gt_now_ns();

	if (fifo < 0)
		return;
	if (write(fifo, &word, 1) == 1 && patience_ns) {
		while (!ioctl(fifo, FIONREAD, &unread) && unread &&
		       gt_now_ns() - began < patience_ns)
			usleep(LOOK_EVERY_US);
		gt_budget_charge(gt_now_ns() - began);
	}
	close(fifo);
}

static void begin_stretch(bool was_told)
{
	stretch.number++;
	stretch.launches = stretch.shapes = 0;
	stretch.was_told = was_told;
}

void gt_wakeup_announce(const struct gt_collect_device *device, int64_t patience_ns)
{
	begin_stretch(false);
	ring(device, GT_WAKEUP_COMING, patience_ns);
}

void gt_wakeup_follow(struct gt_collect_shape *shape)
{
	if (stretch.was_told)
		return;
	/* A graph is a loop's worth of kernels in one launch. */
	stretch.shapes += shape->kind == GT_GRAPH ? LOOP_SHAPES : shape->stretch != stretch.number;
	stretch.launches += shape->kind == GT_GRAPH ? STRETCH_LAUNCHES / 2 : 0;
	shape->stretch = stretch.number;
	if (++stretch.launches < STRETCH_LAUNCHES)
		return;
	begin_stretch(stretch.shapes >= LOOP_SHAPES);
	if (stretch.was_told)
		ring(shape->device, GT_WAKEUP_LOOP, 0);
}

void gt_wakeup_launched(const struct gt_collect_device *device)
{
	ring(device, GT_WAKEUP_LAUNCHED, 0);
}

void gt_wakeup_leave(const struct gt_collect_device *device)
{
	if (!device->sampled || !rings)
		return;
	ring(device, GT_WAKEUP_LEAVING,
	     gt_budget_affords(0) ? LEAVING_PATIENCE_NS : GT_HEAD_START_NS);
	usleep(STOPPING_US);
}

void gt_wake_sampler(const struct gt_collect_shape *shape)
{
	if (shape->selected && !shape->device->rings_itself)
		gt_wakeup_announce(shape->device, rings ? 0 : GT_HEAD_START_NS);
}
