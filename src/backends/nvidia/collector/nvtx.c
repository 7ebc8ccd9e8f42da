/*
 * NVTX. Each library that has it compiled in loads the collector by NVTX_INJECTION64_PATH, often
 * before CUDA starts, and lends a table for our functions. CUPTI has no part in it.
 */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "backends/nvidia/collector/trace.h"

#define LONGEST_NAME 1024
/* Ranges are kept for this many API calls. A record follows its launch much sooner. */
#define ORIGIN_COUNT ((size_t)1 << 21)

GT_EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

struct name {
	char text[LONGEST_NAME];
};

static const struct gt_trace_label *origins[ORIGIN_COUNT];
static uint32_t callers[ORIGIN_COUNT];
static bool has_origins;

bool gt_nvtx_note_launch(uint32_t correlation)
{
	const struct gt_trace_label *range = gt_range_current();

	callers[correlation % ORIGIN_COUNT] = gt_caller_current();
	if (range)
		has_origins = true;
	if (has_origins)
		origins[correlation % ORIGIN_COUNT] = range;
	return gt_range_admits(range);
}

const struct gt_trace_label *gt_nvtx_range_of(uint32_t correlation)
{
	return has_origins ? origins[correlation % ORIGIN_COUNT] : NULL;
}

uint32_t gt_nvtx_caller_of(uint32_t correlation)
{
	return callers[correlation % ORIGIN_COUNT];
}

/* As UTF-8, whatever the program's locale. */
static const char *narrow(struct name *name, const wchar_t *wide)
{
	static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
	char *out = name->text;

	for (; wide && *wide && out + 5 < name->text + sizeof(name->text); wide++) {
		uint32_t point = (uint32_t)*wide > 0x10ffff ? 0xfffd : (uint32_t)*wide;
		int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

		*out++ = (char)(leads[more] | point >> 6 * more);
		while (more--)
			*out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	}
	*out = '\0';
	return name->text;
}

/* The handle of a domain or of a registered string is its label. */
static const char *text_of(const void *handle)
{
	return handle ? ((const struct gt_trace_label *)handle)->name : "";
}

static const char *message(struct name *name, const nvtxEventAttributes_t *event)
{
	if (!event ||
	    event->size < offsetof(nvtxEventAttributes_t, message) + sizeof(event->message))
		return "";
	if (event->messageType == NVTX_MESSAGE_TYPE_ASCII && event->message.ascii)
		return event->message.ascii;
	if (event->messageType == NVTX_MESSAGE_TYPE_UNICODE)
		return narrow(name, event->message.unicode);
	return event->messageType == NVTX_MESSAGE_TYPE_REGISTERED
		       ? text_of(event->message.registered)
		       : "";
}

/* "NCCL:ncclAllReduce" */
static const char *name_in(struct name *name, nvtxDomainHandle_t domain,
			   const nvtxEventAttributes_t *event)
{
	struct name own;

	if (!domain)
		return message(name, event);
	snprintf(name->text, sizeof(name->text), "%.100s:%.900s", text_of(domain),
		 message(&own, event));
	return name->text;
}

/* Each of marks, starts and pushes comes in four forms. */
#define FORMS(type, verb, action)                                                                  \
	static type verb##_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)       \
	{                                                                                          \
		struct name name;                                                                  \
		return action(domain, name_in(&name, domain, event));                              \
	}                                                                                          \
	static type verb##_event(const nvtxEventAttributes_t *event)                               \
	{                                                                                          \
		return verb##_in(NULL, event);                                                     \
	}                                                                                          \
	static type verb##_text(const char *text)                                                  \
	{                                                                                          \
		return action(NULL, text);                                                         \
	}                                                                                          \
	static type verb##_wide(const wchar_t *text)                                               \
	{                                                                                          \
		struct name name;                                                                  \
		return action(NULL, narrow(&name, text));                                          \
	}

#define MARK(domain, name) (gt_range_mark(name), 0)
#define START(domain, name) gt_range_start(name)

FORMS(int, mark, MARK)
FORMS(nvtxRangeId_t, start, START)
FORMS(int, push, gt_range_push)

static int pop(void)
{
	return gt_range_pop(NULL);
}

static void end_in(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
	(void)domain;
	gt_range_end(id);
}

static const void *keep_text(const char *text)
{
	return gt_trace_label(NULL, text);
}

static const void *keep_wide(const wchar_t *text)
{
	struct name name;

	return keep_text(narrow(&name, text));
}

static const void *keep_text_in(nvtxDomainHandle_t domain, const char *text)
{
	(void)domain;
	return keep_text(text);
}

static const void *keep_wide_in(nvtxDomainHandle_t domain, const wchar_t *text)
{
	(void)domain;
	return keep_wide(text);
}

#define HOOK(module, name, function)                                                               \
	{                                                                                          \
		NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##name,                              \
			(NvtxFunctionPointer)(function)                                            \
	}

static const struct hook {
	NvtxCallbackModule module;
	unsigned id;
	NvtxFunctionPointer function;
} hooks[] = {
	HOOK(CORE, MarkEx, mark_event),
	HOOK(CORE, MarkA, mark_text),
	HOOK(CORE, MarkW, mark_wide),
	HOOK(CORE, RangeStartEx, start_event),
	HOOK(CORE, RangeStartA, start_text),
	HOOK(CORE, RangeStartW, start_wide),
	HOOK(CORE, RangeEnd, gt_range_end),
	HOOK(CORE, RangePushEx, push_event),
	HOOK(CORE, RangePushA, push_text),
	HOOK(CORE, RangePushW, push_wide),
	HOOK(CORE, RangePop, pop),
	HOOK(CORE2, DomainMarkEx, mark_in),
	HOOK(CORE2, DomainRangeStartEx, start_in),
	HOOK(CORE2, DomainRangeEnd, end_in),
	HOOK(CORE2, DomainRangePushEx, push_in),
	HOOK(CORE2, DomainRangePop, gt_range_pop),
	HOOK(CORE2, DomainRegisterStringA, keep_text_in),
	HOOK(CORE2, DomainRegisterStringW, keep_wide_in),
	HOOK(CORE2, DomainCreateA, keep_text),
	HOOK(CORE2, DomainCreateW, keep_wide),
};

/* A process with ranges and no CUDA, such as a loader of data, belongs on the timeline too. */
static void attach_at_last(void)
{
	if (!gt_trace_is_on() || gt_collect_is_attached() || !gt_collect_attach("nvidia"))
		return;
	gt_trace_catch_up();
	gt_trace_thread();
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
	static bool started;
	const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);

	if (!callbacks)
		return 0;
	if (!__atomic_exchange_n(&started, true, __ATOMIC_RELAXED)) {
		gt_trace_start_early();
		atexit(attach_at_last);
	}
	for (const struct hook *hook = hooks; hook < hooks + sizeof(hooks) / sizeof(*hooks);
	     hook++) {
		NvtxFunctionTable table = NULL;
		unsigned size = 0;

		if (callbacks->GetModuleFunctionTable(hook->module, &table, &size) && table &&
		    hook->id < size && table[hook->id])
			*table[hook->id] = hook->function;
	}
	return 1;
}
