/* What a program can do that CUPTI cannot follow. Counting pauses for it, or the user is told. */
#include <elf.h>
#include <string.h>

#include "backends/nvidia/collector/collector.h"

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

enum event {
	GREEN_BEGINS,
	GREEN_ENDS,
	UNREAD_LAUNCH,
	GRAPH_WITH_FLAGS,
	GRAPH_WITH_PARAMETERS,
	CONDITION
};

static const struct {
	CUpti_CallbackId id;
	enum event event;
} hooks[] = {
	{CALL(cuGreenCtxCreate), GREEN_BEGINS},
	{CALL(cuGreenCtxDestroy), GREEN_ENDS},
	{CALL(cuGraphInstantiateWithFlags), GRAPH_WITH_FLAGS},
	{CALL(cuGraphInstantiateWithParams), GRAPH_WITH_PARAMETERS},
	{CALL(cuGraphInstantiateWithParams_ptsz), GRAPH_WITH_PARAMETERS},
	{CALL(cuGraphConditionalHandleCreate), CONDITION},
	/* From 13.2, with no public parameters: cuGraphLaunchWithArguments,
	   cuSubgridScheduleLaunch. */
	{819, UNREAD_LAUNCH},
	{828, UNREAD_LAUNCH},
	{829, UNREAD_LAUNCH},
};

static uint32_t version;

static void tell_of_device_launches(const char *what)
{
	gt_collect_notice(GT_WARNING, "device-launches",
			  "the program has %s. CUPTI does not report what the device launches, so "
			  "that work has no rows, and may be in the time and counts of its parent",
			  what);
}

static void note_graph(uint64_t flags)
{
	if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)
		tell_of_device_launches("graphs that the device can launch");
}

/* The range profiler fails in a green context, and would then be given up for the whole GPU. */
static void note_green_context(void)
{
	gt_collect_notice(
		GT_WARNING, "green-context",
		"the program has green contexts, in which CUPTI cannot count. While one "
		"exists, no launch is run alone to be counted, and sampled shares such as "
		"occupancy are of the whole GPU");
}

static void on_return(enum event event, const void *parameters)
{
	const cuGraphInstantiateWithFlags_params *flagged = parameters;
	const cuGraphInstantiateWithParams_params *detailed = parameters;

	if (event == GREEN_BEGINS)
		note_green_context();
	else if (event == GREEN_ENDS || event == UNREAD_LAUNCH)
		gt_window_release();
	else if (event == GRAPH_WITH_FLAGS)
		note_graph(flagged->flags);
	else if (event == GRAPH_WITH_PARAMETERS)
		note_graph(detailed->instantiateParams->flags);
	else if (event == CONDITION && version < GT_CUPTI_12_8)
		gt_collect_notice(
			GT_WARNING, "device-launches",
			"the program's graphs have conditional nodes, whose kernels CUPTI "
			"reports only from 12.8 on, so they have no rows");
}

void gt_limits_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
	bool entering = call->callbackSite == CUPTI_API_ENTER;

	for (size_t i = 0; i < sizeof(hooks) / sizeof(*hooks); i++) {
		enum event event = hooks[i].event;
		bool holds = event == UNREAD_LAUNCH || event == GREEN_BEGINS;

		if (hooks[i].id != id)
			continue;
		if (entering && holds)
			gt_window_hold();
		else if (!entering && *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS)
			on_return(event, call->functionParams);
		else if (holds)
			gt_window_release();
	}
}

static bool is_within(size_t size, uint64_t offset, uint64_t length)
{
	return offset <= size && length <= size - offset;
}

/* The linker puts cudaLaunchDevice or its kin only into code that launches kernels. */
void gt_limits_on_module(const CUpti_ModuleResourceData *module)
{
	static const char *const names[] = {".text.__cudaCDP2LaunchDevice",
					    ".text.cudaLaunchDevice"};
	size_t size = module && module->pCubin ? module->cubinSize : 0;
	Elf64_Ehdr header;
	Elf64_Shdr section;

	if (size < sizeof(header) || memcmp(module->pCubin, ELFMAG, SELFMAG) != 0)
		return;
	memcpy(&header, module->pCubin, sizeof(header));

	uint64_t offset = header.e_shoff + header.e_shstrndx * sizeof(section);

	if (!is_within(size, offset, sizeof(section)))
		return;
	/* Each function has a section that is named after it. */
	memcpy(&section, module->pCubin + offset, sizeof(section));
	if (!is_within(size, section.sh_offset, section.sh_size))
		return;
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (memmem(module->pCubin + section.sh_offset, section.sh_size, names[i],
			   strlen(names[i])))
			tell_of_device_launches("kernels that can launch kernels");
}

/* The instances of one GPU share its PCI address, and with it their device in the run. */
void gt_limits_on_gpu(const struct gt_collect_device *device, const char *name, int ordinal)
{
	CUdevice instance;
	int count;

	if (!strstr(name, " MIG "))
		return;
	if (!gt_nv.cuDeviceGet(&instance, ordinal) &&
	    !gt_nv.cuDeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, instance))
		gt_collect_property(device, "compute_units", "%d", count);
	gt_collect_notice(
		GT_WARNING, "mig-instance",
		"the program ran on %s. The instances of one GPU are shown as one device, "
		"and peaks of memory and cache may be those of another instance or the whole",
		name);
}

void gt_limits_subscribe(CUpti_SubscriberHandle subscriber)
{
	gt_nv.cuptiGetVersion(&version);
	if (version == GT_CUPTI_13_0_0) {
		gt_window_hold();
		gt_collect_notice(
			GT_WARNING, "cupti-mismatch",
			"CUPTI 13.0.48 can hang when tracing is switched off, so no launch "
			"is run alone to be counted, and it can crash when it is flushed; "
			"pip install nvidia-cuda-cupti==13.0.85, or set GPUTALLY_CUPTI");
	}
	for (size_t i = 0; i < sizeof(hooks) / sizeof(*hooks); i++)
		gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, hooks[i].id);
	gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
				  CUPTI_CBID_RESOURCE_MODULE_LOADED);
}
