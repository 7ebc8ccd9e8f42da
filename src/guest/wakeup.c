/* Tells a device's sampler that a new kernel is coming, so that a fine window may catch it. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/shared/config.h"
#include "guest/collect.h"
#include "guest/internal.h"

/* A program with more shapes keeps the sampler busy anyway. */
#define MOST_WAKEUPS 1024
/* A process's first launch waits this long, in which an idle sampler starts its window. */
#define HEAD_START_US 1500

char *gt_wakeup_find(const char *device_key)
{
	const char *folder = gt_collect_config(GT_CONFIG_WAKEUPS);
	char *path;

	return folder && asprintf(&path, "%s/" GT_WAKEUP_PREFIX "%s", folder, device_key) >= 0
		       ? path
		       : NULL;
}

void gt_wake_sampler(const struct gt_collect_shape *shape)
{
	static int wakeups;

	if (!shape->device->wakeup || !shape->selected || wakeups == MOST_WAKEUPS)
		return;

	/* As a reader too, so that a sampler that is gone means no SIGPIPE. */
	int fifo = open(shape->device->wakeup, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	bool sent = fifo >= 0 && write(fifo, "", 1) == 1;

	if (fifo >= 0)
		close(fifo);
	if (!wakeups++ && sent)
		usleep(HEAD_START_US);
}
