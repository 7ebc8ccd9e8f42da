/* The readings of the launch that is being imported, and their instances. */
#include "formats/in/sink.h"

static uint64_t hash_of(const char *text)
{
	uint64_t hash = UINT64_C(14695981039346656037);

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * UINT64_C(1099511628211);
	return hash;
}

static size_t counter_of(struct gt_sink *sink, struct gt_quantity *quantity)
{
	while (quantity->counters.count <= sink->current.source)
		*GT_PUSH(quantity->counters) = 0;

	size_t *counter = &quantity->counters.items[sink->current.source];

	if (!*counter)
		*counter = 1 + gt_run_counter(&sink->recorder.run,
					      &(struct gt_counter){.name = quantity->name,
								   .unit = quantity->unit,
								   .source = sink->current.source,
								   .ratio = quantity->ratio});
	return *counter - 1;
}

static struct gt_reading *add_reading(struct gt_sink *sink, struct gt_quantity *quantity,
				      gt_number value)
{
	struct gt_reading *reading =
		sink->current.readings.count < sink->current.readings.capacity
			? &sink->current.readings.items[sink->current.readings.count++]
			: GT_PUSH(sink->current.readings);

	*reading =
		(struct gt_reading){counter_of(sink, quantity), sink->current.pass, value, 1, NULL};
	quantity->launch = sink->launch_count;
	return reading;
}

static void add_instance(struct gt_sink *sink, const struct gt_quantity *quantity, gt_number value)
{
	struct gt_quantity *whole = quantity->whole;

	if (!whole->hidden)
		return;
	if (!whole->instances_seen++)
		*GT_PUSH(sink->current.wholes) = whole;
	whole->instances.items[quantity->instance] = (double)value;
	whole->pass = sink->current.pass;
}

bool gt_sink_value(struct gt_sink *sink, struct gt_quantity *quantity, gt_number value)
{
	if (quantity->launch == sink->launch_count)
		return false;
	if (quantity->part != sink->part) {
		quantity->part = sink->part;
		sink->parts.items[sink->part].signature += hash_of(quantity->name);
	}
	add_reading(sink, quantity, value);
	if (quantity->alias && quantity->alias->launch != sink->launch_count)
		add_reading(sink, quantity->alias, value);
	if (quantity->whole)
		add_instance(sink, quantity, value);
	return true;
}

/* Records the instances that `quantity` holds. */
static void add_vector(struct gt_sink *sink, struct gt_quantity *quantity)
{
	size_t count = quantity->instances.count, position = sink->current.readings.count;
	gt_number sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += quantity->instances.items[i];
	if (quantity->launch == sink->launch_count)
		return;
	if (quantity->hidden)
		add_reading(sink, quantity, sum);
	else
		gt_sink_value(sink, quantity, sum);

	struct gt_reading *reading = &sink->current.readings.items[position];
	struct gt_counter *counter = &sink->recorder.run.counters.items[reading->counter];

	if (count < 2)
		return;
	reading->instance_count = count;
	reading->instances = quantity->instances.items;
	if (!counter->dimensions)
		counter->dimensions = gt_format("INSTANCE=%zu", count);
}

void gt_sink_instances(struct gt_sink *sink, struct gt_quantity *quantity, const double *instances,
		       size_t count)
{
	if (quantity->launch == sink->launch_count)
		return;
	quantity->instances.count = 0;
	for (size_t i = 0; i < count; i++)
		*GT_PUSH(quantity->instances) = instances[i];
	add_vector(sink, quantity);
}

/*
 * NAME[0] to NAME[n] are also the counter NAME, but only if they are known to be all its
 * instances. Else its total would be false.
 */
static void add_whole(struct gt_sink *sink, struct gt_quantity *whole)
{
	const char *channels = gt_pairs_get(&gt_sink_device(sink)->properties, "l2_channels");

	sink->current.pass = whole->pass;
	if (whole->hidden && whole->instances_seen == whole->instances.count && channels &&
	    gt_starts_with(whole->name, "TCC_") &&
	    gt_read_whole(channels) == (int64_t)whole->instances.count)
		add_vector(sink, whole);
}

static int by_pass(const void *left, const void *right)
{
	const struct gt_reading *a = left, *b = right;

	return a->pass != b->pass ? (a->pass > b->pass) - (a->pass < b->pass)
				  : (a->counter > b->counter) - (a->counter < b->counter);
}

void gt_sink_finish_readings(struct gt_sink *sink)
{
	GT_EACH(whole, sink->current.wholes) {
		add_whole(sink, *whole);
		(*whole)->instances_seen = 0;
	}
	if (sink->current.wholes.count && sink->recorder.run.pass_count > 1)
		qsort(sink->current.readings.items, sink->current.readings.count,
		      sizeof(struct gt_reading), by_pass);
}
