/*
 * Counting may cost --overhead of the run's time, and all its processes draw on that one account.
 * The less a count would tell, the more it must leave for others.
 */
#include "guest/budget.h"

#include <stdlib.h>

#include "base/shared/clock.h"
#include "base/shared/hash_bytes.h"
#include "guest/internal.h"
#include "guest/spread.h"
#include "guest/trace.h"

/* A run starts with what this much time would earn, and with a part more for each further pass. */
#define ADVANCE_NS 50e9
#define ADVANCE_FOR_A_PASS 0.2
#define FREE_SWITCHES_PER_PASS 2
/* A pass that is dear to change ends when this many launches in a row had no use for it. */
#define PATIENCE_IN_LAUNCHES 12
/* A program with more shapes makes them up as it goes, as when a cache grows with each token. */
#define MANY_SHAPES 256
#define MOST_PASSES 64
/* For a back end that does not say what a counted launch costs. */
#define USUAL_COST_NS 100000

/* The share of the advance that must be left. */
static const double reserves[] = {[GT_ROUTINE] = 0.6, [GT_NEW_VARIANT] = 0.1, [GT_FIRST_COUNT] = 0};

static struct gt_collect_shape **spread_shapes; /* by id, or NULL */
static size_t spread_capacity, spread_count, most_passes = 1;
static _Thread_local const struct gt_collect_name *predecessor;

void gt_budget_init(struct gt_collect_device *device)
{
	device->free_switches = FREE_SWITCHES_PER_PASS * device->pass_count;
	device->launch_cost_ns = USUAL_COST_NS;
	most_passes = device->pass_count > most_passes ? device->pass_count : most_passes;
}

bool gt_budget_counts_every_launch(void)
{
	return gt_collector.per_kernel == GT_EVERY_LAUNCH;
}

bool gt_budget_takes_extras(void)
{
	return gt_collector.per_kernel == GT_SPREAD_LAUNCHES &&
	       gt_collector.only_pass == GT_UNKNOWN;
}

bool gt_budget_spares_timers(void)
{
	return gt_collector.spares_timers;
}

uint64_t gt_budget_context(const struct gt_collect_shape *shape)
{
	pthread_mutex_lock(&gt_collector.lock);

	const struct gt_spread *spread = shape->spread;
	uint64_t hash = spread && spread->context < GT_MOST_CONTEXTS
				? spread->contexts[spread->context].hash
				: 0;

	pthread_mutex_unlock(&gt_collector.lock);
	return hash;
}

void gt_budget_charge(int64_t ns)
{
	if (ns > 0)
		__atomic_fetch_add(&gt_collector.page->spent_ns, ns, __ATOMIC_RELAXED);
}

void gt_budget_charge_setup(int64_t ns)
{
	__atomic_fetch_add(&gt_collector.page->setup_ns, ns, __ATOMIC_RELAXED);
}

static bool leaves(double reserve, int64_t ns)
{
	const struct gt_control_page *page = gt_collector.page;
	double share = (double)gt_collector.overhead_ppm / 1e6;
	double advance = share * ADVANCE_NS * (1 + ADVANCE_FOR_A_PASS * (double)(most_passes - 1));
	int64_t spent = __atomic_load_n(&page->spent_ns, __ATOMIC_RELAXED);
	int64_t own_ns = gt_now_ns() - page->started_ns - spent;

	return gt_collector.overhead_ppm < 0 ||
	       advance + share * (double)(own_ns > 0 ? own_ns : 0) - (double)(spent + ns) >
		       reserve * advance;
}

bool gt_budget_affords(int64_t ns)
{
	return gt_collector.overhead_ppm && leaves(0, ns);
}

static bool spreads(const struct gt_collect_device *device)
{
	return gt_collector.per_kernel == GT_SPREAD_LAUNCHES && !device->counts_freely;
}

static uint64_t passes_of(const struct gt_collect_shape *shape)
{
	uint64_t passes = 0;

	for (size_t pass = 0; pass < shape->device->pass_count && pass < MOST_PASSES; pass++)
		passes |= (uint64_t)gt_quota_allows(shape, pass) << pass;
	return passes;
}

static struct gt_spread *spread_of(struct gt_collect_shape *shape)
{
	if (shape->spread)
		return shape->spread;
	if (shape->id >= spread_capacity) {
		size_t capacity = 2 * (size_t)shape->id + 64;
		struct gt_collect_shape **grown = (struct gt_collect_shape **)reallocarray(
			(void *)spread_shapes, capacity, sizeof(struct gt_collect_shape *));

		if (!grown)
			return NULL;
		for (spread_shapes = grown; spread_capacity < capacity; spread_capacity++)
			spread_shapes[spread_capacity] = NULL;
	}
	spread_shapes[shape->id] = shape;
	spread_count++;
	return shape->spread = calloc(1, sizeof(*shape->spread) +
						 shape->device->pass_count * sizeof(uint64_t));
}

