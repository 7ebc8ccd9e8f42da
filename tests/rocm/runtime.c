/* The stand-in's HIP and roctx. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "inside.h"

#define MOST_KERNELS 256
#define HSA_CORE 1
#define HIP 5
#define MARKER 7
#define MARKER_CONTROL 8
#define GRAPH_BATCH 256

enum call {
	LAUNCH,
	SYNCHRONIZE,
	MEMCPY,
	DOORBELL,
	GRAPH_LAUNCH
};

static void event(int kind, int operation, int phase, void *payload)
{
	hsa_init();
	if (standin_sdk)
		standin_sdk->event(kind, operation, phase, payload);
}

int standin_gpu_count(void)
{
	int count = 0;

	hsa_init();
	while (standin_gpu(count))
		count++;
	return count;
}

const char *standin_gpu_chip(int gpu)
{
	return standin_gpu(gpu)->chip;
}

const char *standin_gpu_address(int gpu)
{
	return standin_gpu(gpu)->address;
}

static uint64_t address_of(uint64_t kernel_id)
{
	return 0x7000000 + 64 * kernel_id;
}

/* A kernel is loaded on a GPU at its first launch there. */
static uint64_t load(int gpu, const char *name)
{
	static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
	static struct {
		int gpu;
		char *symbol;
	} loaded[MOST_KERNELS];
	size_t length = strlen(name);
	uint64_t id = 1;

	pthread_mutex_lock(&loading);
	while (id < MOST_KERNELS - 1 && loaded[id].symbol &&
	       (loaded[id].gpu != gpu || strncmp(loaded[id].symbol, name, length) != 0 ||
		strcmp(loaded[id].symbol + length, ".kd") != 0))
		id++;
	if (!loaded[id].symbol && asprintf(&loaded[id].symbol, "%s.kd", name) > 0) {
		loaded[id].gpu = gpu;
		if (standin_sdk)
			standin_sdk->load(gpu, id, loaded[id].symbol, address_of(id));
	}
	pthread_mutex_unlock(&loading);
	return id;
}

/* gfx1250 has a packet of AMD's own, whose grid is in clusters of groups. */
static void put_shape(struct packet *packet, int gpu, const struct standin_kernel *kernel)
{
	const uint32_t *items = kernel->work_items, *group = kernel->group_size;

	for (size_t i = 0; i < 3; i++)
		PUT(packet, 4 + 2 * i, uint16_t, (uint16_t)group[i]);
	if (strcmp(standin_gpu(gpu)->chip, "gfx1250") != 0) {
		PUT(packet, 0, uint16_t, 0x1502);
		memcpy((char *)packet + 12, items, 12);
		return;
	}

	uint8_t cluster = items[0] / group[0] % 2 ? 1 : 2;

	PUT(packet, 0, uint32_t, 0x031500);
	PUT(packet, 12, uint32_t, items[0] / group[0] / cluster);
	PUT(packet, 16, uint16_t, (uint16_t)(items[1] / group[1]));
	PUT(packet, 18, uint16_t, (uint16_t)(items[2] / group[2]));
	PUT(packet, 20, uint32_t, 0x010100U | cluster);
}

static struct packet packet_of(int gpu, const struct standin_kernel *kernel)
{
	if (!kernel->name)
		return (struct packet){.type = PACKET_BARRIER};

	struct packet packet = {0};
	struct dispatch *dispatch = malloc(sizeof(*dispatch));
	uint64_t groups = 1, group_size = 1;

	*dispatch = (struct dispatch){.kernel = *kernel,
				      .gpu = gpu,
				      .kernel_id = load(gpu, kernel->name),
				      .counts_in_sq = standin_sdk && standin_sdk->may_count()};
	put_shape(&packet, gpu, kernel);
	PUT(&packet, 32, uint64_t, address_of(dispatch->kernel_id));
	for (size_t i = 0; i < 3; i++) {
		groups *=
			(kernel->work_items[i] + kernel->group_size[i] - 1) / kernel->group_size[i];
		group_size *= kernel->group_size[i];
	}

	uint64_t waves = groups * ((group_size - 1) / standin_gpu(gpu)->wave_size + 1);

	dispatch->kernel.work.waves = (double)waves;
	packet.dispatch = dispatch;
	return packet;
}

void standin_launch_all(int gpu, struct standin_stream stream, const struct standin_kernel *kernels,
			size_t count)
{
	const char *chosen = count > 1 ? getenv("DEBUG_HIP_GRAPH_BATCH_SIZE") : NULL;
	size_t batch = chosen ? strtoul(chosen, NULL, 10) : GRAPH_BATCH;
	struct packet *packets = malloc(count * sizeof(*packets));
	enum call call = count > 1 ? GRAPH_LAUNCH : LAUNCH;

	event(HIP, call, 1, NULL);
	if (!standin_gpu(gpu))
		standin_die("no such GPU");

	struct queue *queue = hsa_queue_of(gpu, stream.number, stream.wish);

	for (size_t i = 0; i < count; i++)
		packets[i] = packet_of(gpu, &kernels[i]);
	for (size_t first = 0; first < count; first += batch) {
		event(HSA_CORE, DOORBELL, 1, NULL);
		queue_write(queue, packets + first, count - first < batch ? count - first : batch);
		event(HSA_CORE, DOORBELL, 2, NULL);
	}
	event(HIP, call, 2, NULL);
	free(packets);
}

void standin_launch(int gpu, const struct standin_kernel *kernel)
{
	standin_launch_all(gpu, (struct standin_stream){.wish.priority = NORMAL_PRIORITY}, kernel,
			   1);
}

void standin_synchronize(void)
{
	event(HIP, SYNCHRONIZE, 1, NULL);
	queue_wait_until_idle();
	event(HIP, SYNCHRONIZE, 2, NULL);
}

/* It rings a doorbell outside any HIP call too, as the runtime's own threads do. */
void standin_copy(int gpu, uint64_t bytes)
{
	event(HIP, MEMCPY, 1, NULL);

	uint64_t begun = standin_now();

	if (standin_sdk)
		standin_sdk->copy(gpu, bytes, begun, standin_now());
	event(HIP, MEMCPY, 2, NULL);
	event(HSA_CORE, DOORBELL, 1, NULL);
	event(HSA_CORE, DOORBELL, 2, NULL);
}

uint64_t standin_roctx(int operation, const char *message, uint64_t id)
{
	static _Atomic uint64_t next_id = 700;
	uint64_t payload[4] = {sizeof(payload), message ? (uintptr_t)message : id};
	int kind = operation > 4 ? MARKER_CONTROL : MARKER;

	event(kind, operation % 5, 1, payload);
	payload[3] = next_id++;
	event(kind, operation % 5, 2, payload);
	return payload[3];
}
