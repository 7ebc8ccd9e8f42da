/* What a report has one row for. */
#ifndef GT_ANALYSIS_GROUPING_H
#define GT_ANALYSIS_GROUPING_H

/* From GT_BY_RANGE on, a row is a part of the program, and its totals are what matters. */
enum gt_grouping {
	GT_BY_SHAPE,
	GT_BY_KERNEL,
	GT_BY_LAUNCH,
	GT_BY_PROCESS,
	GT_BY_RANGE,
	GT_BY_PHASE,
	GT_BY_OP,
	GT_BY_MODULE,
	GT_BY_LINE,
	GT_BY_STACK,
	GT_BY_COUNT
};

/* Sets of groupings are bits. */
#define GT_BY(name) (1u << GT_BY_##name)
#define GT_BY_CALLER (GT_BY(PHASE) | GT_BY(OP) | GT_BY(MODULE) | GT_BY(LINE) | GT_BY(STACK))

extern const char *const gt_grouping_names[GT_BY_COUNT];
/* The parts of a key by which its rows differ. */
unsigned gt_grouping_parts(enum gt_grouping by);

#endif
