/* From spool records to the run. Every number in a record is checked before it is used. */
#include "base/host.h"
#include "base/map.h"
#include "record/expected.h"
#include "record/intake.h"
#include "run/timeline.h"

/* A range's name in the run is its path, of which only the end is kept. */
#define LONGEST_PATH 4096
#define LATEST_NS (INT64_MAX / 2)
/* A link is a call's number with that of its back end in the low bits. */
#define BACKEND_BITS 4

struct taking {
	struct gt_intake *intake;
	struct gt_run *run;
	struct gt_writer *writer;
	struct gt_spool *spool;
	const struct gt_record *record;
	const char *texts[GT_RECORD_MOST_TEXTS];
};

static const char *or_null(const char *text)
{
	return *text ? text : NULL;
}

static bool take_attach(const struct taking *in)
{
	const struct gt_record_attach *record = in->record->body;
	struct gt_intake *intake = in->intake;
	const int64_t key[] = {intake->attempt, record->pid};
	ptrdiff_t known = gt_map_claim(&intake->process_positions, key, sizeof(key),
				       in->run->processes.count);

	if (known < 0) {
		known = (ptrdiff_t)in->run->processes.count;
		*GT_PUSH(in->run->processes) =
			(struct gt_process){record->pid, record->rank, intake->attempt,
					    gt_strdup(in->texts[1]), gt_strdup(gt_host().name)};
	}
	in->spool->process = (size_t)known;
	in->spool->backend = gt_backend_find(in->texts[0]);
	if (in->spool->backend)
		gt_strings_intern(&intake->attached, in->texts[0]);
	return in->spool->backend != NULL;
}

static bool take_property(const struct taking *in)
{
	const struct gt_record_property *record = in->record->body;
	struct gt_run *run = in->run;

	if (record->device >= in->spool->sources.count)
		return false;

	size_t device = run->sources.items[in->spool->sources.items[record->device]].device;

	gt_pairs_set(&run->devices.items[device].properties, in->texts[0], in->texts[1]);
	return true;
}

static bool take_resources(const struct taking *in)
{
	const struct gt_record_resources *record = in->record->body;

	if ((uint64_t)record->shape >= in->spool->kernels.count)
		return false;

	struct gt_kernel *kernel = &in->run->kernels.items[in->spool->kernels.items[record->shape]];

	gt_writer_touch_kernel(in->writer, in->spool->kernels.items[record->shape]);
	kernel->registers = record->registers;
	kernel->register_kinds = record->register_kinds;
	kernel->shared_bytes = record->shared_bytes;
	kernel->scratch_bytes = record->scratch_bytes;
	return true;
}

static bool take_readings(const struct taking *in, size_t source)
{
	const struct gt_record_launch *record = in->record->body;
	struct gt_intake *intake = in->intake;
	const char *next = (const char *)(record + 1);
	const char *end = (const char *)record + in->record->size;

	intake->readings.count = 0;
	for (uint32_t i = 0; i < record->reading_count; i++) {
		const struct gt_record_reading *head = (const void *)next;

		if ((size_t)(end - next) < sizeof(*head) || !head->instance_count ||
		    head->counter >= in->spool->counters.count ||
		    head->instance_count > ((size_t)(end - next) - sizeof(*head)) / sizeof(double))
			return false;

		const double *instances = (const void *)(head + 1);
		struct gt_reading reading = {in->spool->counters.items[head->counter], record->pass,
					     0, head->instance_count, instances};

		if (in->run->counters.items[reading.counter].source != source)
			return false;
		for (size_t instance = 0; instance < reading.instance_count; instance++)
			reading.value += instances[instance];
		*GT_PUSH(intake->readings) = reading;
		next = (const char *)(instances + reading.instance_count);
	}
	return true;
}

static bool take_caveat(const struct taking *in)
{
	const struct gt_record_caveat *record = in->record->body;
	const struct gt_spool *spool = in->spool;
	bool whole_device = record->shape == GT_UNKNOWN;

	if (record->device >= spool->sources.count || record->state >= GT_STATE_COUNT ||
	    (!whole_device && (uint64_t)record->shape >= spool->kernels.count))
		return false;
	gt_run_caveat(in->run, spool->sources.items[record->device],
		      whole_device ? GT_UNKNOWN : (int64_t)spool->kernels.items[record->shape],
		      or_null(in->texts[0]), (enum gt_state)record->state, in->texts[1]);
	return true;
}

static bool take_notice(const struct taking *in)
{
	const struct gt_record_notice *record = in->record->body;

	if (record->level >= GT_LEVEL_COUNT)
		return false;
	gt_run_notice(in->run, (enum gt_level)record->level, in->texts[0], "%s", in->texts[1]);
	return true;
}

