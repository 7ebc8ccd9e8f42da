/* What a timeline holds beside launches. Collectors, run files and reports share it. */
#ifndef GT_CORE_SPANS_H
#define GT_CORE_SPANS_H

/* The values are stored. */
enum gt_span_kind {
	GT_SPAN_CALL,  /* of a GPU API */
	GT_SPAN_WAIT,  /* a call whose purpose is to wait for the device */
	GT_SPAN_COPY,  /* a copy or fill, on a device */
	GT_SPAN_RANGE, /* the user's, nested on one thread */
	GT_SPAN_TASK,  /* the user's, free to overlap others and to end on another thread */
	GT_SPAN_MARK,  /* the user's, an instant */
	GT_SPAN_KIND_COUNT,
	/* Readers give these too, from tables of their own. */
	GT_SPAN_LAUNCH,
	GT_SPAN_STACK
};

#define GT_ORDER_TRACE "trace"             /* record spans */
#define GT_TRACE_VARIABLE "GPUTALLY_TRACE" /* the same, for a collector that has no orders yet */
#define GT_ORDER_RANGE "range"             /* only launches inside a range of this name */
#define GT_ORDER_BY_RANGE "by-range"       /* count each kernel in each range */

#endif
