/* Labels, and the records of the timeline. */
#include "guest/trace.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/shared/clock.h"
#include "guest/hash.h"
#include "guest/internal.h"

#define LONGEST_LABEL 1024
/* Names such as "step 17" never stop coming, and memory must not follow a run's length. */
#define OTHERS "(others)"
#define MOST_LABELS 200000
/* Each range with a budget costs counted launches. */
#define MOST_BUDGETS 64
/* Spans that can wait for the collector to attach. */
#define MOST_HELD 65536

struct label_key {
	uint32_t parent;
	char name[LONGEST_LABEL + 1];
};

static struct {
	bool known, tracing, by_range;
	const char *range;
} config;

/* Never held together with the collector's lock. */
static pthread_mutex_t label_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *labels;
static struct gt_trace_label root, *newest = &root;

static struct gt_trace_label *announced = &root;

static struct gt_record_interval held[MOST_HELD];
static size_t held_count;

static _Thread_local struct {
	int64_t id;
	bool announced;
} this_thread;

/* Threads that race here store the same values. */
static void read_config(void)
{
	if (__atomic_load_n(&config.known, __ATOMIC_ACQUIRE) || !gt_collect_is_attached())
		return;
	config.tracing = gt_collect_config(GT_CONFIG_TRACE) != NULL;
	config.by_range = gt_collect_config(GT_CONFIG_BY_RANGE) != NULL;
	config.range = gt_collect_config(GT_CONFIG_RANGE);
	__atomic_store_n(&config.known, true, __ATOMIC_RELEASE);
}

bool gt_trace_is_on(void)
{
	read_config();
	return config.tracing;
}

bool gt_range_admits(const struct gt_trace_label *range)
{
	read_config();
	return !config.range || (range && range->selected);
}

/* `pattern` is a name, or names with slashes between, each inside the one before. */
static bool is_named(const struct gt_trace_label *label, const char *pattern)
{
	char path[4 * LONGEST_LABEL], *start = path + sizeof(path) - 1;

	*start = '\0';
	for (; label && strlen(label->name) < (size_t)(start - path); label = label->parent) {
		start -= strlen(label->name);
		memcpy(start, label->name, strlen(label->name));
		if (strcmp(pattern, start) == 0 || fnmatch(pattern, start, FNM_PATHNAME) == 0)
			return true;
		*--start = '/';
	}
	return false;
}

/* With the collector's lock held. */
static void announce_labels(void)
{
	for (struct gt_trace_label *label;
	     (label = __atomic_load_n(&announced->next, __ATOMIC_ACQUIRE));) {
		struct gt_record_label record = {label->id, gt_label_id(label->parent)};

		label->selected = (label->parent && label->parent->selected) ||
				  (config.range && is_named(label, config.range));
		gt_spool_write(&gt_collector.spool, GT_RECORD_LABEL, &record, &label->name);
		if (label->early_entries)
			gt_spool_write(&gt_collector.spool, GT_RECORD_ENTRIES,
				       &(struct gt_record_entries){label->id, label->early_entries},
				       NULL);
		__atomic_store_n(&announced, label, __ATOMIC_RELEASE);
	}
}

void gt_trace_catch_up(void)
{
	int saved_errno = errno;

	if (!gt_collect_is_attached())
		return;
	read_config();
	pthread_mutex_lock(&gt_collector.lock);
	announce_labels();
	for (size_t i = 0; i < held_count && i < MOST_HELD; i++)
		gt_spool_write(&gt_collector.spool, GT_RECORD_SPAN, &held[i], NULL);

	bool overflowed = held_count > MOST_HELD;

	held_count = 0;
	pthread_mutex_unlock(&gt_collector.lock);
	if (overflowed)
		gt_collect_notice(GT_WARNING, "early-ranges-dropped",
				  "a process ended over %d ranges before it used the GPU, and the "
				  "later ones of those are left out",
				  MOST_HELD);
	errno = saved_errno;
}

void gt_range_count(const struct gt_trace_label *range)
{
	int saved_errno = errno;

	if (!range)
		return;
	if (!gt_collect_is_attached()) {
		__atomic_fetch_add(&((struct gt_trace_label *)range)->early_entries, 1,
				   __ATOMIC_RELAXED);
		return;
	}
	read_config();
	pthread_mutex_lock(&gt_collector.lock);
	announce_labels();
	gt_spool_write(&gt_collector.spool, GT_RECORD_ENTRIES,
		       &(struct gt_record_entries){range->id, 1}, NULL);
	pthread_mutex_unlock(&gt_collector.lock);
	errno = saved_errno;
}

static void lock_labels(void)
{
	pthread_mutex_lock(&label_lock);
}

static void unlock_labels(void)
{
	pthread_mutex_unlock(&label_lock);
}

static void start_child(void)
{
	held_count = 0;
	this_thread.id = 0;
	unlock_labels();
}

static void guard_forks(void)
{
	pthread_atfork(lock_labels, unlock_labels, start_child);
}

