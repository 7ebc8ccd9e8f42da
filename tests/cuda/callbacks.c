/* CUPTI's callback API, with its one subscriber. */
#include <time.h>

#include "standin.h"

static CUpti_CallbackFunc subscribed;
static void *user_data;
static _Atomic bool calls[CUPTI_DRIVER_TRACE_CBID_SIZE], resources[CUPTI_CBID_RESOURCE_SIZE];
static CUpti_TimestampCallbackFunc own_clock;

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
	if (domain == CUPTI_CB_DOMAIN_RESOURCE && cbid < CUPTI_CBID_RESOURCE_SIZE)
		resources[cbid] = enable;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber,
			      CUpti_CallbackDomain domain)
{
	for (CUpti_CallbackId id = 0; id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++)
		cuptiEnableCallback(enable, subscriber, domain, id);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
	cuptiEnableDomain(0, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
	cuptiEnableDomain(0, subscriber, CUPTI_CB_DOMAIN_RESOURCE);
	subscribed = NULL;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize(void)
{
	standin_reset_activity();
	own_clock = NULL;
	return cuptiUnsubscribe(NULL);
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
	*version = standin_misbehaves("13.0.48") ? 130000 : 130001;
	if (standin_misbehaves("12.6"))
		*version = 24;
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
	standin_trace_call(id, data.correlationId);
	/* The result is there only on the way out. */
	data.callbackSite = CUPTI_API_EXIT;
	data.functionReturnValue = &result;
	if (calls[id])
		subscribed(user_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
	return result;
}

void standin_resource(CUpti_CallbackId id, CUcontext context, void *descriptor)
{
	if (resources[id])
		subscribed(user_data, CUPTI_CB_DOMAIN_RESOURCE, id,
			   &(CUpti_ResourceData){.context = context,
						 .resourceDescriptor = descriptor});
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

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp)
{
	own_clock = funcTimestamp;
	return CUPTI_SUCCESS;
}

uint64_t standin_ticks(uint64_t ns)
{
	return own_clock ? STANDIN_TICKS_PER_NS * ns : ns;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	*timestamp =
		own_clock ? own_clock() : (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
	return CUPTI_SUCCESS;
}
