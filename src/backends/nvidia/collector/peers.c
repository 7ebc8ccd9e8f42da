/* An event behind the last such launch of each stream tells when they have all ended. */
#include <pthread.h>
#include <unistd.h>

#include "backends/nvidia/api.h"
#include "backends/nvidia/collector/collector.h"
#include "guest/allowance.h"

#define MOST_STREAMS 256
#define NAP_US 1000
#define MOST_NAPS 250

struct peer {
	CUcontext context; /* NULL for a free place */
	CUstream stream;
	CUevent event;
	bool in_flight;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct peer peers[MOST_STREAMS];
static size_t peer_count;
static bool lost_track, in_graphs;
/* Two seconds of waiting at first, and then 1% of the time. */
static struct gt_allowance naps = {.burst = 2000, .every_ns = 100 * GT_NS_PER_MS};

static bool is_in_flight(struct peer *peer)
{
	peer->in_flight =
		peer->in_flight && gt_nv.cuEventQuery(peer->event) == CUDA_ERROR_NOT_READY;
	return peer->in_flight;
}

static struct peer *find_place(CUcontext context, CUstream stream)
{
	struct peer *idle = NULL;

	for (struct peer *peer = peers; peer < peers + peer_count; peer++) {
		/* The per-thread handle names another stream in each thread. */
		if (peer->context == context && peer->stream == stream &&
		    stream != CU_STREAM_PER_THREAD)
			return peer;
		if (!peer->context || (peer->context == context && !peer->in_flight))
			idle = peer;
	}
	if (idle)
		return idle;
	return peer_count < MOST_STREAMS ? &peers[peer_count++] : NULL;
}

void gt_peers_follow(CUcontext context, CUstream stream)
{
	pthread_mutex_lock(&lock);

	struct peer *peer = find_place(context, stream);

	if (peer && !peer->context && !gt_nv.cuEventCreate(&peer->event, CU_EVENT_DISABLE_TIMING))
		peer->context = context;
	if (peer && peer->context && !gt_nv.cuEventRecord(peer->event, stream)) {
		peer->stream = stream;
		peer->in_flight = true;
	} else if (!lost_track) {
		lost_track = true;
		gt_collect_notice(
			GT_WARNING, "counting-stopped",
			"kernels that wait for other processes ran on more streams than "
			"gputally can follow, so later launches were timed but not counted");
	}
	pthread_mutex_unlock(&lock);
}

static bool all_have_ended(void)
{
	bool ended = !lost_track;

	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < peer_count && ended; i++)
		ended = !is_in_flight(&peers[i]);
	pthread_mutex_unlock(&lock);
	return ended;
}

bool gt_peers_are_quiet(void)
{
	for (int nap = 0; !all_have_ended(); nap++) {
		if (lost_track || nap == MOST_NAPS || !gt_allowance_take(&naps))
			return false;
		usleep(NAP_US);
	}
	return true;
}

void gt_peers_forget_context(CUcontext context)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < peer_count; i++)
		if (peers[i].context == context)
			peers[i] = (struct peer){0};
	pthread_mutex_unlock(&lock);
}

void gt_peers_seen_in_graph(void)
{
	__atomic_store_n(&in_graphs, true, __ATOMIC_RELAXED);
}

bool gt_peers_are_in_graphs(void)
{
	return __atomic_load_n(&in_graphs, __ATOMIC_RELAXED);
}
