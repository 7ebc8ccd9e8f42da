/* CUPTI's one subscriber, for two clients. Each gets the callbacks that it has enabled. */
#include <pthread.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/sharing.h"

/* With room for later versions of CUPTI. */
#define MOST_DOMAINS 16
#define MOST_IDS 2048

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint8_t wanted_by[MOST_DOMAINS][MOST_IDS];
/* The other client gets this too, so that the calls which we leave to CUPTI can use it. */
static CUpti_SubscriberHandle handle;
static CUpti_CallbackFunc ours;
static _Atomic(CUpti_CallbackFunc) theirs;
static void *their_data;

static void call_theirs(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
	CUpti_CallbackFunc callback = theirs;

	if (callback && (wanted_by[domain][id] & GT_THEIRS) && !gt_own_calls)
		callback(their_data, domain, id, data);
}

/* Theirs encloses ours, so that it never runs while a launch holds the gate. */
static void dispatch(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
		     const void *data)
{
	const CUpti_CallbackData *call = data;
	bool in_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
	bool is_call = in_driver || domain == CUPTI_CB_DOMAIN_RUNTIME_API;
	bool entering = is_call && call->callbackSite == CUPTI_API_ENTER;

	if (domain >= MOST_DOMAINS || id >= MOST_IDS)
		return;
	if (entering)
		call_theirs(domain, id, data);
	if (wanted_by[domain][id] & GT_OURS)
		ours(unused, domain, id, data);
	if (entering)
		gt_shared_note_call(call->correlationId);
	if (in_driver && gt_shared_traces_kernels())
		gt_takeover_on_call(id, call);
	if (!entering)
		call_theirs(domain, id, data);
}

CUptiResult gt_shared_subscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback)
{
	CUptiResult result = gt_cupti.cuptiSubscribe(subscriber, dispatch, NULL);

	ours = callback;
	handle = *subscriber = result ? NULL : *subscriber;
	return result;
}

static CUptiResult want(enum gt_client client, bool on, CUpti_CallbackDomain domain,
			CUpti_CallbackId id)
{
	if (domain >= MOST_DOMAINS || id >= MOST_IDS)
		return CUPTI_ERROR_INVALID_PARAMETER;
	pthread_mutex_lock(&lock);

	uint8_t before = wanted_by[domain][id],
		after = (uint8_t)(on ? before | client : before & ~client);
	CUptiResult result = !before == !after
				     ? CUPTI_SUCCESS
				     : gt_cupti.cuptiEnableCallback(on, handle, domain, id);

	if (!result || !on)
		wanted_by[domain][id] = after;
	pthread_mutex_unlock(&lock);
	return result;
}

CUptiResult gt_ours_cuptiEnableCallback(uint32_t on, CUpti_SubscriberHandle subscriber,
					CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
	(void)subscriber;
	return want(GT_OURS, on, domain, id);
}

CUptiResult gt_theirs_cuptiSubscribe(CUpti_SubscriberHandle *subscriber,
				     CUpti_CallbackFunc callback, void *data)
{
	CUptiResult result = CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;

	if (!handle || !subscriber || !callback)
		return gt_cupti.cuptiSubscribe(subscriber, callback, data);
	pthread_mutex_lock(&lock);
	if (!theirs) {
		their_data = data;
		theirs = callback;
		*subscriber = handle;
		result = CUPTI_SUCCESS;
	}
	pthread_mutex_unlock(&lock);
	return result;
}

static bool is_shared(CUpti_SubscriberHandle subscriber)
{
	return handle && subscriber == handle;
}

CUptiResult gt_theirs_cuptiEnableCallback(uint32_t on, CUpti_SubscriberHandle subscriber,
					  CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
	return is_shared(subscriber) ? want(GT_THEIRS, on, domain, id)
				     : gt_cupti.cuptiEnableCallback(on, subscriber, domain, id);
}

CUptiResult gt_theirs_cuptiEnableDomain(uint32_t on, CUpti_SubscriberHandle subscriber,
					CUpti_CallbackDomain domain)
{
	if (!is_shared(subscriber) || domain >= MOST_DOMAINS)
		return gt_cupti.cuptiEnableDomain(on, subscriber, domain);

	/* Off goes one by one: a launch whose exit we missed would hold the gate for good. */
	CUptiResult result = on ? gt_cupti.cuptiEnableDomain(1, handle, domain) : CUPTI_SUCCESS;

	for (CUpti_CallbackId id = 0; !result && id < MOST_IDS; id++)
		if (on)
			wanted_by[domain][id] |= GT_THEIRS;
		else
			want(GT_THEIRS, false, domain, id);
	return result;
}

CUptiResult gt_theirs_cuptiEnableAllDomains(uint32_t on, CUpti_SubscriberHandle subscriber)
{
	if (!is_shared(subscriber))
		return gt_cupti.cuptiEnableAllDomains(on, subscriber);
	for (int domain = CUPTI_CB_DOMAIN_DRIVER_API; domain < CUPTI_CB_DOMAIN_SIZE; domain++)
		gt_theirs_cuptiEnableDomain(on, subscriber, (CUpti_CallbackDomain)domain);
	return CUPTI_SUCCESS;
}

void gt_shared_forget_subscriber(void)
{
	if (theirs)
		gt_theirs_cuptiEnableAllDomains(0, handle);
	theirs = NULL;
}

CUptiResult gt_theirs_cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
	if (!is_shared(subscriber))
		return gt_cupti.cuptiUnsubscribe(subscriber);
	gt_shared_forget_subscriber();
	return CUPTI_SUCCESS;
}
