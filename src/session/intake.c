/* From spool records to the run. Every number in a record is checked before it is used. */
#include <string.h>

#include "core/host.h"
#include "session/stage.h"

#define MOST_TEXTS 5

struct intake {
	struct gt_session *session;
	struct gt_spool *spool;
	const struct gt_record *record;
	const char *texts[MOST_TEXTS];
};

static const char *or_null(const char *text)
{
	return *text ? text : NULL;
}

static bool take_attach(const struct intake *in)
{
	const struct gt_record_attach *record = in->record->body;
	struct gt_session *session = in->session;
	const int64_t key[] = {session->attempt, record->pid};
	ptrdiff_t known = gt_map_claim(&session->process_positions, key, sizeof(key),
				       session->run.processes.count);

	if (known < 0) {
		known = (ptrdiff_t)session->run.processes.count;
		*GT_PUSH(session->run.processes) =
			(struct gt_process){record->pid, record->rank, session->attempt,
					    gt_strdup(in->texts[1]), gt_strdup(gt_host().name)};
	}
	in->spool->process = (size_t)known;
	in->spool->backend = gt_backend_find(in->texts[0]);
	if (in->spool->backend)
		gt_strings_intern(&session->attached, in->texts[0]);
	return in->spool->backend != NULL;
}

static bool take_device(const struct intake *in)
{
	const struct gt_record_device *record = in->record->body;
	struct gt_session *session = in->session;
	const struct gt_device *probed = gt_machine_find(&session->machine, in->texts[0]);
	const char *backend = in->spool->backend->name, *chip = or_null(in->texts[4]);

	if (record->id != in->spool->sources.count)
		return false;
	if (probed)
		gt_run_device(&session->run, probed);
	GT_EACH(source, session->machine.sources)
		if (probed && !chip && source->device == (size_t)probed->index &&
		    gt_same(source->backend, backend))
			chip = source->chip;

	size_t device =
		gt_run_device(&session->run, &(struct gt_device){.index = GT_UNKNOWN,
								 .key = (char *)in->texts[0],
								 .vendor = (char *)in->texts[1],
								 .name = (char *)in->texts[2],
								 .arch = (char *)in->texts[3]});

	*GT_PUSH(in->spool->sources) = gt_run_source(&session->run, device, backend, chip);
	return true;
}

static bool take_property(const struct intake *in)
{
	const struct gt_record_property *record = in->record->body;
	struct gt_run *run = &in->session->run;

	if (record->device >= in->spool->sources.count)
		return false;

	size_t device = run->sources.items[in->spool->sources.items[record->device]].device;

	gt_pairs_set(&run->devices.items[device].properties, in->texts[0], in->texts[1]);
	return true;
}

static bool take_name(const struct intake *in)
{
	const struct gt_record_name *record = in->record->body;

	if (record->id != in->spool->names.count)
		return false;
	gt_strings_add(&in->spool->names, in->texts[0]);
	return true;
}

static bool take_shape(const struct intake *in)
{
	const struct gt_record_shape *record = in->record->body;
	struct gt_spool *spool = in->spool;

	if (record->id != spool->kernels.count || record->name >= spool->names.count ||
	    record->device >= spool->sources.count || record->kind >= GT_KIND_COUNT)
		return false;

	struct gt_kernel kernel = {.symbol = spool->names.items[record->name],
				   .kind = (enum gt_kind)record->kind,
				   .source = spool->sources.items[record->device],
				   .registers = GT_UNKNOWN,
				   .shared_bytes = GT_UNKNOWN,
				   .scratch_bytes = GT_UNKNOWN};

	memcpy(kernel.work_items, record->work_items, sizeof(kernel.work_items));
	memcpy(kernel.group_size, record->group_size, sizeof(kernel.group_size));
	*GT_PUSH(spool->kernels) = gt_run_kernel(&in->session->run, &kernel);
	return true;
}

static bool take_resources(const struct intake *in)
{
	const struct gt_record_resources *record = in->record->body;

	if ((uint64_t)record->shape >= in->spool->kernels.count)
		return false;

	struct gt_kernel *kernel =
		&in->session->run.kernels.items[in->spool->kernels.items[record->shape]];

	kernel->registers = record->registers;
	kernel->shared_bytes = record->shared_bytes;
	kernel->scratch_bytes = record->scratch_bytes;
	return true;
}

static bool take_counter(const struct intake *in)
{
	const struct gt_record_counter *record = in->record->body;
	struct gt_spool *spool = in->spool;
	struct gt_run *run = &in->session->run;

	if (record->id != spool->counters.count || record->device >= spool->sources.count)
		return false;

	size_t source = spool->sources.items[record->device];
	const struct gt_target *target =
		gt_session_target(in->session, spool->backend, run->sources.items[source].chip);
	const struct gt_metric *metric =
		target && target->catalog ? gt_catalog_find(target->catalog, in->texts[0]) : NULL;

	*GT_PUSH(spool->counters) = gt_run_counter(
		run, &(struct gt_counter){.name = (char *)in->texts[0],
					  .unit = metric ? metric->unit : NULL,
					  .dimensions = (char *)or_null(in->texts[1]),
					  .source = source,
					  .ratio = metric && metric->ratio});
	return true;
}

