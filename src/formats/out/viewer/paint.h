/* Gives a viewer the whole timeline of a run. */
#ifndef GT_FORMATS_OUT_VIEWER_PAINT_H
#define GT_FORMATS_OUT_VIEWER_PAINT_H

#include "formats/out/viewer/viewer.h"
#include "run/runfile.h"

int gt_viewer_show(struct gt_runfile *file, const struct gt_viewer *viewer);

#endif
