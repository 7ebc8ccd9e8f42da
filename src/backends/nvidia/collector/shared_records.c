/* The other client's buffer. Like CUPTI, we give it back when it is full or the client flushes. */
#include <pthread.h>
#include <string.h>

#include "backends/nvidia/collector/sharing.h"

#define LARGEST_RECORD 1024

struct loan {
	CUpti_BuffersCallbackCompleteFunc complete;
	uint8_t *buffer;
	size_t size, used, most_records, records;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static struct loan loan;

/* A kind's size depends on CUPTI's version, and shows only in its steps through a buffer. */
static size_t size_of(CUpti_ActivityKind kind)
{
	static _Alignas(8) CUpti_ActivityKind two[2 * LARGEST_RECORD / sizeof(kind)];
	static CUpti_ActivityKind measured[64];
	static size_t sizes[64];
	CUpti_Activity *record = (CUpti_Activity *)two;
	size_t place = kind % 64;

	if (measured[place] != kind) {
		for (size_t i = 0; i < sizeof(two) / sizeof(*two); i++)
			two[i] = kind;
		gt_nv.cuptiActivityGetNextRecord((uint8_t *)two, sizeof(two), &record);
		measured[place] = kind;
		sizes[place] = (size_t)((uint8_t *)record - (uint8_t *)two);
	}
	return sizes[place];
}

static bool borrow(void)
{
	if (!loan.buffer && request) {
		loan = (struct loan){.complete = complete};
		request(&loan.buffer, &loan.size, &loan.most_records);
	}
	return loan.buffer != NULL;
}

/* The client may call CUPTI from its callback, so the lock is let go meanwhile. */
static void give_back(void)
{
	struct loan ended = loan;

	if (!ended.buffer)
		return;
	loan.buffer = NULL;
	pthread_mutex_unlock(&lock);
	ended.complete(NULL, 0, ended.buffer, ended.size, ended.used);
	pthread_mutex_lock(&lock);
}

static bool has_room(size_t size)
{
	return loan.used + size <= loan.size &&
	       (!loan.most_records || loan.records < loan.most_records);
}

void gt_shared_set_buffers(CUpti_BuffersCallbackRequestFunc on_request,
			   CUpti_BuffersCallbackCompleteFunc on_complete)
{
	pthread_mutex_lock(&lock);
	if (on_complete != complete)
		give_back();
	request = on_request;
	complete = on_complete;
	pthread_mutex_unlock(&lock);
}

void gt_shared_borrow(void)
{
	pthread_mutex_lock(&lock);
	borrow();
	pthread_mutex_unlock(&lock);
}

void gt_shared_copy(const CUpti_Activity *record, CUpti_ActivityKind kind)
{
	pthread_mutex_lock(&lock);

	size_t size = size_of(record->kind);

	if (!has_room(size))
		give_back();
	if (size && borrow() && has_room(size)) {
		uint8_t *copy = loan.buffer + loan.used;

		memcpy(copy, record, size);
		memcpy(copy, &kind, sizeof(kind));
		gt_shared_convert(copy, record->kind, size);
		loan.used += size;
		loan.records++;
	}
	pthread_mutex_unlock(&lock);
}

void gt_shared_give_back(bool for_good)
{
	pthread_mutex_lock(&lock);
	if (for_good || loan.used)
		give_back();
	if (!for_good)
		borrow();
	pthread_mutex_unlock(&lock);
}
