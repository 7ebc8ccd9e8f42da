/* The patterns, for OpenCL C and HIP. A prelude defines KERNEL, GLOBAL, LOCAL, SHARED, ID,
 * LANE and WAIT. */

#define ENTRY(name, type) \
	KERNEL void name(GLOBAL type *data, unsigned count, unsigned stride, unsigned step, \
			 unsigned loops)
#define WALK(action) \
	unsigned at = ID * stride % count; \
	for (unsigned loop = 0; loop < loops; loop++) { \
		action; \
		at += step; \
		at -= at >= count ? count : 0; \
	}
/* No result is negative. The compiler cannot know that, so it keeps the work, and nothing is stored. */
#define KEEP(place, result) { if ((result) < 0) place = result; }
#define TIMES_2(x) x x
#define TIMES_16(x) TIMES_2(TIMES_2(TIMES_2(TIMES_2(x))))

#define PATTERN_empty(name) ENTRY(name, float) {}

#define PATTERN_read(name) ENTRY(name, float) { \
	float sum = 0; \
	WALK(sum += data[at]) \
	KEEP(data[0], sum) }

#define PATTERN_stream(name) ENTRY(name, float4) { \
	float4 sum; \
	sum.x = sum.y = sum.z = sum.w = ID; \
	WALK(sum += data[at]) \
	KEEP(data[0].x, sum.x + sum.y + sum.z + sum.w) }

#define PATTERN_write(name) ENTRY(name, float4) { \
	float4 four; \
	four.x = four.y = four.z = four.w = ID; \
	WALK(data[at] = four) }

#define PATTERN_banks(name) ENTRY(name, float) { \
	LOCAL float words[1024]; \
	volatile SHARED float *place = words + LANE % 32 * stride; \
	float sum = 0; \
	for (unsigned at = LANE; at < 1024; at += 256) \
		words[at] = step; \
	WAIT; \
	for (unsigned loop = 0; loop < loops; loop++) \
		sum += *place; \
	KEEP(data[0], sum) }

#define PATTERN_chain(name) ENTRY(name, float) { \
	float x = ID, a = stride, b = step; \
	for (unsigned loop = 0; loop < loops; loop++) { \
		TIMES_16(TIMES_2(TIMES_2(TIMES_2(x = fma(x, a, b);)))) \
	} \
	KEEP(data[0], x) }

#define EIGHT_CHAINS(name, type) ENTRY(name, type) { \
	type a = stride, b = step, s = ID, t = ID + 1, u = ID + 2, v = ID + 3; \
	type w = ID + 4, x = ID + 5, y = ID + 6, z = ID + 7; \
	for (unsigned loop = 0; loop < loops; loop++) { \
		TIMES_16(s = fma(s, a, b); t = fma(t, a, b); u = fma(u, a, b); v = fma(v, a, b); \
			 w = fma(w, a, b); x = fma(x, a, b); y = fma(y, a, b); z = fma(z, a, b);) \
	} \
	s += t + u + v + w + x + y + z; \
	KEEP(data[0], s) }

#define PATTERN_fma32(name) EIGHT_CHAINS(name, float)
#if defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if defined(cl_khr_fp64) || !defined(__OPENCL_VERSION__)
#define PATTERN_fma64(name) EIGHT_CHAINS(name, double)
#else
#define PATTERN_fma64(name)
#endif
