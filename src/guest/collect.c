/* Attaching, and the records that need no table. */
#include "guest/collect.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/shared/config.h"
#include "base/shared/ranks.h"
#include "guest/internal.h"

struct gt_collector gt_collector = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock(void)
{
	pthread_mutex_lock(&gt_collector.lock);
}

static void unlock(void)
{
	pthread_mutex_unlock(&gt_collector.lock);
}

/* The child shares the parent's mapping, and must not write to it. */
static void detach_in_child(void)
{
	gt_collector.attached = false;
	gt_spool_release(&gt_collector.spool);
	unlock();
}

static bool attach(const char *backend)
{
	const char *folder = secure_getenv(GT_SESSION_VARIABLE);

	gt_collector.backend = backend;
	if (!folder || gt_config_open(folder) || gt_spool_create(&gt_collector.spool, folder))
		return false;

	struct gt_record_attach record = {getpid(), gt_launcher_rank()};
	const char *texts[] = {backend, program_invocation_short_name};

	gt_spool_write(&gt_collector.spool, GT_RECORD_ATTACH, &record, texts);
	pthread_atfork(lock, unlock, detach_in_child);
	return true;
}

bool gt_collect_attach(const char *backend)
{
	int saved_errno = errno;

	lock();
	if (!gt_collector.backend)
		gt_collector.attached = attach(backend);
	unlock();
	errno = saved_errno;
	return gt_collector.attached;
}

bool gt_collect_is_attached(void)
{
	return gt_collector.attached;
}

static void write_record(enum gt_record_type type, const void *fields, const char *first,
			 const char *second)
{
	const char *texts[] = {first, second};

	lock();
	gt_spool_write(&gt_collector.spool, type, fields, texts);
	unlock();
}

void gt_collect_property(const struct gt_collect_device *device, const char *key,
			 const char *format, ...)
{
	struct gt_record_property record = {device->id};
	char value[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(value, sizeof(value), format, arguments);
	va_end(arguments);
	write_record(GT_RECORD_PROPERTY, &record, key, value);
}

void gt_collect_resources(struct gt_collect_shape *shape, int64_t registers, int64_t shared_bytes,
			  int64_t scratch_bytes)
{
	gt_collect_resources_by_kind(shape, registers, (struct gt_register_kinds){0}, shared_bytes,
				     scratch_bytes);
}

void gt_collect_resources_by_kind(struct gt_collect_shape *shape, int64_t registers,
				  struct gt_register_kinds kinds, int64_t shared_bytes,
				  int64_t scratch_bytes)
{
	struct gt_record_resources record = {shape->id, registers, shared_bytes, scratch_bytes,
					     kinds};

	if (!__atomic_exchange_n(&shape->has_resources, true, __ATOMIC_RELAXED))
		write_record(GT_RECORD_RESOURCES, &record, NULL, NULL);
}

uint32_t gt_collect_counter(const struct gt_collect_device *device, const char *name,
			    const char *dimensions)
{
	static uint32_t counter_count;
	const char *texts[] = {name, dimensions};

	lock();

	struct gt_record_counter record = {counter_count++, device->id};

	gt_spool_write(&gt_collector.spool, GT_RECORD_COUNTER, &record, texts);
	unlock();
	return record.id;
}

bool gt_collect_has_launch_range(void)
{
	return gt_collector.skip || gt_collector.count != GT_EVERY_LAUNCH;
}

void gt_collect_expect(int launches)
{
	struct gt_spool_status *status = gt_collector.spool.status;

	if (status)
		__atomic_fetch_add(&status->submitted, (uint64_t)launches, __ATOMIC_RELAXED);
}

void gt_collect_watch(const struct gt_collect_shape *shape)
{
	struct gt_spool_status *status = gt_collector.spool.status;

	if (!status)
		return;
	__atomic_store_n(&status->watched, shape ? shape->id + UINT64_C(1) : 0, __ATOMIC_RELAXED);
	__atomic_store_n(&status->share_run, 0, __ATOMIC_RELAXED);
	__atomic_fetch_add(&status->progress, 1, __ATOMIC_RELAXED);
}

void gt_collect_progress(uint64_t done, uint64_t whole)
{
	struct gt_spool_status *status = gt_collector.spool.status;

	if (status && whole)
		__atomic_store_n(&status->share_run, 1 + 100 * done / whole, __ATOMIC_RELAXED);
}

void gt_collect_launch(const struct gt_record_launch *launch,
		       const struct gt_collect_reading *readings)
{
	size_t size = sizeof(*launch);

	for (uint32_t i = 0; i < launch->reading_count; i++)
		size += sizeof(struct gt_record_reading) +
			readings[i].instance_count * sizeof(double);
	lock();

	char *out = gt_spool_reserve(&gt_collector.spool, size);

	if (out) {
		out = mempcpy(out, launch, sizeof(*launch));
		for (uint32_t i = 0; i < launch->reading_count; i++) {
			struct gt_record_reading reading = {readings[i].counter,
							    readings[i].instance_count};

			out = mempcpy(out, &reading, sizeof(reading));
			out = mempcpy(out, readings[i].instances,
				      reading.instance_count * sizeof(double));
		}
		gt_spool_commit(&gt_collector.spool, GT_RECORD_LAUNCH, size);
	}
	gt_budget_learn(launch);
	unlock();
}

void gt_collect_other_work(const struct gt_record_other_work *work)
{
	write_record(GT_RECORD_OTHER_WORK, work, NULL, NULL);
}

void gt_collect_caveat(const struct gt_collect_device *device, const struct gt_collect_shape *shape,
		       const char *name, enum gt_state state, const char *why)
{
	struct gt_record_caveat record = {shape ? (int64_t)shape->id : GT_UNKNOWN, device->id,
					  state};

	write_record(GT_RECORD_CAVEAT, &record, name, why);
}

void gt_collect_notice(enum gt_level level, const char *code, const char *format, ...)
{
	struct gt_record_notice record = {level};
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	write_record(GT_RECORD_NOTICE, &record, code, text);
}
