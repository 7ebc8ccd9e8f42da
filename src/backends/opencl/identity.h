/* Who an OpenCL device is. The probe and the collector must agree on it. */
#ifndef GT_BACKENDS_OPENCL_IDENTITY_H
#define GT_BACKENDS_OPENCL_IDENTITY_H

#include <CL/cl_icd.h>

struct gt_opencl_identity {
	char key[272]; /* the PCI address, or "opencl:" and the name */
	char name[256], driver[128];
	const char *vendor;
};

void gt_opencl_identify(struct gt_opencl_identity *identity, cl_api_clGetDeviceInfo get_info,
			cl_device_id device);

#endif
