/*
 * Takes the place of libcuda.so.1 in the helper, on a machine that has none. From 13.2 on, CUPTI
 * asks the driver for overrides before any call, even to list metrics, and recurses without end if
 * it gets no answer. This driver has no overrides and no GPU.
 */
#include <cuda.h>
#include <stddef.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define EXPORT __attribute__((visibility("default")))

EXPORT CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId)
{
	/* A table starts with its own size. */
	static const size_t empty = sizeof(empty);

	*ppExportTable = &empty;
	return CUDA_SUCCESS;
}

EXPORT CUresult cuDriverGetVersion(int *driverVersion)
{
	return CUDA_ERROR_NO_DEVICE;
}

EXPORT CUresult cuDeviceGetCount(int *count)
{
	return CUDA_ERROR_NO_DEVICE;
}

EXPORT CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
	return CUDA_ERROR_NO_DEVICE;
}

EXPORT CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev)
{
	return CUDA_ERROR_NO_DEVICE;
}

EXPORT CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
	return CUDA_ERROR_NO_DEVICE;
}
