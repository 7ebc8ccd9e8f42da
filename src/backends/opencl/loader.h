/* What OpenCL loaders read from the environment. */
#ifndef GT_BACKENDS_OPENCL_LOADER_H
#define GT_BACKENDS_OPENCL_LOADER_H

#include <stdlib.h>

#define GT_LAYERS_VARIABLE "OPENCL_LAYERS"
#define GT_DRIVERS_VARIABLE "OCL_ICD_FILENAMES"
#define GT_VENDORS_VARIABLE "OCL_ICD_VENDORS"
/* The drivers' variable as the user had it. NVIDIA's loader cuts it up in place as it reads it. */
#define GT_CONFIG_DRIVERS "opencl-drivers"

/* The folder in which each driver has a file NAME.icd that names its library. */
static inline const char *gt_opencl_vendors_folder(void)
{
	const char *folder = getenv(GT_VENDORS_VARIABLE);

	if (!folder || !*folder)
		folder = getenv("OPENCL_VENDOR_PATH");
	return folder && *folder ? folder : "/etc/OpenCL/vendors";
}

#endif
