/* Reads the control page. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/shared/clock.h"
#include "base/shared/ranks.h"
#include "guest/collect.h"
#include "guest/internal.h"

#define MOST_TRIES 1000
/* Longer than the session gives a sampler to start. */
#define SAMPLER_LIMIT_NS (25 * GT_NS_PER_S)

/* A copy of the page's text, with two more NULs behind it. */
struct snapshot {
	char *text, *end;
};

static size_t capacity;
/* Back ends keep pointers into the first, so it lives as long as the process. */
static struct snapshot first, latest;

#define EACH_KEY(at, snapshot)                                                                     \
	for (const char *at = (snapshot).text; at < (snapshot).end; at = next_key(at))

static const char *value_of(const char *key)
{
	return key + strlen(key) + 1;
}

static const char *next_key(const char *key)
{
	return value_of(value_of(key));
}

/* The value of a key; with `wanted`, only if it is that. */
static const char *find(const struct snapshot *snapshot, const char *key, const char *wanted)
{
	EACH_KEY(at, *snapshot)
		if (strcmp(at, key) == 0 && (!wanted || strcmp(value_of(at), wanted) == 0))
			return value_of(at);
	return NULL;
}

const char *gt_collect_config(const char *key)
{
	return find(&first, key, NULL);
}

/* Gives no text if the session is in the middle of a change, where it may have been killed. */
static struct snapshot take_snapshot(uint64_t generation)
{
	const struct gt_control_page *page = gt_collector.page;
	size_t length = __atomic_load_n(&page->length, __ATOMIC_RELAXED);
	char *text = generation % 2 || length > capacity ? NULL : calloc(length + 2, 1);

	if (text)
		memcpy(text, page->text, length);
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (text && __atomic_load_n(&page->generation, __ATOMIC_RELAXED) == generation)
		return (struct snapshot){text, text + length};
	free(text);
	return (struct snapshot){0};
}

static void read_number(int64_t *field, const char *key, int64_t fallback)
{
	const char *value = find(&latest, key, NULL);

	__atomic_store_n(field, value ? strtoll(value, NULL, 10) : fallback, __ATOMIC_RELAXED);
}

static void read_filter(enum gt_filter_kind kind, const char *key)
{
	static regex_t compiled[GT_FILTER_COUNT];
	const char *pattern = find(&latest, key, NULL);

	if (gt_collector.filters[kind])
		regfree(&compiled[kind]);
	gt_collector.filters[kind] = NULL;
	if (pattern && regcomp(&compiled[kind], pattern, REG_EXTENDED | REG_NOSUB) == 0)
		gt_collector.filters[kind] = &compiled[kind];
}

void gt_config_refresh(void)
{
	uint64_t generation = __atomic_load_n(&gt_collector.page->generation, __ATOMIC_ACQUIRE);

	if (generation == gt_collector.generation)
		return;

	struct snapshot snapshot = take_snapshot(generation);

	if (!snapshot.text)
		return;
	if (latest.text != first.text)
		free(latest.text);
	latest = snapshot;
	gt_collector.generation = generation;
	read_number(&gt_collector.skip, GT_CONFIG_SKIP, 0);
	read_number(&gt_collector.count, GT_CONFIG_COUNT, GT_EVERY_LAUNCH);
	read_number(&gt_collector.per_kernel, GT_CONFIG_PER_KERNEL, 0);
	read_number(&gt_collector.overhead_ppm, GT_CONFIG_OVERHEAD, GT_UNKNOWN);
	read_filter(GT_FILTER_KERNEL, GT_CONFIG_KERNEL);
	read_filter(GT_FILTER_NEVER_COUNT, GT_CONFIG_NEVER_COUNT);
	read_filter(GT_FILTER_ONLY_COUNT, GT_CONFIG_ONLY_COUNT);
	read_filter(GT_FILTER_UNCOUNTED, GT_CONFIG_UNCOUNTED);
}

