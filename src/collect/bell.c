/* Tells a device's sampler that a new kernel is coming, so that a fine window may catch it. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "collect/internal.h"
#include "spool/orders.h"

/* A program with more shapes keeps the sampler busy anyway. */
#define MOST_RINGS 1024
/* A process's first launch waits this long, in which an idle sampler starts its window. */
#define HEAD_START_US 1500

char *gt_bell_find(const char *device_key)
{
	const char *folder = gt_collect_order(GT_ORDER_BELLS);
	char *path;

	return folder && asprintf(&path, "%s/" GT_BELL_PREFIX "%s", folder, device_key) >= 0 ? path
											     : NULL;
}

void gt_bell_ring(const struct gt_collect_shape *shape)
{
	static int rings;

	if (!shape->device->bell || !shape->selected || rings == MOST_RINGS)
		return;

	/* As a reader too, so that a sampler that is gone means no SIGPIPE. */
	int bell = open(shape->device->bell, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	bool rung = bell >= 0 && write(bell, "", 1) == 1;

	if (bell >= 0)
		close(bell);
	if (!rings++ && rung)
		usleep(HEAD_START_US);
}
