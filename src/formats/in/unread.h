/* What to say of a file that no importer reads. data/import.yaml lists the formats that we know of.
 */
#ifndef GT_FORMATS_IN_UNREAD_H
#define GT_FORMATS_IN_UNREAD_H

#include "formats/in/sink.h"

#define GT_IMPORTED_TOOLS                                                                          \
	"files of rocprof, rocprofv2, rocprofv3, rocprofiler-compute, torch.profiler, Nsight "     \
	"Systems, Nsight Compute, nvprof and CodeXL"

/*
 * Sets the error for the sink's file, whose lines are just opened. Gives what the file is, such as
 * "a report of Nsight Systems", or NULL if that is not known.
 */
const char *gt_explain_unread(struct gt_sink *sink);

#endif