int gt_config_open(const char *folder)
{
	char path[PATH_MAX];
	struct stat file;
	void *page = MAP_FAILED;

	snprintf(path, sizeof(path), "%s/" GT_CONTROL_FILE, folder);

	int descriptor = open(path, O_RDWR | O_CLOEXEC);

	if (descriptor < 0)
		return -1;
	if (fstat(descriptor, &file) == 0 && (size_t)file.st_size > sizeof(*gt_collector.page))
		page = mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			    descriptor, 0);
	close(descriptor);
	if (page == MAP_FAILED)
		return -1;
	gt_collector.page = page;
	capacity = (size_t)file.st_size - sizeof(*gt_collector.page);
	gt_config_refresh();
	for (int tries = 0; !latest.text && tries < MOST_TRIES; tries++) {
		usleep(1000);
		gt_config_refresh();
	}
	first = latest;
	gt_collector.spares_timers = find(&first, GT_CONFIG_SPARE_TIMERS, NULL);
	read_number(&gt_collector.only_pass, GT_CONFIG_ONLY_PASS, GT_UNKNOWN);
	return first.text ? 0 : -1;
}

void gt_collect_await(const char *key, const char *value, int64_t limit_ns)
{
	for (int64_t deadline = gt_now_ns() + limit_ns; gt_now_ns() < deadline; usleep(1000)) {
		pthread_mutex_lock(&gt_collector.lock);
		gt_config_refresh();

		bool has_come = find(&latest, key, value);

		pthread_mutex_unlock(&gt_collector.lock);
		if (has_come)
			return;
	}
}

void gt_config_settle(struct gt_collect_device *device, const char *key)
{
	if (device->selected && find(&first, GT_CONFIG_MAY_SAMPLE, key))
		gt_collect_await(GT_CONFIG_SETTLED, key, SAMPLER_LIMIT_NS);
	pthread_mutex_lock(&gt_collector.lock);
	device->sampled = find(&latest, GT_CONFIG_SAMPLED, key);
	if (device->sampled)
		device->pass_count = 0;
	__atomic_store_n(&device->settled, true, __ATOMIC_RELEASE);
	pthread_mutex_unlock(&gt_collector.lock);
}

static bool is_in_plan(const char *key)
{
	return key < first.end &&
	       (strcmp(key, GT_CONFIG_PASS) == 0 || strcmp(key, GT_CONFIG_COUNTER) == 0);
}

static int read_plan(struct gt_collect_device *device, const char *start)
{
	size_t most = 0;

	for (const char *at = start; is_in_plan(at); at = next_key(at))
		most++;
	if (!most || strcmp(start, GT_CONFIG_PASS) != 0)
		return 0;
	/* One block holds the passes and then their names, with room for the most of either. */
	device->passes = calloc(most, sizeof(*device->passes) + sizeof(char *));
	if (!device->passes)
		return -1;

	const char **names = (const char **)(void *)(device->passes + most);

	for (const char *at = start; is_in_plan(at); at = next_key(at)) {
		if (strcmp(at, GT_CONFIG_PASS) == 0) {
			device->passes[device->pass_count++] = (struct gt_collect_pass){
				names, 0, (uint32_t)strtoul(value_of(at), NULL, 10)};
		} else {
			*names++ = value_of(at);
			device->passes[device->pass_count - 1].counter_count++;
		}
	}
	return 0;
}

int gt_config_apply(struct gt_collect_device *device, const char *key)
{
	const char *ranks = gt_collect_config(GT_CONFIG_RANKS);
	char subject[PATH_MAX];

	snprintf(subject, sizeof(subject), "%s %s", gt_collector.backend, key);
	device->selected = !gt_collect_config(GT_CONFIG_ONLY_DEVICE) ||
			   find(&first, GT_CONFIG_ONLY_DEVICE, key);

	const char *plan = find(&first, GT_CONFIG_PLAN, subject);

	if (!plan || (ranks && gt_ranks_hold(ranks, gt_launcher_rank()) <= 0))
		return 0;
	return read_plan(device, value_of(plan));
}
