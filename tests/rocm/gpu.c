/* The stand-in's GPUs: their topology, their clocks, and what their counters make of some work. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "inside.h"

#define WORK_FIELDS (sizeof(struct standin_work) / sizeof(double))
#define CYCLES_PER_NS 2
#define SERIALISED_SLOWDOWN 1.5

/* Lives in the machine's dev/kfd, so that every process sees it. */
struct ledger {
	atomic_flag lock;
	struct standin_work done, running;
	uint64_t start, end;
};

static struct gpu gpus[MOST_GPUS];
static int gpu_count;
static struct ledger *ledgers; /* two for each GPU: all work, and that which SQ sees */

void standin_die(const char *why)
{
	fprintf(stderr, "stand-in ROCm: %s\n", why);
	abort();
}

bool standin_has_fault(const char *name)
{
	const char *faults = getenv("STANDIN_FAULTS");

	return faults && strstr(faults, name);
}

unsigned standin_version(void)
{
	const char *version = getenv("STANDIN_VERSION");

	return version ? (unsigned)strtoul(version, NULL, 10) : 0;
}

uint64_t standin_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static int open_in_machine(const char *format, unsigned number, int flags)
{
	char below[200], path[4096];

	snprintf(below, sizeof(below), format, number);
	snprintf(path, sizeof(path), "%s/%s", getenv("STANDIN_ROOT"), below);
	return open(path, flags | O_CLOEXEC);
}

static bool read_in_machine(const char *format, unsigned number, char *text, size_t size)
{
	int descriptor = open_in_machine(format, number, O_RDONLY);
	ssize_t got = descriptor < 0 ? -1 : read(descriptor, text, size - 1);

	if (descriptor >= 0)
		close(descriptor);
	text[got > 0 ? got : 0] = '\0';
	return got > 0;
}

static uint32_t property(const char *lines, const char *key)
{
	const char *found = strstr(lines, key);

	return found ? (uint32_t)strtoul(found + strlen(key), NULL, 10) : 0;
}

static void read_topology(void)
{
	char lines[4096];

	for (unsigned node = 0; gpu_count < MOST_GPUS &&
				read_in_machine("sys/class/kfd/kfd/topology/nodes/%u/properties",
						node, lines, sizeof(lines));
	     node++) {
		uint32_t target = property(lines, "gfx_target_version ");
		struct gpu *gpu = &gpus[gpu_count];

		*gpu = (struct gpu){.node = node,
				    .location = property(lines, "location_id "),
				    .render_minor = property(lines, "drm_render_minor "),
				    .wave_size = property(lines, "wave_front_size "),
				    .dies = property(lines, "num_xcc ")};
		snprintf(gpu->chip, sizeof(gpu->chip), "gfx%u%u%x", target / 10000 % 100,
			 target / 100 % 100, target % 100);
		snprintf(gpu->address, sizeof(gpu->address), "0000:%02x:00.%u",
			 gpu->location >> 8 & 255, gpu->location & 7);
		gpu_count += target > 0;
	}

	int kfd = open_in_machine("dev/kfd", 0, O_RDWR);
	size_t size = sizeof(*ledgers) * 2 * MOST_GPUS;

	if (kfd < 0 || ftruncate(kfd, (off_t)size))
		standin_die("cannot open the machine's dev/kfd");
	ledgers = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, kfd, 0);
	close(kfd);
}

const struct gpu *standin_gpu(int index)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_topology);
	return index < gpu_count ? &gpus[index] : NULL;
}

/* amdgpu.c locks the render node while a context holds the stable state. */
bool standin_is_gated(int gpu)
{
	struct flock lock = {.l_type = F_WRLCK};
	char level[64];

	if (strncmp(gpus[gpu].chip, "gfx11", 5) != 0 && strncmp(gpus[gpu].chip, "gfx12", 5) != 0)
		return false;

	int node = open_in_machine("dev/dri/renderD%u", gpus[gpu].render_minor, O_RDWR);

	fcntl(node, F_OFD_GETLK, &lock);
	close(node);
	read_in_machine("sys/class/drm/renderD%u/device/power_dpm_force_performance_level",
			gpus[gpu].render_minor, level, sizeof(level));
	return lock.l_type == F_UNLCK && strncmp(level, "profile_", 8) != 0;
}