static bool take_readings(const struct intake *in, size_t source)
{
	const struct gt_record_launch *record = in->record->body;
	struct gt_session *session = in->session;
	const char *next = (const char *)(record + 1);
	const char *end = (const char *)record + in->record->size;

	session->readings.count = 0;
	for (uint32_t i = 0; i < record->reading_count; i++) {
		const struct gt_record_reading *head = (const void *)next;

		if ((size_t)(end - next) < sizeof(*head) || !head->instance_count ||
		    head->counter >= in->spool->counters.count ||
		    head->instance_count > ((size_t)(end - next) - sizeof(*head)) / sizeof(double))
			return false;

		const double *instances = (const void *)(head + 1);
		struct gt_reading reading = {in->spool->counters.items[head->counter], record->pass,
					     0, head->instance_count, instances};

		if (session->run.counters.items[reading.counter].source != source)
			return false;
		for (size_t instance = 0; instance < reading.instance_count; instance++)
			reading.value += instances[instance];
		*GT_PUSH(session->readings) = reading;
		next = (const char *)(instances + reading.instance_count);
	}
	return true;
}

static bool take_launch(const struct intake *in)
{
	const struct gt_record_launch *record = in->record->body;
	struct gt_session *session = in->session;

	if (record->shape >= in->spool->kernels.count || record->duration_ns < GT_UNKNOWN)
		return false;

	size_t position = in->spool->kernels.items[record->shape];
	const struct gt_kernel *kernel = &session->run.kernels.items[position];

	if (!take_readings(in, kernel->source))
		return false;

	struct gt_launch launch = {
		.kernel = position,
		.process = in->spool->process,
		.sequence = record->sequence,
		.queue = record->queue,
		.start_ns = record->start_ns,
		.range = GT_UNKNOWN,
		.flags = record->flags | (session->attempt ? GT_LAUNCH_REPEAT : 0),
		.reading_count = session->readings.count,
		.readings = session->readings.items,
	};

	gt_launch_restore_ns(&launch, record->duration_ns);
	in->spool->launch_count += !(record->flags & GT_LAUNCH_IN_GRAPH);

	bool is_new = !session->attempt && kernel->kind != GT_GRAPH;

	gt_stages_complete(session, in->spool, record, &launch);
	if (!gt_stages_launch(session, &launch))
		return true;
	session->launch_count += is_new;
	if (launch.flags & GT_LAUNCH_SPARED)
		launch.start_ns = GT_UNKNOWN;
	if (!session->write_failure && gt_runfile_add_launch(session->writer, &launch))
		session->write_failure = gt_strdup(gt_error());
	return true;
}

static bool take_caveat(const struct intake *in)
{
	const struct gt_record_caveat *record = in->record->body;
	const struct gt_spool *spool = in->spool;
	bool whole_device = record->shape == GT_UNKNOWN;

	if (record->device >= spool->sources.count || record->state >= GT_STATE_COUNT ||
	    (!whole_device && (uint64_t)record->shape >= spool->kernels.count))
		return false;
	gt_run_caveat(&in->session->run, spool->sources.items[record->device],
		      whole_device ? GT_UNKNOWN : (int64_t)spool->kernels.items[record->shape],
		      or_null(in->texts[0]), (enum gt_state)record->state, in->texts[1]);
	return true;
}

static bool take_notice(const struct intake *in)
{
	const struct gt_record_notice *record = in->record->body;

	if (record->level >= GT_LEVEL_COUNT)
		return false;
	gt_run_notice(&in->session->run, (enum gt_level)record->level, in->texts[0], "%s",
		      in->texts[1]);
	return true;
}

static const struct {
	size_t size, text_count;
	bool (*take)(const struct intake *in);
} kinds[GT_RECORD_TYPE_COUNT] = {
	[GT_RECORD_ATTACH] = {sizeof(struct gt_record_attach), 2, take_attach},
	[GT_RECORD_DEVICE] = {sizeof(struct gt_record_device), 5, take_device},
	[GT_RECORD_PROPERTY] = {sizeof(struct gt_record_property), 2, take_property},
	[GT_RECORD_NAME] = {sizeof(struct gt_record_name), 1, take_name},
	[GT_RECORD_SHAPE] = {sizeof(struct gt_record_shape), 0, take_shape},
	[GT_RECORD_RESOURCES] = {sizeof(struct gt_record_resources), 0, take_resources},
	[GT_RECORD_COUNTER] = {sizeof(struct gt_record_counter), 2, take_counter},
	[GT_RECORD_LAUNCH] = {sizeof(struct gt_record_launch), 0, take_launch},
	[GT_RECORD_CAVEAT] = {sizeof(struct gt_record_caveat), 2, take_caveat},
	[GT_RECORD_NOTICE] = {sizeof(struct gt_record_notice), 2, take_notice},
};

bool gt_session_take(struct gt_session *session, struct gt_spool *spool,
		     const struct gt_record *record)
{
	struct intake in = {session, spool, record, {0}};

	if (!spool->backend && record->type != GT_RECORD_ATTACH)
		return false;
	if (!kinds[record->type].take)
		return gt_stages_record(session, spool, record);
	return gt_record_unpack(record, kinds[record->type].size, in.texts,
				kinds[record->type].text_count) &&
	       kinds[record->type].take(&in);
}
