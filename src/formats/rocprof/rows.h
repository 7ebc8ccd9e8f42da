/* A run as rocprof's files show it: launches in order, with the counters that were asked for. */
#ifndef GT_FORMATS_ROCPROF_ROWS_H
#define GT_FORMATS_ROCPROF_ROWS_H

#include <stdio.h>

#include "analysis/summary.h"
#include "formats/rocprof/counter_file.h"
#include "formats/rocprof/periods.h"

/* A column, or a property of an agent, that marks values which no hardware counted. */
#define GT_STATE_COLUMN "gputally_state"

enum gt_naming {
	GT_NAMES_DEMANGLED,
	GT_NAMES_MANGLED,
	GT_NAMES_BARE,
	GT_NAMES_WITH_DESCRIPTOR, /* demangled, and with the .kd of AMD's symbols, as rocprof has
				     them */
};

/* Launches of each kernel, from 1, ends included. */
struct gt_iteration_span {
	int64_t first, last;
};

struct gt_iterations {
	GT_ARRAY(struct gt_iteration_span) spans;
};

/* What goes into a file. Zeroed memory, with `file` set, is every launch and no counter. */
struct gt_rocprof_rows {
	struct gt_runfile *file;
	const struct gt_job *job;      /* its counters are the columns; may be NULL */
	const char *include, *exclude; /* patterns for kernels, or NULL */
	struct gt_iterations iterations;
	struct gt_strings devices; /* numbers, as text; none means all */
	struct gt_strings pids;    /* the same */
	enum gt_naming naming;
	int64_t first_index; /* the launches that were skipped before the run's first */
	int64_t origin_ns;   /* times count from here */
	bool without_hsa_core, without_hsa_amd; /* these calls are left out */
	const struct gt_periods *periods;       /* or NULL */
	bool renames;         /* a kernel takes the name of the range in which it was launched */
	bool always_filtered; /* the filters hold for traces too */
	bool with_axes;       /* rocprof's CSV has the sides of grids too */
	bool agents_by_type;  /* GPUs are numbered from 0, and not after the host */
};

/* What is not known is 0, but for the times, which are GT_UNKNOWN. */
struct gt_dispatch {
	struct gt_row row;
	const char *name; /* that of `region` if there is one, else `kernel_name` */
	const char *kernel_name, *region;
	bool chosen;   /* it passes the filters */
	int64_t index; /* from 0, over all launches of its process */
	int64_t kernel_id, correlation, thread, agent, queue;
	int64_t call_ns, start_ns, end_ns;
	uint64_t work_items, group_size;
	struct gt_register_kinds registers;
	int64_t shared_bytes, scratch_bytes;
};

struct gt_dispatches;

/* With `filtered`, only the launches that pass the source's filters on kernels and devices. */
struct gt_dispatches *gt_dispatches_open(const struct gt_rocprof_rows *source, bool filtered);
/* 1 for a launch, which holds until the next; 0 at the end; or -1. */
int gt_dispatches_next(struct gt_dispatches *dispatches, struct gt_dispatch *dispatch);
/* Of the last launch. NAN for a value that is missing or not believed. */
gt_number gt_dispatches_value(struct gt_dispatches *dispatches, size_t column);
/* Warns of each column that had values that were not plain measurements. Accepts NULL. */
void gt_dispatches_close(struct gt_dispatches *dispatches);

/* Calls `visit` for each span of the source's processes, by start. Times are the source's. */
int gt_rocprof_spans(const struct gt_rocprof_rows *source,
		     void (*visit)(void *context, const struct gt_span *), void *context);
/* The device's number among the agents, of which the host is 0. */
int64_t gt_rocprof_agent(const struct gt_rocprof_rows *source, const struct gt_device *device);
/* The launches and metrics of a summary's view. The caller releases `columns`. */
struct gt_rocprof_rows gt_rocprof_of_summary(const struct gt_summary *summary,
					     struct gt_counter_file *columns);

/* Whether the run has counters, or the view asks for some. */
bool gt_rocprof_has_counters(const struct gt_summary *summary, const struct gt_job *columns);
/* "simulated" or "estimated" if all the counters of a device are, else NULL. With NULL, of any. */
const char *gt_rocprof_state(const struct gt_run *run, const struct gt_device *device);
/* "void ns::add<float>(float*)" is "add". The caller frees it. */
char *gt_rocprof_bare_name(const char *name);

static inline bool gt_counter_is_for(const struct gt_listed_counter *counter,
				     const struct gt_dispatch *dispatch)
{
	return counter->device == GT_UNKNOWN || counter->device == dispatch->row.device->index;
}

/* Reads "[1, 3, [8-12]]". */
int gt_iterations_parse(struct gt_iterations *iterations, const char *text);
/* ",123", or "," for GT_UNKNOWN. */
void gt_put_cell(FILE *out, int64_t number);

#endif
