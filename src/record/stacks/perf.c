/* The kernel copies the registers and the stack, so programs need no frame pointers. */
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/stacks/internal.h"

/* Rings must outlast the pause while a large library's symbols are read. */
#define LARGEST_RING ((size_t)8 << 20)
#define ALL_RINGS ((size_t)128 << 20)
#define SMALLEST_RING ((size_t)128 << 10)

static const int positions[GT_REGISTER_COUNT] = GT_PERF_REGISTERS;

struct gt_perf {
	GT_ARRAY(struct perf_event_mmap_page *) rings;
	size_t ring_size, page_size;
	uint64_t register_mask;
	uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)];
	GT_ARRAY(int) descriptors; /* closed once mapped, since a mapping keeps its event alive */
};

struct sample {
	struct perf_event_header header;
	uint32_t pid, thread;
	uint64_t time_ns, abi;
	uint64_t registers[GT_REGISTER_COUNT + 1];
	uint64_t stack_size;
	char stack[]; /* and then how much of it was filled */
};

static int open_event(const struct gt_perf *perf, int64_t interval_ns, int cpu, bool user_only)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attributes),
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = (uint64_t)interval_ns,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER,
		.disabled = 1,
		.inherit = 1,
		.enable_on_exec = 1,
		.exclude_kernel = user_only,
		.exclude_hv = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.sample_regs_user = perf->register_mask,
		.sample_stack_user = GT_STACK_BYTES,
	};

	return (int)syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static void unmap_rings(struct gt_perf *perf)
{
	GT_EACH(ring, perf->rings)
		munmap(*ring, perf->page_size + perf->ring_size);
	perf->rings.count = 0;
}

/* Rings are locked memory, of which a user may have little. */
static bool map_rings(struct gt_perf *perf)
{
	GT_EACH(descriptor, perf->descriptors) {
		void *ring = mmap(NULL, perf->page_size + perf->ring_size, PROT_READ | PROT_WRITE,
				  MAP_SHARED, *descriptor, 0);

		if (ring == MAP_FAILED) {
			unmap_rings(perf);
			return false;
		}
		*GT_PUSH(perf->rings) = ring;
	}
	return true;
}

static bool open_events(struct gt_perf *perf, int64_t interval_ns)
{
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
		/* Time in system calls counts too, where the kernel allows it. */
		int descriptor = open_event(perf, interval_ns, cpu, false);

		if (descriptor < 0)
			descriptor = open_event(perf, interval_ns, cpu, true);
		if (descriptor >= 0)
			*GT_PUSH(perf->descriptors) = descriptor;
		else if (errno != ENODEV)
			return false;
	}
	return perf->descriptors.count > 0;
}

struct gt_perf *gt_perf_open(int64_t interval_ns)
{
	struct gt_perf *perf = gt_alloc(1, sizeof(*perf));

	perf->page_size = (size_t)sysconf(_SC_PAGESIZE);
	perf->register_mask = UINT64_C(1) << GT_PERF_PC;
	for (size_t i = 0; i < GT_REGISTER_COUNT; i++)
		perf->register_mask |= UINT64_C(1) << positions[i];

	bool opened = open_events(perf, interval_ns);

	for (perf->ring_size = LARGEST_RING; opened && perf->ring_size >= SMALLEST_RING;
	     perf->ring_size /= 2)
		if (perf->ring_size * perf->descriptors.count <= ALL_RINGS && map_rings(perf))
			break;

	int cause = errno;

	GT_EACH(descriptor, perf->descriptors)
		close(*descriptor);
	free(perf->descriptors.items);
	if (perf->rings.count)
		return perf;
	gt_perf_close(perf);
	errno = cause;
	return NULL;
}

/* A sample holds only the registers of the mask, in its order. */
static uint64_t register_at(const struct gt_perf *perf, const struct sample *sample, int position)
{
	return sample->registers[__builtin_popcountll(perf->register_mask &
						      ((UINT64_C(1) << position) - 1))];
}

static void take_sample(const struct gt_perf *perf, gt_snapshot_handler *handle, void *context)
{
	const struct sample *sample = (const void *)perf->record;
	uint64_t filled;

	if (sample->header.size < sizeof(*sample) || sample->abi != PERF_SAMPLE_REGS_ABI_64 ||
	    sample->header.size < sizeof(*sample) + sample->stack_size + sizeof(filled))
		return;
	memcpy(&filled, sample->stack + sample->stack_size, sizeof(filled));

	struct gt_snapshot snapshot = {.pid = (pid_t)sample->pid,
				       .thread = (pid_t)sample->thread,
				       .time_ns = (int64_t)sample->time_ns,
				       .pc = register_at(perf, sample, GT_PERF_PC),
				       .stack = sample->stack,
				       .stack_size = filled};

	for (size_t i = 0; i < GT_REGISTER_COUNT; i++)
		snapshot.registers[i] = register_at(perf, sample, positions[i]);
	handle(context, &snapshot);
}

/* Copies the record at `tail`, which may wrap round the ring's end, and gives its size. */
static size_t copy_record(struct gt_perf *perf, const char *data, uint64_t tail)
{
	size_t at = tail % perf->ring_size, before_end = perf->ring_size - at;
	size_t size = ((const struct perf_event_header *)(const void *)(data + at))->size;

	memcpy(perf->record, data + at, size < before_end ? size : before_end);
	if (size > before_end)
		memcpy((char *)perf->record + before_end, data, size - before_end);
	return size;
}

uint64_t gt_perf_read(struct gt_perf *perf, gt_snapshot_handler *handle, void *context)
{
	uint64_t lost = 0;

	GT_EACH(each, perf->rings) {
		struct perf_event_mmap_page *ring = *each;
		uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

		for (uint64_t tail = ring->data_tail; tail < head;) {
			struct perf_event_header header;

			tail += copy_record(perf, (const char *)ring + perf->page_size, tail);
			__atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
			memcpy(&header, perf->record, sizeof(header));
			if (header.type == PERF_RECORD_SAMPLE)
				take_sample(perf, handle, context);
			else if (header.type == PERF_RECORD_LOST)
				lost += perf->record[2];
		}
	}
	return lost;
}

void gt_perf_close(struct gt_perf *perf)
{
	if (!perf)
		return;
	unmap_rings(perf);
	free(perf->rings.items);
	free(perf);
}
