/* This machine's name. */
#ifndef GT_BASE_HOST_H
#define GT_BASE_HOST_H

/* Empty when the system does not say. */
struct gt_host {
	char name[256];
} gt_host(void);

#endif
