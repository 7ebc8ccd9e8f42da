/*
 * Calls of the runtime and of the driver. Callbacks time them, so that each is in the spool as soon
 * as it returns. A driver call inside a runtime call shares its number, and is part of it.
 */
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "backends/nvidia/collector/trace.h"
#include "base/shared/clock.h"

/* Above every callback id, with room for later versions of CUPTI. */
#define MOST_IDS 2048

/* Frameworks make these by the thousand, and each takes less time than recording it would. */
static const char *const trivial[] = {
	"__cuda*",
	"cudaGetDevice",
	"cudaGetDeviceCount",
	"cudaGetLastError",
	"cudaPeekAtLastError",
	"cu*GetError*",
	"cuGetProcAddress",
	"cuGetExportTable",
	"cudaGetDriverEntryPoint*",
	"cu*DriverGetVersion",
	"cu*GetAttribute",
	"cu*PointerGetAttributes",
	"cuDeviceGet",
	"cuCtxGet*",
	"cuCtxSetCurrent",
	"cuCtxPushCurrent",
	"cuCtxPopCurrent",
	"cuDevicePrimaryCtxGetState",
	"cu*StreamIsCapturing",
	"cu*StreamGet*",
	"cuKernelGetName",
	"cuFuncGetName",
	"cu*ThreadExchangeStreamCaptureMode",
	NULL,
};

static struct function {
	const struct gt_trace_label *label; /* NULL for one that is left out */
	enum gt_span_kind kind;
} runtime[MOST_IDS], driver[MOST_IDS];

static bool tracing;

/* The outermost call of this thread. */
static _Thread_local struct {
	const struct function *function;
	uint32_t correlation;
	int64_t start_ns;
} current;

static struct function *function_of(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
	return (domain == CUPTI_CB_DOMAIN_RUNTIME_API ? runtime : driver) + id;
}

/* As programs spell it: cudaMemcpy_ptds_v7000 is cudaMemcpy. */
static void describe(struct function *function, const char *symbol)
{
	char name[128];

	snprintf(name, sizeof(name), "%s", symbol);
	name[strcspn(name + 2, "_") + 2] = '\0';
	for (const char *const *pattern = trivial; *pattern; pattern++)
		if (fnmatch(*pattern, name, 0) == 0)
			return;
	function->label = gt_trace_label(NULL, name);
	function->kind = strstr(name, "Synchronize") ? GT_SPAN_WAIT : GT_SPAN_CALL;
}

static void subscribe_to(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain)
{
	__typeof__(cuptiGetCallbackName) *get_name = dlsym(gt_nv.cupti, "cuptiGetCallbackName");

	for (CUpti_CallbackId id = 1; get_name && id < MOST_IDS; id++) {
		const char *symbol = NULL;

		if (get_name(domain, id, &symbol) || !symbol || strlen(symbol) <= 2)
			continue;
		describe(function_of(domain, id), symbol);
		if (function_of(domain, id)->label)
			gt_nv.cuptiEnableCallback(1, subscriber, domain, id);
	}
}

void gt_calls_subscribe(CUpti_SubscriberHandle subscriber)
{
	tracing = gt_trace_is_on();
	if (!tracing)
		return;
	subscribe_to(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
	subscribe_to(subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
}

void gt_calls_on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
		      const CUpti_CallbackData *call)
{
	if (!tracing || domain == CUPTI_CB_DOMAIN_RESOURCE || id >= MOST_IDS)
		return;

	const struct function *function = function_of(domain, id);

	if (call->callbackSite == CUPTI_API_ENTER && !current.function && function->label) {
		current.function = function;
		current.correlation = call->correlationId;
		current.start_ns = gt_real_now_ns();
	} else if (call->callbackSite == CUPTI_API_EXIT && function == current.function) {
		gt_trace_span(function->kind, function->label, gt_trace_thread(), current.start_ns,
			      gt_real_now_ns(), current.correlation);
		current.function = NULL;
	}
}
