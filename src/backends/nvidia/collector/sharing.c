/* The start of sharing CUPTI, and the clients with which it cannot be shared. */
#include "backends/nvidia/collector/sharing.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "backends/nvidia/collector/redirect.h"
#include "base/shared/symbols.h"
#include "guest/collect.h"

struct gt_shared_functions gt_cupti;

/* This came with 13.0, and only adds the subscriber's name. */
static CUptiResult (*subscribe_v2)(CUpti_SubscriberHandle *, CUpti_CallbackFunc, void *, void *);

const char *gt_sharing_file_of(const void *function)
{
	Dl_info found;
	const char *path = dladdr(function, &found) && found.dli_fname ? found.dli_fname : "";
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : "the program";
}

static CUptiResult theirs_subscribe_v2(CUpti_SubscriberHandle *subscriber,
				       CUpti_CallbackFunc callback, void *data, void *parameters)
{
	if (!dlsym(gt_nv.cupti, "cuptiActivityEnable_v2"))
		return gt_theirs_cuptiSubscribe(subscriber, callback, data);

	/* From 13.2 on it leads to calls that CUPTI forbids in a process that makes ours. */
	CUptiResult result = subscribe_v2(subscriber, callback, data, parameters);

	if (result)
		gt_collect_notice(GT_WARNING, "profiler-shut-out",
				  "a profiler in %s asked for CUPTI in a way that cannot be shared "
				  "(cuptiSubscribe_v2), and was refused; run it without gputally",
				  gt_sharing_file_of((const void *)callback));
	return result;
}

/* A client that subscribed first may have lent buffers, and CUPTI has no call that tells. */
static void yield_to_earlier(CUptiResult result)
{
	bool may_trace = gt_is_imported("cuptiActivityRegisterCallbacks");

	if (may_trace)
		gt_shared_stand_back();
	gt_collect_notice(
		GT_WARNING, "counters-busy",
		"another tool in the program had CUPTI's callbacks first (%s), so launches "
		"are %s; run without that tool, or start CUDA before it",
		gt_cupti_result_name(result),
		may_trace ? "not counted, and timed only from when it next starts to trace"
			  : "timed but not counted");
}

CUptiResult gt_sharing_start(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback)
{
#define ROW(name) GT_SYMBOL(gt_cupti, name),
	static const struct gt_symbol symbols[] = {GT_SHARED_FUNCTIONS(ROW){0}};
#undef ROW

	if (gt_load_symbols(gt_nv.cupti, symbols))
		return CUPTI_ERROR_NOT_COMPATIBLE;

	CUptiResult result = gt_shared_subscribe(subscriber, callback);

	if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
		yield_to_earlier(result);
	else if (result)
		return result;
	gt_nv.cuptiEnableCallback = gt_ours_cuptiEnableCallback;
	gt_nv.cuptiActivityRegisterCallbacks = gt_ours_cuptiActivityRegisterCallbacks;
	gt_nv.cuptiActivityEnable = gt_ours_cuptiActivityEnable;
	gt_nv.cuptiActivityDisable = gt_ours_cuptiActivityDisable;
	gt_nv.cuptiActivityFlushAll = gt_ours_cuptiActivityFlushAll;
	return CUPTI_SUCCESS;
}

void gt_sharing_redirect(void)
{
	*(void **)&subscribe_v2 = dlsym(gt_nv.cupti, "cuptiSubscribe_v2");

#define ROW(name) {#name, (void *)gt_cupti.name, (void *)gt_theirs_##name},
	const struct gt_redirection list[] = {
		{"cuptiSubscribe_v2", (void *)subscribe_v2, (void *)theirs_subscribe_v2},
		GT_SHARED_FUNCTIONS(ROW){0}};
#undef ROW

	if (!gt_redirect(list))
		gt_collect_notice(
			GT_INFO, "profiler-shut-out",
			"CUPTI's functions could not be redirected, so a profiler in the "
			"program, such as torch.profiler, would not work beside gputally");
}

struct search {
	int skip;
	char path[PATH_MAX];
};

static int find_copy(struct dl_phdr_info *library, size_t size, void *context)
{
	struct search *search = context;

	(void)size;
	if (!strstr(library->dlpi_name, "/libcupti.so") || search->skip--)
		return 0;
	snprintf(search->path, sizeof(search->path), "%s", library->dlpi_name);
	return 1;
}

/* The driver serves one copy of CUPTI, so the clients of any other get no kernels. */
static void report_other_copies(void)
{
	struct search search = {0};
	Dl_info ours;

	if (!dladdr((void *)gt_nv.cuptiGetResultString, &ours))
		return;
	for (int seen = 0; dl_iterate_phdr(find_copy, &search); search.skip = ++seen)
		if (strcmp(search.path, ours.dli_fname) != 0)
			gt_collect_notice(
				GT_INFO, "profiler-shut-out",
				"the program has its own CUPTI beside gputally's, so a profiler "
				"in it gets no kernels; if it runs one, set GPUTALLY_CUPTI=%s",
				search.path);
}

void gt_sharing_finish(void)
{
	gt_takeover_report();
	report_other_copies();
}
