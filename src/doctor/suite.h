/* The known kernels of data/known/answers.yaml, sized for one device. */
#ifndef GT_DOCTOR_SUITE_H
#define GT_DOCTOR_SUITE_H

#include "base/text.h"
#include "metrics/facts.h"

/* Each kernel's name in a run has this before its name in the data. */
#define GT_KNOWN_PREFIX "known_"

struct gt_known {
	const struct gt_yaml *data;
	struct gt_pairs sizes; /* bytes, items, count, stride, step and loops */
	bool chosen;
};

struct gt_suite {
	const struct gt_yaml *answers;
	struct gt_facts facts;
	GT_ARRAY(struct gt_known) kernels;
};

/* The device and source must outlive the suite. Release it also after a failure. */
int gt_suite_init(struct gt_suite *suite, const struct gt_device *device,
		  const struct gt_source *source);
void gt_suite_free(struct gt_suite *suite);

/* The value of a formula with this kernel's sizes, or NAN. */
gt_number gt_known_number(const struct gt_suite *suite, const struct gt_known *kernel,
			  const char *formula);
/* Whether the kernel, or one of its checks, `lacks` nothing on this device. */
bool gt_known_can_see(const struct gt_suite *suite, const struct gt_known *kernel,
		      const struct gt_yaml *subject);
/* Chooses the one kernel that is run after a crash. */
void gt_suite_choose_simplest(struct gt_suite *suite);
/* The command that runs the chosen kernels, each `repeats` times as often as the data says. */
int gt_suite_command(const struct gt_suite *suite, int64_t repeats, struct gt_strings *command);

#endif
