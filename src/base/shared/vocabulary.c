#include "base/shared/vocabulary.h"
#include <stddef.h>

const char *const gt_state_names[GT_STATE_COUNT] = {"measured",   "estimated", "simulated",
						    "undefined",  "suspect",   "not_collected",
						    "unsupported"};
const char *const gt_kind_names[GT_KIND_COUNT] = {"kernel", "graph", "render_pass"};
const char *const gt_level_names[GT_LEVEL_COUNT] = {"info", "warning", "error"};
const char *const gt_passes_names[GT_PASSES_COUNT] = {"rotate", "replay", "rerun"};
const char *const gt_mode_names[GT_MODE_COUNT] = {NULL, "exact", "sample", "watch", "mixed"};