static bool can_afford(struct gt_collect_shape *shape, enum gt_need_level level)
{
	struct gt_collect_device *device = shape->device;

	/* Another process may have used everything up, and this one would get nothing at all. */
	if (!device->useful_counts)
		return gt_collector.overhead_ppm != 0;
	if (spread_count > MANY_SHAPES && !shape->spread->sought &&
	    shape->spread->launches < MANY_SHAPES)
		level = GT_ROUTINE;
	if (leaves(reserves[level], device->launch_cost_ns))
		return true;
	if (level > GT_ROUTINE && !device->ran_short) {
		device->ran_short = true;
		gt_spool_write(&gt_collector.spool, GT_RECORD_NOTICE,
			       &(struct gt_record_notice){GT_INFO},
			       (const char *[]){"budget-spent",
						"some launches were not counted, to stay within "
						"--overhead; a larger one counts more"});
	}
	return false;
}

/* The current pass if it will do, or else the next one that will, once a change is worth it. */
static int choose_among(const struct gt_collect_shape *shape, uint64_t passes)
{
	struct gt_collect_device *device = shape->device;
	uint64_t from_current = passes >> device->booked_pass << device->booked_pass;
	int pass = __builtin_ctzll(from_current ? from_current : passes);

	if (device->switches_freely || pass == (int)device->booked_pass || !shape->spread->booked ||
	    device->launches_unwanted >= PATIENCE_IN_LAUNCHES)
		return pass;
	if (!device->free_switches)
		return GT_NO_PASS;
	device->free_switches--;
	return pass;
}

static void consider(struct gt_collect_shape *shape, uint64_t arguments)
{
	struct gt_collect_device *device = shape->device;
	const uint64_t context[] = {arguments, predecessor ? gt_name_id(predecessor) : 0,
				    gt_label_id(gt_range_current())};
	uint64_t passes = passes_of(shape);
	struct gt_spread *spread = passes ? spread_of(shape) : NULL;

	predecessor = shape->name;
	if (!spread)
		return;

	struct gt_wish wish =
		gt_spread_wish(spread, passes, gt_hash_bytes(0, context, sizeof(context)));
	int pass = wish.level && shape->owed_count < GT_MOST_OWED && can_afford(shape, wish.level)
			   ? choose_among(shape, wish.passes)
			   : GT_NO_PASS;

	device->launches_unwanted = pass == GT_NO_PASS ? device->launches_unwanted + 1 : 0;
	if (pass == GT_NO_PASS)
		return;
	gt_spread_book(spread, pass);
	device->booked_pass = (size_t)pass;
	device->useful_counts++;
	shape->owed[shape->owed_count++] = (uint8_t)pass;
}

bool gt_budget_wants(struct gt_collect_shape *shape, uint64_t arguments)
{
	pthread_mutex_lock(&gt_collector.lock);
	if (spreads(shape->device))
		consider(shape, arguments);

	bool wanted = spreads(shape->device) ? shape->owed_count : gt_quota_is_open(shape);

	pthread_mutex_unlock(&gt_collector.lock);
	return wanted;
}

static int take_owed(struct gt_collect_shape *shape)
{
	int pass = shape->owed_count ? shape->owed[0] : GT_NO_PASS;

	if (shape->owed_count)
		memmove(shape->owed, shape->owed + 1, --shape->owed_count);
	return pass;
}

static void note_taken(struct gt_collect_shape *shape, int pass)
{
	shape->counted[pass]++;
	gt_budget_charge(shape->device->counts_freely ? 0 : shape->device->launch_cost_ns);
}

int gt_budget_take(struct gt_collect_shape *shape)
{
	struct gt_collect_device *device = shape->device;

	pthread_mutex_lock(&gt_collector.lock);

	int pass = spreads(device) ? take_owed(shape) : gt_quota_choose(shape);

	if (pass != GT_NO_PASS) {
		note_taken(shape, pass);
		device->current_pass = (size_t)pass;
		device->current_kind = shape->kind;
	}
	pthread_mutex_unlock(&gt_collector.lock);
	return pass;
}

int gt_budget_take_pass(struct gt_collect_shape *shape, int pass)
{
	pthread_mutex_lock(&gt_collector.lock);

	bool taken = gt_quota_allows(shape, (size_t)pass) &&
		     (!spreads(shape->device) || take_owed(shape) != GT_NO_PASS);

	if (taken)
		note_taken(shape, pass);
	pthread_mutex_unlock(&gt_collector.lock);
	return taken ? pass : GT_NO_PASS;
}

static void prefer(struct gt_collect_device *device, int pass, uint64_t launches_unwanted)
{
	pthread_mutex_lock(&gt_collector.lock);
	device->booked_pass = (size_t)pass % MOST_PASSES;
	device->launches_unwanted = launches_unwanted;
	pthread_mutex_unlock(&gt_collector.lock);
}

void gt_budget_suggest_pass(struct gt_collect_device *device, int pass)
{
	prefer(device, pass, PATIENCE_IN_LAUNCHES);
}

void gt_budget_keep_pass(struct gt_collect_device *device, int pass)
{
	prefer(device, pass, 0);
}

void gt_budget_learn(const struct gt_record_launch *launch)
{
	struct gt_collect_shape *shape =
		launch->shape < spread_capacity ? spread_shapes[launch->shape] : NULL;

	/* Each run of the program must choose the same launches, whatever they take. */
	if (!shape || !shape->spread || launch->duration_ns < 0 ||
	    launch->flags & GT_LAUNCH_IN_GRAPH || gt_collector.only_pass != GT_UNKNOWN)
		return;
	gt_spread_learn(shape->spread, passes_of(shape),
			launch->reading_count ? (int)(launch->pass % shape->device->pass_count)
					      : GT_NO_PASS,
			launch->duration_ns);
}
