/* The CUDA driver: devices, contexts, launches, stream capture, graphs and events. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "standin.h"

#define MOST_NODES 64
#define CALL(name, symbol, body, ...)                                                              \
	standin_call(CUPTI_DRIVER_TRACE_CBID_##name, current, symbol,                              \
		     &(name##_params){__VA_ARGS__}, body)

struct CUgraph_st {
	struct standin_launch nodes[MOST_NODES];
	uint32_t count, id;
};

struct CUevent_st {
	bool behind_peer;
	uint64_t counted_launches;
};

static struct CUctx_st contexts[STANDIN_GPUS] = {{0}, {1}};
static _Thread_local CUcontext current, pushed_over;
static _Atomic bool peer_is_awaited, is_hung;
static struct CUgraph_st *_Atomic capture;
static CUstream captured_stream;

_Atomic bool standin_is_green;

bool standin_misbehaves(const char *way)
{
	const char *chosen = getenv("STANDIN_CUPTI");

	return chosen && !strcmp(chosen, way);
}

void standin_violation(const char *what)
{
	fprintf(stderr, "stand-in: %s\n", what);
	_exit(97);
}

bool standin_is_capturing(void)
{
	return capture != NULL;
}

void standin_release(void)
{
	peer_is_awaited = false;
}

CUresult cuInit(unsigned Flags)
{
	const char *path = getenv("CUDA_INJECTION64_PATH");
	void *tool = path ? dlopen(path, RTLD_NOW) : NULL;
	int (*start)(void) = tool ? (int (*)(void))dlsym(tool, "InitializeInjection") : NULL;

	if (start)
		start();
	return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
	*driverVersion = CUDA_VERSION;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
	*count = STANDIN_GPUS;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
	*device = ordinal;
	return ordinal < STANDIN_GPUS ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
	const char *instance = dev ? " MIG 1g.10gb" : " MIG 3g.40gb";

	snprintf(name, (size_t)len, "Stand-in H100%s", standin_misbehaves("mig") ? instance : "");
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev)
{
	snprintf(pciBusId, (size_t)len, "0000:E%d:00.0", standin_misbehaves("mig") ? 0 : dev);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
	int instance_size = dev ? 16 : 60, size = standin_misbehaves("mig") ? instance_size : 132;

	*pi = attrib == CU_DEVICE_ATTRIBUTE_WARP_SIZE ? 32 : size;
	return attrib == CU_DEVICE_ATTRIBUTE_WARP_SIZE ||
			       attrib == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
		       ? CUDA_SUCCESS
		       : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
	*pctx = &contexts[dev];
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev)
{
	standin_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &contexts[dev], NULL);
	return CUDA_SUCCESS;
}

static CUresult succeed(const void *parameters, uint32_t correlation)
{
	return CUDA_SUCCESS;
}

CUresult cuGreenCtxCreate(CUgreenCtx *phCtx, CUdevResourceDesc desc, CUdevice dev, unsigned flags)
{
	CUresult result = CALL(cuGreenCtxCreate, NULL, succeed, phCtx, desc, dev, flags);

	standin_is_green = true;
	return result;
}

CUresult cuGreenCtxDestroy(CUgreenCtx hCtx)
{
	standin_is_green = false;
	return CALL(cuGreenCtxDestroy, NULL, succeed, hCtx);
}

static CUresult load_module(const void *parameters, uint32_t correlation)
{
	const cuModuleLoadData_params *call = parameters;

	*call->module = (CUmodule)call->image;
	standin_resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, current,
			 &(CUpti_ModuleResourceData){1, sizeof(struct standin_cubin), call->image});
	return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
	return CALL(cuModuleLoadData, NULL, load_module, module, image);
}

CUresult cuFuncGetModule(CUmodule *hmod, CUfunction hfunc)
{
	*hmod = hfunc->module;
	return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
	current = ctx;
	return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
	pushed_over = current;
	return cuCtxSetCurrent(ctx);
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
	*pctx = current;
	return cuCtxSetCurrent(pushed_over);
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
	*pi = attrib == CU_FUNC_ATTRIBUTE_NUM_REGS ? hfunc->registers : 0;
	return CUDA_SUCCESS;
}

static CUresult wait_for_device(const void *parameters, uint32_t correlation)
{
	if (capture)
		standin_violation("a wait for the device spoils a stream capture");
	if (peer_is_awaited)
		standin_violation("a wait for a kernel that waits for this process never ends");
	while (is_hung)
		pause();
	return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
	return standin_call(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, current, NULL, NULL,
			    wait_for_device);
}

static void execute(const struct standin_launch *launch)
{
	if (launch->function->waits_for_peer)
		peer_is_awaited = true;
	standin_count(launch);
	if (launch->function->hangs)
		is_hung = true;
	else
		standin_trace(launch);
}

static CUresult launch_kernel(const void *parameters, uint32_t correlation)
{
	const cuLaunchKernel_params *call = parameters;
	const struct standin_launch launch = {call->f,
					      call->gridDimX,
					      call->blockDimX,
					      current->device,
					      (uint32_t)(uintptr_t)call->hStream,
					      correlation,
					      0};

	if (call->blockDimX > 1024)
		return CUDA_ERROR_INVALID_VALUE;
	if (capture && call->hStream == captured_stream)
		capture->nodes[capture->count++ % MOST_NODES] = launch;
	else
		execute(&launch);
	return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
			unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
			unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
			void **extra)
{
	return CALL(cuLaunchKernel, f->name, launch_kernel, f, gridDimX, gridDimY, gridDimZ,
		    blockDimX, blockDimY, blockDimZ, sharedMemBytes, hStream, kernelParams, extra);
}

static CUresult launch_extended(const void *parameters, uint32_t correlation)
{
	const cuLaunchKernelEx_params *call = parameters;

	return launch_kernel(&(cuLaunchKernel_params){.f = call->f,
						      .gridDimX = call->config->gridDimX,
						      .blockDimX = call->config->blockDimX,
						      .hStream = call->config->hStream},
			     correlation);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
			  void **extra)
{
	return CALL(cuLaunchKernelEx, f->name, launch_extended, config, f, kernelParams, extra);
}

static CUresult copy_to_host(const void *parameters, uint32_t correlation)
{
	standin_trace_copy(current->device, ((const cuMemcpyDtoH_v2_params *)parameters)->ByteCount,
			   correlation);
	return wait_for_device(NULL, correlation);
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
	return CALL(cuMemcpyDtoH_v2, NULL, copy_to_host, dstHost, srcDevice, ByteCount);
}

static CUresult begin_capture(const void *parameters, uint32_t correlation)
{
	static struct CUgraph_st graphs[8];
	static uint32_t count;

	captured_stream = ((const cuStreamBeginCapture_v2_params *)parameters)->hStream;
	capture = &graphs[count++ % 8];
	*capture = (struct CUgraph_st){.id = count};
	return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
	return CALL(cuStreamBeginCapture_v2, NULL, begin_capture, hStream, mode);
}

static CUresult end_capture(const void *parameters, uint32_t correlation)
{
	*((const cuStreamEndCapture_params *)parameters)->phGraph = capture;
	capture = NULL;
	return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
	return CALL(cuStreamEndCapture, NULL, end_capture, hStream, phGraph);
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
	*captureStatus = capture && hStream == captured_stream ? CU_STREAM_CAPTURE_STATUS_ACTIVE
							       : CU_STREAM_CAPTURE_STATUS_NONE;
	return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
				     unsigned long long flags)
{
	*phGraphExec = (CUgraphExec)hGraph;
	return CALL(cuGraphInstantiateWithFlags, NULL, succeed, phGraphExec, hGraph, flags);
}

static CUresult launch_graph(const void *parameters, uint32_t correlation)
{
	const struct CUgraph_st *graph =
		(CUgraph)((const cuGraphLaunch_params *)parameters)->hGraph;

	static const struct CUfunc_st cuptis_own = {.name = "WaitNs", .ns = 80000};

	if (graph->count && !standin_traces_concurrently())
		standin_trace(&(struct standin_launch){.function = &cuptis_own,
						       .grid = 1,
						       .block = 1,
						       .device = graph->nodes[0].device,
						       .correlation = correlation});
	for (uint32_t i = 0; i < graph->count; i++) {
		struct standin_launch launch = graph->nodes[i];

		launch.correlation = correlation;
		launch.graph = graph->id;
		execute(&launch);
	}
	return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
	return CALL(cuGraphLaunch, NULL, launch_graph, hGraphExec, hStream);
}

static CUresult create_event(const void *parameters, uint32_t correlation)
{
	CUevent *event = ((const cuEventCreate_params *)parameters)->phEvent;

	*event = calloc(1, sizeof(**event));
	return *event ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
	return CALL(cuEventCreate, NULL, create_event, phEvent, Flags);
}

static CUresult record_event(const void *parameters, uint32_t correlation)
{
	CUevent event = ((const cuEventRecord_params *)parameters)->hEvent;

	*event = (struct CUevent_st){peer_is_awaited, standin_counted_launches};
	return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
	return CALL(cuEventRecord, NULL, record_event, hEvent, hStream);
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
	*pMilliseconds = (float)(hEnd->counted_launches - hStart->counted_launches);
	return CALL(cuEventElapsedTime_v2, NULL, succeed, pMilliseconds, hStart, hEnd);
}

CUresult cuEventQuery(CUevent hEvent)
{
	return hEvent->behind_peer && peer_is_awaited ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream hStream)
{
	(void)hStream;
	return peer_is_awaited ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent)
{
	return CALL(cuEventSynchronize, NULL, wait_for_device, hEvent);
}
