/* CUPTI's callback API, with its one subscriber. */
#include <time.h>

#include "standin.h"

static CUpti_CallbackFunc subscribed;
static void *user_data;
static bool calls[CUPTI_DRIVER_TRACE_CBID_SIZE], context_ends;

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
			   void *userdata)
{
	if (subscribed || standin_misbehaves("subscribed"))
		return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
	subscribed = callback;
	user_data = userdata;
	*subscriber = (CUpti_SubscriberHandle)&subscribed;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
				CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
	if (domain == CUPTI_CB_DOMAIN_DRIVER_API && cbid < CUPTI_DRIVER_TRACE_CBID_SIZE)
		calls[cbid] = enable;
	if (domain == CUPTI_CB_DOMAIN_RESOURCE &&
	    cbid == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
		context_ends = enable;
	return CUPTI_SUCCESS;
}

CUresult standin_call(CUpti_CallbackId id, CUcontext context, const char *symbol,
		      const void *parameters,
		      CUresult (*body)(const void *parameters, uint32_t correlation))
{
	static _Atomic uint32_t correlations;
	CUresult result = CUDA_ERROR_UNKNOWN;
	CUpti_CallbackData data = {.callbackSite = CUPTI_API_ENTER,
				   .functionParams = parameters,
				   .symbolName = symbol,
				   .context = context,
				   .correlationId = ++correlations};

	if (calls[id])
		subscribed(user_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
	result = body(parameters, data.correlationId);
	/* The result is there only on the way out. */
	data.callbackSite = CUPTI_API_EXIT;
	data.functionReturnValue = &result;
	if (calls[id])
		subscribed(user_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
	return result;
}

void standin_context_ends(CUcontext context)
{
	if (context_ends)
		subscribed(user_data, CUPTI_CB_DOMAIN_RESOURCE,
			   CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
			   &(CUpti_ResourceData){.context = context});
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *deviceId)
{
	*deviceId = context->device;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamId(CUcontext context, CUstream stream, uint32_t *streamId)
{
	*streamId = (uint32_t)(uintptr_t)stream;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	*timestamp = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
	return CUPTI_SUCCESS;
}
