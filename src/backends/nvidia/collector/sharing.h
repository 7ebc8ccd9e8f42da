/*
 * CUPTI serves one client in a process, and a program may bring its own, such as PyTorch's Kineto.
 * The collector stays CUPTI's client, and answers the other's calls as CUPTI would. Its own calls
 * go through the same accounts, since gt_nv's entries for them are replaced.
 */
#ifndef GT_BACKENDS_NVIDIA_COLLECTOR_SHARING_H
#define GT_BACKENDS_NVIDIA_COLLECTOR_SHARING_H

#include "backends/nvidia/api.h"

/* sharing.c */

/* With CUPTI loaded. `*subscriber` is NULL when another client had subscribed. */
CUptiResult gt_sharing_start(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback);
/* From then on the program's calls come here. */
void gt_sharing_redirect(void);
void gt_sharing_finish(void);

/* The rest is between these files. gt_ours_X stands in gt_nv, and gt_theirs_X in the program. */

/* clang-format off */
#define GT_SHARED_FUNCTIONS(X) \
	X(cuptiSubscribe) X(cuptiUnsubscribe) X(cuptiEnableCallback) X(cuptiEnableDomain) \
	X(cuptiEnableAllDomains) X(cuptiActivityRegisterCallbacks) X(cuptiActivityEnable) \
	X(cuptiActivityEnableAndDump) X(cuptiActivityDisable) X(cuptiActivityFlushAll) \
	X(cuptiActivityFlushPeriod) X(cuptiActivitySetAttribute) \
	X(cuptiActivityRegisterTimestampCallback) X(cuptiGetTimestamp) X(cuptiFinalize)
/* clang-format on */

/* CUPTI's own. */
extern struct gt_shared_functions {
	GT_SHARED_FUNCTIONS(GT_FUNCTION_FIELD)
} gt_cupti;

#define GT_DECLARE_THEIRS(name) __typeof__(name) gt_theirs_##name;
GT_SHARED_FUNCTIONS(GT_DECLARE_THEIRS)

/* Who wants a callback, or a kind of record. */
enum gt_client {
	GT_OURS = 1,
	GT_THEIRS = 2
};

/* The name of the file that holds this function. */
const char *gt_sharing_file_of(const void *function);

/* shared_callbacks.c */

CUptiResult gt_shared_subscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback);
__typeof__(cuptiEnableCallback) gt_ours_cuptiEnableCallback;
void gt_shared_forget_subscriber(void);

/* shared_activity.c */

__typeof__(cuptiActivityRegisterCallbacks) gt_ours_cuptiActivityRegisterCallbacks;
__typeof__(cuptiActivityEnable) gt_ours_cuptiActivityEnable, gt_ours_cuptiActivityDisable;
__typeof__(cuptiActivityFlushAll) gt_ours_cuptiActivityFlushAll;
/* Leaves CUPTI's buffers to an earlier client, until that one registers its own again. */
void gt_shared_stand_back(void);
/* At the entry of each call that has a callback. */
void gt_shared_note_call(uint32_t correlation);
bool gt_shared_traces_kernels(void);

/* shared_records.c: the other client's buffers, into which its records are copied from ours. */

void gt_shared_set_buffers(CUpti_BuffersCallbackRequestFunc request,
			   CUpti_BuffersCallbackCompleteFunc complete);
/* Makes sure that one is held, if the client lends any. */
void gt_shared_borrow(void);
/* `kind` is the one that the client asked for. */
void gt_shared_copy(const CUpti_Activity *record, CUpti_ActivityKind kind);
/* With `for_good`, an empty one goes back too, and no other is borrowed. */
void gt_shared_give_back(bool for_good);

/* shared_clock.c */

/* Puts the times of a record of `size` bytes on the other client's clock, if it has one. */
void gt_shared_convert(uint8_t *record, CUpti_ActivityKind kind, size_t size);
/* Compares the clocks afresh, for the records that follow. */
void gt_shared_read_clocks(void);
void gt_shared_forget_clock(void);

/* takeover.c: notices when a client that we cannot reach has taken CUPTI's buffers. */

void gt_takeover_lent(const uint8_t *buffer, size_t size);
/* False for a buffer that was not ours. */
bool gt_takeover_returned(const uint8_t *buffer);
/* For calls of the driver, while kernels are traced. */
void gt_takeover_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);
/* Called now and then, with no lock held. */
void gt_takeover_look(void);
bool gt_takeover_is_suspected(void);
/* After the last flush. */
void gt_takeover_report(void);

#endif
