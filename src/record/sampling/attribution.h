/*
 * From one device's samples and launch times to each kernel's counts, with bounds. It reads no
 * clock and no file. Both streams may lag, and its memory follows the number of kernels.
 */
#ifndef GT_RECORD_SAMPLING_ATTRIBUTION_H
#define GT_RECORD_SAMPLING_ATTRIBUTION_H

#include "record/sampling/evidence.h"
#include "record/sampling/window.h"

struct gt_attribution;

/* Sums over all launches and windows so far. */
struct gt_coverage {
	double kernels_ns, sampled_ns, fine_ns; /* kernel time: all, in any window, in a fine one */
	double late_ns; /* kernel time that was reported after its samples were shared out */
	double windows_ns, fine_windows_ns;
	int64_t fine_windows, aligned_windows, shift_ns; /* the last shift between the clocks */
};

/* What one counter counted outside every launch, where that can be told. */
struct gt_outside {
	double sum, ns;
	double peak; /* the highest rate of any sample, for each nanosecond */
};

struct gt_attribution *gt_attribution_open(void);
/* Names a counter of the pass that counts cycles while the device is at work. */
void gt_attribution_set_activity(struct gt_attribution *attribution, size_t pass, size_t counter);
/* Says that launches are timed by another API than the sampler's, whose clock may be far off. */
void gt_attribution_doubt_clock(struct gt_attribution *attribution);
/* Says that the program's copies and fills come as intervals too, and that no launch is left out.
 */
void gt_attribution_expect_all_work(struct gt_attribution *attribution);
void gt_attribution_add_interval(struct gt_attribution *attribution,
				 const struct gt_interval *interval);
/* Windows come in order of time. Those of one pass have one width. It is copied. */
void gt_attribution_add_window(struct gt_attribution *attribution, const struct gt_window *window);
/* Shares out the windows whose launches have come, although they are too few for a batch. */
void gt_attribution_catch_up(struct gt_attribution *attribution);
/* Shares out the windows that still wait for launches. Call it before asking for results. */
void gt_attribution_finish(struct gt_attribution *attribution);

/* Fills a guess for each counter of the pass. Gives the launches' worth behind it, or 0. */
double gt_attribution_guess(const struct gt_attribution *attribution, size_t kernel, size_t pass,
			    struct gt_guess *guesses);
bool gt_attribution_saw_finely(const struct gt_attribution *attribution, size_t kernel,
			       size_t pass);
/* The same for the sum over all launches of all kernels. False when the pass saw none. */
bool gt_attribution_total(const struct gt_attribution *attribution, size_t pass,
			  struct gt_guess *guesses);
struct gt_population gt_attribution_population(const struct gt_attribution *attribution,
					       size_t kernel);
struct gt_coverage gt_attribution_coverage(const struct gt_attribution *attribution);
struct gt_outside gt_attribution_outside(const struct gt_attribution *attribution, size_t pass,
					 size_t counter);
/* Accepts NULL. */
void gt_attribution_close(struct gt_attribution *attribution);

#endif