static bool take_device(const struct taking *in)
{
	const struct gt_record_device *record = in->record->body;
	const struct gt_device device = {.index = GT_UNKNOWN,
					 .key = (char *)in->texts[0],
					 .vendor = (char *)in->texts[1],
					 .name = (char *)in->texts[2],
					 .arch = (char *)in->texts[3]};

	if (record->id != in->spool->sources.count)
		return false;
	*GT_PUSH(in->spool->sources) =
		gt_expected_source(&in->intake->expected->run, in->run, &device, in->spool->backend,
				   or_null(in->texts[4]));
	return true;
}

static bool take_name(const struct taking *in)
{
	const struct gt_record_name *record = in->record->body;

	if (record->id != in->spool->names.count + 1)
		return false;
	gt_strings_add(&in->spool->names, in->texts[0]);
	return true;
}

static const char *name_of(const struct gt_spool *spool, uint32_t id)
{
	return id && id <= spool->names.count ? spool->names.items[id - 1] : NULL;
}

static bool take_shape(const struct taking *in)
{
	const struct gt_record_shape *record = in->record->body;
	struct gt_spool *spool = in->spool;
	struct gt_kernel kernel = {.key = record->key,
				   .symbol = name_of(spool, record->key.name),
				   .code = name_of(spool, record->key.code),
				   GT_NO_RESOURCES};

	if (record->id != spool->kernels.count || !kernel.symbol ||
	    kernel.key.source >= spool->sources.count || (unsigned)kernel.key.kind >= GT_KIND_COUNT)
		return false;
	kernel.key.source = spool->sources.items[kernel.key.source];
	*GT_PUSH(spool->kernels) = gt_run_kernel(in->run, &kernel);
	return true;
}

static bool take_counter(const struct taking *in)
{
	const struct gt_record_counter *record = in->record->body;
	struct gt_spool *spool = in->spool;

	if (record->id != spool->counters.count || record->device >= spool->sources.count)
		return false;

	const struct gt_counter counter = {.name = (char *)in->texts[0],
					   .dimensions = (char *)or_null(in->texts[1]),
					   .source = spool->sources.items[record->device]};

	*GT_PUSH(spool->counters) =
		gt_expected_counter(&in->intake->expected->run, in->run, counter);
	return true;
}

static int64_t link_of(const struct gt_spool *spool, uint64_t call)
{
	uint64_t position = 0;

	while (gt_backends[position] != spool->backend)
		position++;
	return call ? (int64_t)((call << BACKEND_BITS | position) & INT64_MAX) : GT_UNKNOWN;
}

static int64_t range_of(const struct taking *in, uint64_t id)
{
	struct gt_spool_label *labels = in->spool->labels.items;

	if (!id || id > in->spool->labels.count)
		return GT_UNKNOWN;

	struct gt_spool_label *label = &labels[id - 1];

	if (label->range != GT_UNKNOWN)
		return label->range;

	char *path = gt_strdup(label->name);

	while ((id = labels[id - 1].parent) && strlen(path) < LONGEST_PATH) {
		char *longer = gt_format("%s/%s", labels[id - 1].name, path);

		free(path);
		path = longer;
	}
	label->range = (int64_t)gt_intern(&in->run->ranges, path);
	free(path);
	return label->range;
}

static bool take_launch(const struct taking *in)
{
	const struct gt_record_launch *record = in->record->body;
	struct gt_intake *intake = in->intake;

	if (record->shape >= in->spool->kernels.count || record->duration_ns < GT_UNKNOWN)
		return false;

	size_t position = in->spool->kernels.items[record->shape];
	const struct gt_key *key = &in->run->kernels.items[position].key;

	if (!take_readings(in, key->source))
		return false;

	struct gt_launch launch = {
		.kernel = position,
		.process = in->spool->process,
		.sequence = record->sequence,
		.queue = record->queue,
		.start_ns = record->start_ns,
		.range = range_of(in, record->range),
		.caller = gt_caller_in_run(&in->spool->callers, record->caller),
		.flags = record->flags | (intake->attempt ? GT_LAUNCH_REPEAT : 0),
		.reading_count = intake->readings.count,
		.readings = intake->readings.items,
	};

	gt_launch_restore_ns(&launch, record->duration_ns);
	in->spool->launch_count += !(record->flags & GT_LAUNCH_IN_GRAPH);
	intake->launch_count += !intake->attempt && key->kind != GT_GRAPH;
	if (in->writer->has_timeline && record->call)
		gt_write_link(in->writer, &launch, link_of(in->spool, record->call));
	if (intake->see_launch)
		intake->see_launch(intake->context, &launch);
	if (launch.flags & GT_LAUNCH_UNTIMED)
		launch.start_ns = GT_UNKNOWN;
	gt_write_launch(in->writer, &launch);
	return true;
}

