/*
 * The spool: how a collector hands records to the session. Each collector in each process appends
 * to a mapped file of its own, so what was written survives any death of the process.
 *
 * The file is a row of chunks, and the first starts with the status block. A record is an 8-byte
 * head and a body padded to 8 bytes, and never crosses a chunk. The head is stored last, in one
 * write, and holds a checksum. Collector and command are of one build, so nothing here is kept.
 */
#ifndef GT_GUEST_RECORD_H
#define GT_GUEST_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/shared/key.h"
#include "base/shared/registers.h"

#define GT_SPOOL_PREFIX "spool-"
#define GT_SPOOL_CHUNK ((size_t)1 << 20)
#define GT_SPOOL_LARGEST_BODY (GT_SPOOL_CHUNK - 4096)
/* Longer kernel names and messages are cut. */
#define GT_SPOOL_LONGEST_TEXT 65535

/* The collector overwrites this in place. */
struct gt_spool_status {
	uint64_t submitted; /* launches that should each get a record */
	uint64_t dropped;   /* records for which there was no room */
	uint64_t progress;  /* rises whenever a watched launch ends */
	uint64_t matching;  /* launches that passed the filters, where --skip or --count is given */
	uint64_t watched;   /* 1 + the shape of the launch that --stall watches, or 0 */
	uint64_t share_run; /* 1 + the percent of that launch that has run, or 0 if unknown */
};

enum gt_record_type {
	GT_RECORD_NONE,
	GT_RECORD_CHUNK_END,
	GT_RECORD_ATTACH,
	GT_RECORD_DEVICE,
	GT_RECORD_PROPERTY,
	GT_RECORD_NAME,
	GT_RECORD_SHAPE,
	GT_RECORD_RESOURCES,
	GT_RECORD_COUNTER,
	GT_RECORD_LAUNCH,
	GT_RECORD_CAVEAT,
	GT_RECORD_NOTICE,
	GT_RECORD_LABEL,
	GT_RECORD_THREAD,
	GT_RECORD_SPAN,
	GT_RECORD_OTHER_WORK,
	GT_RECORD_FRAME,
	GT_RECORD_CALLER,
	GT_RECORD_ENTRIES,
	GT_RECORD_TYPE_COUNT
};

/*
 * A body is one of these structs and then the NUL-ended texts that its comment lists. Devices,
 * shapes and counters are each numbered from 0 in the order of their records, and names, labels,
 * frames and callers from 1.
 */

/* back end, process name */
struct gt_record_attach {
	int64_t pid, rank;
};

/* key, vendor, name, arch, chip; empty when unknown */
struct gt_record_device {
	uint32_t id;
};

/* key, value */
struct gt_record_property {
	uint32_t device;
};

/* a kernel's symbol or code, or a file's path */
struct gt_record_name {
	uint32_t id;
};

struct gt_record_shape {
	uint64_t id;
	struct gt_key key;
};

struct gt_record_resources {
	int64_t shape, registers, shared_bytes, scratch_bytes;
	struct gt_register_kinds register_kinds;
};

/* name, dimensions */
struct gt_record_counter {
	uint32_t id, device;
};

/* Followed by `reading_count` readings. */
struct gt_record_launch {
	uint32_t shape, flags, pass, reading_count;
	int64_t sequence, queue, start_ns, duration_ns;
	uint64_t call;   /* the number of the API call that made it, or 0 */
	uint32_t range;  /* the label of the range in which it was made, or 0 */
	uint32_t caller; /* from gt_caller_current() */
};

/* Followed by `instance_count` doubles. */
struct gt_record_reading {
	uint32_t counter, instance_count;
};

/* metric or counter (empty for all), why */
struct gt_record_caveat {
	int64_t shape; /* or GT_UNKNOWN for the whole device */
	uint32_t device, state;
};

/* code, text */
struct gt_record_notice {
	uint32_t level;
};

/* The name of a call, a copy or a range. */
struct gt_record_label {
	uint32_t id, parent; /* the range around it, or 0 */
};

/* A range was entered so many more times. */
struct gt_record_entries {
	uint32_t label, count;
};