void standin_list_process(int gpu)
{
	char path[4096], id[32];

	if (!standin_has_fault("kfd-proc"))
		return;
	snprintf(path, sizeof(path), "%s/sys/class/kfd/kfd/proc/%d/queues/%d/gpuid",
		 getenv("STANDIN_ROOT"), (int)getpid(), gpu);
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	read_in_machine("sys/class/kfd/kfd/topology/nodes/%u/gpu_id", gpus[gpu].node, id,
			sizeof(id));

	int file = creat(path, 0600);

	dprintf(file, "%s", id);
	close(file);
}

static void add_work(struct standin_work *to, const struct standin_work *work, double share)
{
	for (size_t i = 0; i < WORK_FIELDS; i++)
		((double *)to)[i] += (double)(uint64_t)(((const double *)work)[i] * share);
}

static struct ledger *lock_ledger(int gpu, bool for_sq)
{
	struct ledger *ledger = &ledgers[2 * gpu + for_sq];

	while (atomic_flag_test_and_set(&ledger->lock))
		sched_yield();
	return ledger;
}

static void book(const struct dispatch *dispatch, bool for_sq)
{
	struct ledger *ledger = lock_ledger(dispatch->gpu, for_sq);

	add_work(&ledger->done, &ledger->running, 1);
	ledger->running = dispatch->kernel.work;
	ledger->start = dispatch->start;
	ledger->end = dispatch->end;
	atomic_flag_clear(&ledger->lock);
}

void standin_execute(struct dispatch *dispatch)
{
	struct standin_work *work = &dispatch->kernel.work;
	const _Atomic int *signal = dispatch->kernel.waits_for;

	work->nanoseconds *= dispatch->serialised ? SERIALISED_SLOWDOWN : 1;
	dispatch->start = standin_now();
	dispatch->end = dispatch->start + (uint64_t)work->nanoseconds;
	book(dispatch, false);
	if (dispatch->counts_in_sq)
		book(dispatch, true);

	struct timespec end = {(time_t)(dispatch->end / 1000000000),
			       (long)(dispatch->end % 1000000000)};

	while (standin_now() < dispatch->end &&
	       clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME, &end, NULL))
		;
	for (; signal && !*signal; dispatch->end = standin_now())
		usleep(1000);
}

struct standin_work standin_work_so_far(int gpu, bool for_sq)
{
	struct ledger *ledger = lock_ledger(gpu, for_sq && !standin_has_fault("perfmon"));
	struct standin_work work = ledger->done;
	uint64_t now = standin_now();

	add_work(&work, &ledger->running,
		 now >= ledger->end
			 ? 1
			 : (double)(now - ledger->start) / (double)(ledger->end - ledger->start));
	atomic_flag_clear(&ledger->lock);
	return work;
}

double standin_count(int gpu, const char *counter, const struct standin_work *work)
{
	double reads = work->bytes_read, writes = work->bytes_written;
	const struct {
		const char *names;
		double value;
	} counts[] = {
		{" SQ_WAVES ", work->waves},
		{" SQ_INSTS SQ_INSTS_VALU SQ_WAVE32_INSTS ", work->instructions},
		{" SQ_INSTS_VALU_FMA_F32 ", work->multiply_adds / gpus[gpu].wave_size},
		{" GRBM_COUNT GRBM_GUI_ACTIVE ",
		 work->nanoseconds * CYCLES_PER_NS * gpus[gpu].dies},
		{" SQ_WAVE_CYCLES SQ_LEVEL_WAVES ", work->nanoseconds * CYCLES_PER_NS * 100},
		{" GL2C_HIT TCC_HIT ", work->l2_hits},
		{" GL2C_MISS TCC_MISS ", (reads + writes) / 128},
		{" GL2C_EA_RDREQ GL2C_EA_RDREQ_128B TCC_EA0_RDREQ TCC_EA0_RDREQ_128B TCC_BUBBLE ",
		 reads / 128},
		{" TCC_EA_RDREQ ", reads / 64},
		{" GL2C_MC_WRREQ GL2C_EA_WRREQ GL2C_EA_WRREQ_64B TCC_EA_WRREQ TCC_EA_WRREQ_64B "
		 "TCC_EA0_WRREQ TCC_EA0_WRREQ_64B ",
		 writes / 64},
	};
	char word[128];

	snprintf(word, sizeof(word), " %s ", counter);
	for (size_t i = 0; i < sizeof(counts) / sizeof(*counts); i++)
		if (strstr(counts[i].names, word))
			return counts[i].value;
	return 0;
}
