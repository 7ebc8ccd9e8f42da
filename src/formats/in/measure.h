/* The units that NVIDIA's tools print, as base units. */
#ifndef GT_FORMATS_IN_MEASURE_H
#define GT_FORMATS_IN_MEASURE_H

/* A value in the unit, times `factor` and 10 to the `shift`, is one in `base`. */
struct gt_measure {
	char base[48]; /* empty when there is no unit */
	int shift;
	double factor;
};

/* "Kbyte" is 1,000 bytes, as Nsight Compute has it, and "KB" is 1,024, as nvprof has it. */
struct gt_measure gt_measure_of(const char *unit);

#endif
