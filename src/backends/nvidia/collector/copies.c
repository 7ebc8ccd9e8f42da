/* Copies and fills, from CUPTI's activity records. Later versions of each only add fields. */
#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/trace.h"
#include "base/shared/hash_bytes.h"

/* Other work of a lower kind is the shape of that number. */
#define COPY_KINDS (UINT32_C(1) << 31)

static const char *name_of(uint8_t direction)
{
	switch (direction) {
	case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
	case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
		return GT_COPY_TO_DEVICE;
	case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
	case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
		return GT_COPY_TO_HOST;
	case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
		return GT_COPY_ON_HOST;
	case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
		return GT_COPY_TO_PEER;
	case CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN:
		return "copy";
	default:
		return GT_COPY_ON_DEVICE;
	}
}

static void take(uint32_t ordinal, struct gt_trace_copy *copy)
{
	const struct gt_gpu *gpu = gt_gpu_by_ordinal(ordinal);

	/* One that never ran has no times. */
	if (!gpu || !copy->start_ns)
		return;
	copy->device = gpu->device;
	if (gpu->device->sampled)
		gt_collect_other_work(&(struct gt_record_other_work){
			gpu->device->id, (uint32_t)gt_hash_text(0, copy->name) | COPY_KINDS,
			copy->start_ns, copy->end_ns});
	if (gt_trace_is_on())
		gt_trace_copy(copy);
}

/* The three kinds of record name these fields alike. */
#define TAKE(record, label)                                                                        \
	take((record)->deviceId, &(struct gt_trace_copy){.name = (label),                          \
							 .queue = (record)->streamId,              \
							 .bytes = (int64_t)(record)->bytes,        \
							 .start_ns = (int64_t)(record)->start,     \
							 .end_ns = (int64_t)(record)->end,         \
							 .call = (record)->correlationId})

void gt_copies_take(const CUpti_Activity *record)
{
	const CUpti_ActivityMemcpy5 *copy = (const void *)record;
	const CUpti_ActivityMemcpyPtoP4 *to_peer = (const void *)record;
	const CUpti_ActivityMemset4 *fill = (const void *)record;

	if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
		TAKE(copy, name_of(copy->copyKind));
	else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
		TAKE(to_peer, GT_COPY_TO_PEER);
	else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
		TAKE(fill, GT_COPY_FILL);
}

void gt_copies_start(void)
{
	if (gt_trace_is_on())
		gt_copies_start_for_sampler();
}

void gt_copies_start_for_sampler(void)
{
	static bool started;

	if (__atomic_exchange_n(&started, true, __ATOMIC_RELAXED))
		return;

	CUptiResult result = gt_nv.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY);

	result = result ? result : gt_nv.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET);
	result = result ? result : gt_nv.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY2);
	if (result)
		gt_collect_notice(GT_WARNING, "no-copies",
				  "CUPTI cannot time every kind of copy here (%s), so some show as "
				  "idle time",
				  gt_cupti_result_name(result));
}
