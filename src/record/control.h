/* The session's side of the control page. */
#ifndef GT_RECORD_CONTROL_H
#define GT_RECORD_CONTROL_H

#include "base/shared/config.h"
#include "base/text.h"
#include "record/request.h"
#include "record/targets.h"

/* Zeroed memory is one that is not open. */
struct gt_control {
	struct gt_control_page *page;
	size_t size;
	int64_t spent_ns;    /* on pages that are closed */
	struct gt_text text; /* what the next gt_control_publish() will put there */
};

/* Each adds to the text. A NULL value adds nothing. */
void gt_control_add(struct gt_control *control, const char *key, const char *value);
/* All that collectors need for one run of the program. `only_pass` is GT_UNKNOWN for all. */
void gt_control_add_request(struct gt_control *control, const struct gt_request *request,
			    const struct gt_targets *targets, int64_t only_pass);
/* The first call makes the page, with room for later changes. */
int gt_control_publish(struct gt_control *control, const char *folder);
/* Collectors that have the page take no more launches, and no other finds it. It closes it. */
void gt_control_withdraw(struct gt_control *control, const char *folder);
/* For how long collectors have held the program up. It holds after closing too. */
int64_t gt_control_spent_ns(const struct gt_control *control);
void gt_control_close(struct gt_control *control);

#endif
