/* Trust checks: values that cannot be true become suspect. */
#ifndef GT_ANALYSIS_TRUST_H
#define GT_ANALYSIS_TRUST_H

#include "analysis/gauge.h"
#include "store/runfile.h"

/*
 * Reads the launches of `file`, and adds GT_SUSPECT caveats and notices to `run`, which is the
 * model that the file was written from. The caller saves it. Fails only if the file cannot be read.
 */
int gt_trust_check(struct gt_runfile *file, struct gt_run *run);

/* Like gt_run_caveat(), but it also replaces milder caveats, which would hide it. */
void gt_run_suspect(struct gt_run *run, size_t source, int64_t kernel, const char *name,
		    const char *why);
/* On this kernel, which may be GT_UNKNOWN, or on the whole source. */
bool gt_has_suspect_input(const struct gt_run *run, const struct gt_gauge *gauge, int64_t kernel);

#endif