/* the thread's name */
struct gt_record_thread {
	int64_t thread;
};

/* Something that took time on a thread, or for a copy on a device's queue. */
struct gt_record_interval {
	uint32_t kind, label; /* enum gt_span_kind */
	int64_t start_ns, end_ns;
	int64_t thread, device, queue, bytes; /* each may be GT_UNKNOWN */
	uint64_t call;
};

/* A copy, a fill, or a launch that the filters leave out. Work of one `kind` counts at one rate. */
struct gt_record_other_work {
	uint32_t device, kind;
	int64_t start_ns, end_ns;
};

/* the function, of a Python frame */
struct gt_record_frame {
	uint32_t id, parent; /* the frame that called it, or 0 */
	uint32_t file;       /* a name */
	uint32_t is_native;
	uint64_t place;   /* a line, or an address in the file of native code */
	int64_t modified; /* that file's time */
};

/* PyTorch's model and module; the first is empty outside any */
struct gt_record_caller {
	uint32_t id;
	uint32_t python, native; /* the innermost frames, or 0 */
	uint32_t forward;        /* the caller whose operator made this backward function, or 0 */
	uint32_t earlier;        /* the caller of the launch before that one, or 0 */
	uint32_t is_between;     /* it was another operator, which ran between those two launches */
	uint32_t in_backward, has_python;
};

#define GT_RECORD_MOST_TEXTS 5

/*
 * A record that `defines` something which later ones refer to is kept in the spool, and is read
 * again by a recovery. Any other is read once, and its space is then given back.
 */
static const struct {
	size_t size, text_count;
	bool defines;
} gt_record_layouts[GT_RECORD_TYPE_COUNT] = {
	[GT_RECORD_ATTACH] = {sizeof(struct gt_record_attach), 2, true},
	[GT_RECORD_DEVICE] = {sizeof(struct gt_record_device), 5, true},
	[GT_RECORD_PROPERTY] = {sizeof(struct gt_record_property), 2, false},
	[GT_RECORD_NAME] = {sizeof(struct gt_record_name), 1, true},
	[GT_RECORD_SHAPE] = {sizeof(struct gt_record_shape), 0, true},
	[GT_RECORD_RESOURCES] = {sizeof(struct gt_record_resources), 0, false},
	[GT_RECORD_COUNTER] = {sizeof(struct gt_record_counter), 2, true},
	[GT_RECORD_LAUNCH] = {sizeof(struct gt_record_launch), 0, false},
	[GT_RECORD_CAVEAT] = {sizeof(struct gt_record_caveat), 2, false},
	[GT_RECORD_NOTICE] = {sizeof(struct gt_record_notice), 2, false},
	[GT_RECORD_LABEL] = {sizeof(struct gt_record_label), 1, true},
	[GT_RECORD_THREAD] = {sizeof(struct gt_record_thread), 1, false},
	[GT_RECORD_OTHER_WORK] = {sizeof(struct gt_record_other_work), 0, false},
	[GT_RECORD_FRAME] = {sizeof(struct gt_record_frame), 1, true},
	[GT_RECORD_CALLER] = {sizeof(struct gt_record_caller), 2, true},
	[GT_RECORD_ENTRIES] = {sizeof(struct gt_record_entries), 0, false},
	[GT_RECORD_SPAN] = {sizeof(struct gt_record_interval), 0, false},
};

static inline size_t gt_record_span(size_t body_size)
{
	return sizeof(uint64_t) + ((body_size + 7) & ~(size_t)7);
}

/* The head for a body whose padding is zero: its size, type and checksum. */
static inline uint64_t gt_record_head(uint32_t type, const uint64_t *body, size_t size)
{
	uint64_t low = (uint64_t)size << 8 | type, sum = low;

	for (size_t i = 0; i < (size + 7) / 8; i++) {
		sum = (sum ^ body[i]) * UINT64_C(0x9e3779b97f4a7c15);
		sum ^= sum >> 29;
	}
	return ((sum * UINT64_C(0xbf58476d1ce4e5b9)) & UINT64_C(0xffffffff00000000)) | low;
}

#endif