uint32_t gt_range_budget(void)
{
	static uint32_t budget_count;

	read_config();

	/* Labels are ours, and only lent out as constant. */
	struct gt_trace_label *range =
		config.by_range ? (struct gt_trace_label *)gt_range_current() : NULL;

	if (!range)
		return 0;
	lock_labels();
	if (!range->budget)
		range->budget = budget_count < MOST_BUDGETS ? ++budget_count : MOST_BUDGETS;
	unlock_labels();
	return range->budget;
}

void gt_trace_start_early(void)
{
	if (!gt_collector.backend)
		config.tracing = secure_getenv(GT_TRACE_VARIABLE) != NULL;
}

static struct gt_trace_label *add_label(const struct gt_trace_label *parent,
					const struct label_key *key, size_t length)
{
	struct gt_trace_label *label = gt_hash_add(&labels, key, sizeof(key->parent) + length,
						   sizeof(*label) + length + 1);

	if (!label)
		return NULL;
	*label = (struct gt_trace_label){.id = newest->id + 1,
					 .parent = parent,
					 .name = memcpy(label + 1, key->name, length)};
	__atomic_store_n(&newest->next, label, __ATOMIC_RELEASE);
	return newest = label;
}

/* For those past the limit that no range is around, which would else seem to be in none. */
static const struct gt_trace_label *label_of_others(void)
{
	static const struct label_key key = {.name = OTHERS};
	static const struct gt_trace_label *others;

	if (!others)
		others = add_label(NULL, &key, strlen(OTHERS));
	return others;
}

const struct gt_trace_label *gt_trace_label(const struct gt_trace_label *parent, const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static bool warned;
	struct label_key key;

	name = name && *name ? name : "(unnamed)";

	size_t length = strnlen(name, LONGEST_LABEL);

	key.parent = gt_label_id(parent);
	memcpy(key.name, name, length);
	pthread_once(&once, guard_forks);
	lock_labels();

	const struct gt_trace_label *label =
		gt_hash_find(labels, &key, sizeof(key.parent) + length);

	if (!label && newest->id < MOST_LABELS)
		label = add_label(parent, &key, length);

	bool is_past_limit = !label;

	if (is_past_limit)
		label = parent ? parent : label_of_others();
	unlock_labels();
	if (label && label->id > __atomic_load_n(&announced, __ATOMIC_ACQUIRE)->id)
		gt_trace_catch_up();
	if (is_past_limit && gt_collect_is_attached() &&
	    !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
		gt_collect_notice(GT_WARNING, "too-many-ranges",
				  "a process has over %d different ranges, and later ones count as "
				  "the range around them, or as " OTHERS
				  "; keep serial numbers out of their names",
				  MOST_LABELS);
	return label;
}

int64_t gt_trace_thread(void)
{
	if (!this_thread.id)
		this_thread.id = syscall(SYS_gettid);
	if (this_thread.announced || !gt_collect_is_attached() || !gt_trace_is_on())
		return this_thread.id;

	struct gt_record_thread record = {this_thread.id};
	char name[17] = "";

	this_thread.announced = true;
	prctl(PR_GET_NAME, name);
	pthread_mutex_lock(&gt_collector.lock);
	gt_spool_write(&gt_collector.spool, GT_RECORD_THREAD, &record, &(const char *){name});
	pthread_mutex_unlock(&gt_collector.lock);
	return this_thread.id;
}

uint64_t gt_trace_next_call(void)
{
	static uint64_t count;

	return __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
}

static void write_interval(const struct gt_record_interval *record)
{
	int saved_errno = errno;

	if (!record->label || record->end_ns < record->start_ns)
		return;
	if (gt_collect_is_attached()) {
		pthread_mutex_lock(&gt_collector.lock);
		announce_labels();
		gt_spool_write(&gt_collector.spool, GT_RECORD_SPAN, record, NULL);
		pthread_mutex_unlock(&gt_collector.lock);
	} else {
		size_t place = __atomic_fetch_add(&held_count, 1, __ATOMIC_RELAXED);

		if (place < MOST_HELD)
			held[place] = *record;
	}
	errno = saved_errno;
}

void gt_trace_span(enum gt_span_kind kind, const struct gt_trace_label *label, int64_t thread,
		   int64_t start_ns, int64_t end_ns, uint64_t call)
{
	if (gt_trace_is_on())
		write_interval(&(struct gt_record_interval){kind, gt_label_id(label), start_ns,
							    end_ns, thread, GT_UNKNOWN, GT_UNKNOWN,
							    GT_UNKNOWN, call});
}

void gt_trace_call(enum gt_span_kind kind, const char *name, int64_t start_ns, uint64_t call)
{
	if (!gt_trace_is_on())
		return;

	int64_t end_ns = gt_real_now_ns();

	gt_trace_span(kind, gt_trace_label(NULL, name), gt_trace_thread(), start_ns, end_ns, call);
}

void gt_trace_copy(const struct gt_trace_copy *copy)
{
	if (gt_trace_is_on() && copy->device && copy->device->selected)
		write_interval(&(struct gt_record_interval){
			GT_SPAN_COPY, gt_label_id(gt_trace_label(NULL, copy->name)), copy->start_ns,
			copy->end_ns, GT_UNKNOWN, copy->device->id, copy->queue, copy->bytes,
			copy->call});
}
