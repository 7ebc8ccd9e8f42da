/* How rocprofiler-sdk takes us in as a tool. */
#include <dlfcn.h>

#include "backends/amd/collector/collector.h"
#include "backends/amd/sdk_definitions.h"
#include "base/shared/clock.h"
#include "base/shared/config.h"

int64_t gt_amd_offset_ns;
bool gt_amd_has_definitions;

static void hear(const struct gt_rocp_event *event, const void *data)
{
	const struct gt_amd_listener *listener = data;

	if (gt_collect_is_attached())
		listener->read(event);
}

static void hear_6(struct gt_rocp_callback_6 record, void *of_call, void *data)
{
	(void)of_call;
	hear(&record.event, data);
}

static void hear_7(struct gt_rocp_callback_7 record, void *of_call, void *data)
{
	(void)of_call;
	hear(&record.event, data);
}

int gt_amd_listen(uint64_t context, enum gt_rocp_callback_kind kind, const int32_t *operations,
		  size_t count, const struct gt_amd_listener *listener)
{
	gt_rocp_callback *callback = gt_rocp.family == GT_ROCM_7 ? (gt_rocp_callback *)hear_7
								 : (gt_rocp_callback *)hear_6;

	return gt_rocp.trace_by_callback(context, (int)kind, operations, count, callback,
					 (void *)listener);
}

static int start_timing(void)
{
	uint64_t context = 0;
	int status = gt_amd_find_agents();

	status = status ? status : gt_rocp.create_context(&context);
	status = status ? status : gt_amd_watch_kernels(context);
	status = status ? status : gt_amd_watch_launches(context);
	if (status)
		return status;
	gt_amd_watch_timeline(context);
	return gt_rocp.start_context(context);
}

/*
 * Counting has a context of its own, so that it can stop while timing goes on. A sampled run has
 * one too, and never starts it: only then does the SDK let the SQ block count this process's work.
 */
static int start_counting(bool only_sampled)
{
	uint64_t context = 0;
	int status = gt_rocp.create_context(&context);

	status = status ? status : gt_amd_count_launches(context);
	status = status || only_sampled ? status : gt_amd_gate_open(context);
	if (!status)
		gt_amd_watch_queues(!only_sampled);
	return status;
}

static int initialize(void *finalizer, void *data)
{
	bool has_plan = gt_collect_config(GT_CONFIG_PASS),
	     is_sampled = gt_collect_config(GT_CONFIG_WAKEUPS);

	gt_amd_has_definitions = (has_plan || is_sampled || gt_amd_wants_counters()) &&
				 gt_amd_supply_definitions(gt_collect_config(GT_CONFIG_AMD_BLANK),
							   gt_collect_config(GT_CONFIG_EVENTS));

	int status = start_timing();

	(void)finalizer;
	(void)data;
	if (status)
		gt_collect_notice(GT_ERROR, "sdk-failed",
				  "rocprofiler-sdk %s would not report kernels: %s",
				  gt_rocp.version, gt_amd_status_text(status));
	else if (gt_amd_has_definitions && (has_plan || is_sampled) &&
		 (status = start_counting(!has_plan)))
		gt_collect_notice(
			GT_WARNING, "counters-refused",
			"kernels are timed but not counted, since rocprofiler-sdk said: %s. "
			"Run the program without any other profiler",
			gt_amd_status_text(status));
	return 0;
}

static void finalize(void *data)
{
	(void)data;
	if (!gt_collect_is_attached())
		return;
	gt_amd_finish_launches();
	gt_amd_finish_timeline();
}

/* The program may have its own copy, and may have opened it for itself alone. */
static void *loaded_sdk(const void *caller)
{
	Dl_info library;
	void *handle = dladdr(caller, &library) ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
						: NULL;

	return handle && dlsym(handle, "rocprofiler_get_version") ? handle : RTLD_DEFAULT;
}

GT_EXPORT gt_rocp_configure rocprofiler_configure;

struct gt_rocp_tool *rocprofiler_configure(uint32_t version, const char *text, uint32_t priority,
					   void *client)
{
	static struct gt_rocp_tool tool = {sizeof(tool), initialize, finalize, NULL};

	(void)version;
	(void)text;
	(void)priority;
	(void)client;
	if (!gt_collect_attach("amd"))
		return NULL;
	if (!gt_amd_bind(loaded_sdk(__builtin_return_address(0)))) {
		gt_collect_notice(
			GT_ERROR, "sdk-unknown",
			"the program ran unprofiled: its own %s. gputally knows " GT_AMD_KNOWN_SDKS,
			gt_rocp.trouble);
		return NULL;
	}
	gt_amd_offset_ns = gt_boot_ns();
	return &tool;
}
