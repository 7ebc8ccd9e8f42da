/* What a timeline holds beside launches. Collectors, run files and reports share it. */
#ifndef GT_BASE_SHARED_SPANS_H
#define GT_BASE_SHARED_SPANS_H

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

/* The names of copies. */
#define GT_COPY_TO_DEVICE "copy host to device"
#define GT_COPY_TO_HOST "copy device to host"
#define GT_COPY_ON_DEVICE "copy on device"
#define GT_COPY_TO_PEER "copy to another device"
#define GT_COPY_ON_HOST "copy on host"
#define GT_COPY_FILL "fill"

#endif
