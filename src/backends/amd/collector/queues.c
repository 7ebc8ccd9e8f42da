/*
 * Puts us before the SDK on each of the program's HSA queues, where a launch is seen first.
 *
 * A batch must be handed on in one call. When the hardware's ring is full, HSA puts a write aside,
 * and a second write of the same doorbell would overtake it.
 */
#include <pthread.h>
#include <stdlib.h>

#include "backends/amd/collector/collector.h"
#include "backends/amd/hsa_tables.h"
#include "guest/budget.h"
#include "guest/hash.h"

/* A batch of more has its choices on the heap. */
#define FEW_PACKETS 8

static gt_hsa_queue_create *next_create_queue;
static gt_hsa_queues_create *next_create_queues;
static bool is_gated;

static _Thread_local struct {
	const struct gt_amd_choice *next, *end;
} passing;

const struct gt_amd_choice *gt_amd_queued_choice(const struct gt_amd_kernel *kernel)
{
	while (passing.next < passing.end)
		if (passing.next++->kernel == kernel)
			return passing.next - 1;
	return NULL;
}

static bool is_launch(const struct gt_hsa_packet *packet)
{
	return packet->type == GT_HSA_PACKET_KERNEL ||
	       (packet->type == GT_HSA_PACKET_VENDOR && packet->format == GT_HSA_FORMAT_CLUSTERS);
}

static struct gt_amd_choice choose(const struct gt_hsa_packet *packet)
{
	const struct gt_amd_kernel *kernel = gt_amd_kernel_at(packet->kernel_address);
	const uint32_t clusters[] = {packet->clusters.x, packet->clusters.y, packet->clusters.z};
	uint32_t items[3], group[3];

	if (!kernel || !kernel->agent)
		return (struct gt_amd_choice){.kernel = kernel};
	for (size_t i = 0; i < 3; i++) {
		group[i] = packet->group_size[i];
		items[i] = packet->type == GT_HSA_PACKET_KERNEL
				   ? packet->work_items[i]
				   : clusters[i] * packet->clusters.size[i] * group[i];
	}

	struct gt_amd_choice choice = gt_amd_choose(kernel->agent, kernel, items, group);

	choice.wanted =
		choice.admitted && kernel->agent->can_count && gt_budget_wants(choice.shape, 0);
	return choice;
}

/* Once for a shape, which may be missed at each of a million launches. */
static void explain_miss(const struct gt_collect_shape *shape, const struct gt_amd_batch *batch)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct gt_hash *explained;

	pthread_mutex_lock(&lock);

	bool is_first = !gt_hash_find(explained, &shape->id, sizeof(shape->id)) &&
			gt_hash_add(&explained, &shape->id, sizeof(shape->id), 0);

	pthread_mutex_unlock(&lock);
	if (is_first)
		gt_collect_caveat(
			shape->device, shape, NULL, GT_NOT_COLLECTED,
			batch->must_run_free
				? "it came in one batch, as of a HIP graph, with a kernel that "
				  "must not "
				  "run alone; use --mode sample, or set "
				  "DEBUG_HIP_GRAPH_BATCH_SIZE=1"
				: "counting could not start, since earlier kernels did not end in "
				  "time; choose this kernel's launches with --per-kernel all");
}

/* `choices` has room for one a packet. Without it, each launch is chosen as it is enqueued. */
static void pass_batch(const struct gt_hsa_packet *packets, uint64_t count,
		       const struct gt_hsa_queue *queue, struct gt_amd_choice *choices,
		       gt_hsa_writer *writer)
{
	struct gt_amd_batch batch = {.ring_slots = queue->slots};

	for (uint64_t i = 0; choices && i < count; i++) {
		if (!is_launch(&packets[i]))
			continue;

		struct gt_amd_choice *choice = &choices[batch.launches++];

		*choice = choose(&packets[i]);
		batch.wanted |= choice->wanted;
		batch.must_run_free |= choice->shape && choice->shape->never_count;
	}
	if (choices && !batch.launches) {
		writer(packets, count);
		return;
	}
	if (!gt_amd_gate_enter(&batch) && batch.wanted)
		for (uint64_t i = 0; i < batch.launches; i++)
			if (choices[i].shape && choices[i].wanted)
				explain_miss(choices[i].shape, &batch);
	if (choices) {
		passing.next = choices;
		passing.end = choices + batch.launches;
	}
	writer(packets, count);
	passing.next = passing.end = NULL;
	gt_amd_gate_leave();
}

