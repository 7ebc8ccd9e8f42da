/*
 * Access patterns, written once for OpenCL and for CUDA, so that the cache model can be held
 * against a real GPU. The file that includes this defines the words in capitals.
 */
#ifndef EXAMPLES_PATTERNS_H
#define EXAMPLES_PATTERNS_H

#define PATTERN_BUFFER_BYTES (128u << 20)

/* clang-format off */
#define EACH_PATTERN(PATTERN) \
	PATTERN(stream, 1 << 22, 1, 256, 1) \
	PATTERN(strided, 1 << 19, 1, 256, 1) \
	PATTERN(gather, 1 << 20, 1, 256, 1) \
	PATTERN(stencil, 1024, 1024, 32, 8) \
	PATTERN(transpose, 1024, 1024, 32, 8) \
	PATTERN(records, 1 << 19, 1, 128, 1) \
	PATTERN(matmul, 256, 256, 16, 16) \
	PATTERN(update, 1 << 20, 1, 256, 1)

KERNELS(
KERNEL stream(GLOBAL float *a, GLOBAL float *b, GLOBAL float *c)
{
	float4 p = ((GLOBAL float4 *)a)[X], q = ((GLOBAL float4 *)b)[X];

	p.x += q.x; p.y += q.y; p.z += q.z; p.w += q.w;
	((GLOBAL float4 *)c)[X] = p;
}

KERNEL strided(GLOBAL float *a, GLOBAL float *b, GLOBAL float *c)
{
	c[X] = a[X * 33] + b[X];
}

KERNEL gather(GLOBAL float *a, GLOBAL float *b, GLOBAL float *c)
{
	unsigned hash = X * 2654435761u;

	hash = (hash ^ hash >> 15) * 2246822519u;
	c[X] = a[(hash ^ hash >> 13) % (1 << 21)];
}

KERNEL stencil(GLOBAL float *a, GLOBAL float *b, GLOBAL float *c)
{
	unsigned i = (Y + 1) * 1024 + X;

	c[i] = a[i] + a[i - 1] + a[i + 1] + a[i - 1024] + a[i + 1024];
}

KERNEL transpose(GLOBAL float *a, GLOBAL float *b, GLOBAL float *c)
{
	c[X * 1024 + Y] = a[Y * 1024 + X];
}

KERNEL records(GLOBAL float *a, GLOBAL float *b, GLOBAL float *c)
{
	c[X] = a[X * 3] * a[X * 3 + 1] + a[X * 3 + 2];
}

KERNEL matmul(GLOBAL float *a, GLOBAL float *b, GLOBAL float *c)
{
	float sum = 0;

	for (unsigned k = 0; k < 64; k++)
		sum += a[Y * 64 + k] * b[k * 256 + X];
	c[Y * 256 + X] = sum;
}

KERNEL update(GLOBAL float *a, GLOBAL float *b, GLOBAL float *c)
{
	c[X] += 2 * a[X / 4];
}
)
/* clang-format on */

#endif
