#version 450
// c += a + b, so that a launch that ran twice shows in the result.
layout(local_size_x_id = 7, local_size_x = 16) in;
layout(constant_id = 8) const uint scale = 1;
layout(binding = 0) buffer Data { float v[]; };

void main()
{
	uint n = v.length() / 3, i = gl_GlobalInvocationID.x;

	if (gl_GlobalInvocationID.y == 0)
		v[2 * n + i] += STEP * scale * (v[i] + v[n + i]);
}