static bool take_label(const struct taking *in)
{
	const struct gt_record_label *label = in->record->body;

	if (label->id != in->spool->labels.count + 1 || label->parent >= label->id)
		return false;
	*GT_PUSH(in->spool->labels) =
		(struct gt_spool_label){gt_strdup(in->texts[0]), label->parent, GT_UNKNOWN};
	return true;
}

static bool take_entries(const struct taking *in)
{
	const struct gt_record_entries *entries = in->record->body;
	int64_t range = range_of(in, entries->label);

	return range != GT_UNKNOWN &&
	       gt_run_enter(in->run, in->spool->process, (size_t)range, entries->count);
}

static bool take_frame(const struct taking *in)
{
	const struct gt_record_frame *frame = in->record->body;

	return gt_callers_take_frame(&in->spool->callers, in->run, frame, in->texts[0],
				     name_of(in->spool, frame->file));
}

static bool take_caller(const struct taking *in)
{
	return gt_callers_take(&in->spool->callers, in->run, &in->intake->code_files,
			       in->record->body, in->texts[0], in->texts[1]);
}

static bool take_thread(const struct taking *in)
{
	const struct gt_record_thread *thread = in->record->body;

	if (in->writer->has_timeline)
		gt_write_thread(in->writer, in->run->processes.items[in->spool->process].pid,
				thread->thread, in->texts[0]);
	return in->writer->has_timeline;
}

static bool take_span(const struct taking *in)
{
	const struct gt_record_interval *span = in->record->body;
	const struct gt_spool *spool = in->spool;
	bool on_device = span->kind == GT_SPAN_COPY;

	if (!in->writer->has_timeline || span->kind >= GT_SPAN_KIND_COUNT || !span->label ||
	    span->label > spool->labels.count || span->start_ns < 0 ||
	    span->end_ns < span->start_ns || span->end_ns >= LATEST_NS ||
	    (on_device && (uint64_t)span->device >= spool->sources.count))
		return false;
	gt_write_span(
		in->writer,
		&(struct gt_span){.kind = (enum gt_span_kind)span->kind,
				  .name = spool->labels.items[span->label - 1].name,
				  .process = (int64_t)spool->process,
				  .thread = span->thread,
				  .source = on_device ? (int64_t)spool->sources.items[span->device]
						      : GT_UNKNOWN,
				  .queue = span->queue,
				  .start_ns = span->start_ns,
				  .duration_ns = span->end_ns - span->start_ns,
				  .bytes = span->bytes,
				  .link = link_of(spool, span->call)});
	if (in->intake->see_call && span->kind == GT_SPAN_CALL)
		in->intake->see_call(in->intake->context, spool->pid, (pid_t)span->thread);
	return true;
}

static bool take_other_work(const struct taking *in)
{
	const struct gt_record_other_work *work = in->record->body;

	if (work->device >= in->spool->sources.count || work->start_ns < 0 ||
	    work->end_ns < work->start_ns || work->end_ns >= LATEST_NS)
		return false;
	if (in->intake->see_other_work)
		in->intake->see_other_work(in->intake->context,
					   in->spool->sources.items[work->device], work);
	return true;
}

static bool (*const takers[GT_RECORD_TYPE_COUNT])(const struct taking *in) = {
	[GT_RECORD_ATTACH] = take_attach,     [GT_RECORD_DEVICE] = take_device,
	[GT_RECORD_PROPERTY] = take_property, [GT_RECORD_NAME] = take_name,
	[GT_RECORD_SHAPE] = take_shape,       [GT_RECORD_RESOURCES] = take_resources,
	[GT_RECORD_COUNTER] = take_counter,   [GT_RECORD_LAUNCH] = take_launch,
	[GT_RECORD_CAVEAT] = take_caveat,     [GT_RECORD_NOTICE] = take_notice,
	[GT_RECORD_LABEL] = take_label,       [GT_RECORD_THREAD] = take_thread,
	[GT_RECORD_SPAN] = take_span,         [GT_RECORD_OTHER_WORK] = take_other_work,
	[GT_RECORD_FRAME] = take_frame,       [GT_RECORD_CALLER] = take_caller,
	[GT_RECORD_ENTRIES] = take_entries,
};

bool gt_intake_take(struct gt_intake *intake, struct gt_spool *spool,
		    const struct gt_record *record)
{
	struct taking in = {
		intake, &intake->recorder->run, &intake->recorder->writer, spool, record, {0}};

	if (!takers[record->type] || (!spool->backend && record->type != GT_RECORD_ATTACH))
		return false;
	return gt_record_unpack(record, in.texts) && takers[record->type](&in);
}

void gt_spool_free(struct gt_spool *spool)
{
	GT_EACH(label, spool->labels)
		free(label->name);
	gt_strings_free(&spool->names);
	gt_spool_callers_free(&spool->callers);
	free(spool->labels.items);
	free(spool->sources.items);
	free(spool->kernels.items);
	free(spool->counters.items);
	free(spool->path);
	free(spool);
}