static void intercept(const void *packets, uint64_t count, uint64_t index, void *queue,
		      gt_hsa_writer *writer)
{
	struct gt_amd_choice few[FEW_PACKETS];
	struct gt_amd_choice *many = count > FEW_PACKETS ? malloc(count * sizeof(*many)) : NULL;

	(void)index;
	if (gt_collect_is_attached())
		pass_batch(packets, count, queue, count > FEW_PACKETS ? many : few, writer);
	else
		writer(packets, count);
	free(many);
}

bool gt_amd_run_as_handler(gt_hsa_handler *handler)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static uint64_t zero;

	pthread_mutex_lock(&lock);

	bool has_signal = zero || !gt_hsa.core->signal_create(0, 0, NULL, &zero);

	pthread_mutex_unlock(&lock);
	return has_signal &&
	       !gt_hsa.amd->signal_async_handler(zero, GT_HSA_CONDITION_EQUAL, 0, handler, NULL);
}

/* The interceptor that is added last sees a packet first. */
static void stand_before(struct gt_hsa_queue *queue)
{
	if (!is_gated)
		return;
	gt_amd_run_as_handler(gt_amd_gate_meet_handlers);
	gt_hsa.amd->queue_intercept_register(queue, intercept, queue);
}

/* The SDK starts aqlprofile in here. */
static int create_queue(uint64_t agent, uint32_t size, uint32_t type, void *on_error, void *data,
			uint32_t scratch_bytes, uint32_t shared_bytes, struct gt_hsa_queue **queue)
{
	gt_hsa_hides_npus = true;

	int status = next_create_queue(agent, size, type, on_error, data, scratch_bytes,
				       shared_bytes, queue);

	gt_hsa_hides_npus = false;
	if (!status)
		stand_before(*queue);
	return status;
}

/*
 * HIP's way from ROCm 10 on. Some queues may be made though the call fails. The SDK replaces each
 * with one that can be intercepted, which lacks the priority and the mask that were asked for.
 */
static int create_queues(uint64_t agent, struct gt_hsa_queue_descriptor *descriptors,
			 uint32_t count)
{
	int status = next_create_queues(agent, descriptors, count);

	for (uint32_t i = 0; descriptors && i < count; i++) {
		const struct gt_hsa_queue_descriptor *made = &descriptors[i];

		if (!made->queue || made->engine != GT_HSA_ENGINE_COMPUTE)
			continue;
		if (made->priority != GT_HSA_NORMAL_PRIORITY)
			gt_hsa.amd->queue_set_priority(made->queue, made->priority);
		if (made->unit_mask_bits)
			gt_hsa.amd->queue_set_unit_mask(made->queue, made->unit_mask_bits,
							made->unit_mask);
		stand_before(made->queue);
	}
	return status;
}

static void wrap_creation(void)
{
	next_create_queue = gt_hsa.core->queue_create;
	gt_hsa.core->queue_create = create_queue;
	if (gt_hsa.amd->version.bytes >= sizeof(*gt_hsa.amd) && gt_hsa.amd->queues_create) {
		next_create_queues = gt_hsa.amd->queues_create;
		gt_hsa.amd->queues_create = create_queues;
	}
}

void gt_amd_watch_queues(bool gated)
{
	is_gated = gated;
	gt_hsa_take_tables(wrap_creation);
}
