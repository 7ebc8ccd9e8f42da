// The patterns of kernels.cl, in GLSL. It is compiled once for each, with PATTERN_name defined.
#version 450

#if defined(PATTERN_stream) || defined(PATTERN_write)
#define ELEMENT vec4
#else
#define ELEMENT float
#endif
#ifdef PATTERN_fma64
#define REAL double
#else
#define REAL float
#endif

layout(local_size_x = 256) in;
layout(std430, binding = 0) buffer Data { ELEMENT data[]; };
layout(push_constant) uniform Arguments { uint count, stride, advance, loops; };

#define ID gl_GlobalInvocationID.x
#define LANE gl_LocalInvocationID.x
#define WALK(action) \
	uint at = ID * stride % count; \
	for (uint loop = 0; loop < loops; loop++) { \
		action; \
		at += advance; \
		at -= at >= count ? count : 0; \
	}
#define TIMES_2(x) x x
#define TIMES_16(x) TIMES_2(TIMES_2(TIMES_2(TIMES_2(x))))

#ifdef PATTERN_banks
shared float words[1024];
#endif

void main()
{
	REAL sum = ID, a = stride, b = advance;

#if defined(PATTERN_read)
	WALK(sum += data[at])
#elif defined(PATTERN_stream)
	WALK(vec4 four = data[at]; sum += four.x + four.y + four.z + four.w)
#elif defined(PATTERN_write)
	WALK(data[at] = vec4(sum))
#elif defined(PATTERN_banks)
	for (uint at = LANE; at < 1024; at += 256)
		words[at] = b;
	barrier();
	// GLSL has no volatile here, so each turn takes the next bank.
	for (uint loop = 0; loop < loops; loop++)
		sum += words[(LANE % 32 * stride + loop) % 1024];
#elif defined(PATTERN_chain)
	for (uint loop = 0; loop < loops; loop++) {
		TIMES_16(TIMES_2(TIMES_2(TIMES_2(sum = fma(sum, a, b);))))
	}
#elif defined(PATTERN_fma32) || defined(PATTERN_fma64)
	REAL x = ID + 1, y = ID + 2, z = ID + 3;

	for (uint loop = 0; loop < loops; loop++) {
		TIMES_16(TIMES_2(sum = fma(sum, a, b); x = fma(x, a, b); y = fma(y, a, b); z = fma(z, a, b);))
	}
	sum += x + y + z;
#endif
#ifndef PATTERN_empty
	if (sum < 0)
		data[0] = ELEMENT(sum);
#endif
}
