#include "formats/rocprof/v1.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/csv_writer.h"
#include "base/json_writer.h"
#include "base/map.h"
#include "metrics/catalog.h"
#include "metrics/definitions.h"

#define FIRST_GPU_LANE 6

static void put_header(FILE *out, const struct gt_rocprof_rows *source, enum gt_v1_times times)
{
	GT_AUTO_STRINGS struct gt_strings names = {0};

	gt_strings_split(&names,
			 "Index KernelName gpu-id queue-id queue-index pid tid grd wgr lds scr "
			 "arch_vgpr accum_vgpr sgpr wave_size sig obj",
			 " ");
	GT_EACH(counter, source->job->counters)
		gt_strings_add(&names, counter->name);
	if (times)
		gt_strings_split(&names, "DispatchNs BeginNs EndNs CompleteNs", " ");
	if (times == GT_V1_DURATIONS)
		gt_strings_add(&names, "DurationNs");
	if (source->with_axes)
		gt_strings_split(&names,
				 "Grid_Size_X Grid_Size_Y Grid_Size_Z Workgroup_Size_X "
				 "Workgroup_Size_Y Workgroup_Size_Z",
				 " ");
	if (gt_rocprof_state(&source->file->run, NULL))
		gt_strings_add(&names, GT_STATE_COLUMN);
	GT_EACH(name, names) {
		fputs(name == names.items ? "" : ",", out);
		if (times == GT_V1_DURATIONS || strpbrk(*name, ",\"\n") || strchr("=+-@", **name))
			gt_put_quoted(out, *name);
		else
			fputs(*name, out);
	}
	fputc('\n', out);
}

/* For each column, whether it is a raw counter, which has no decimals. */
static bool *find_raw(const struct gt_job *job)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog = gt_catalog_open("gfx");
	bool *raw = gt_alloc(job->counters.count, sizeof(*raw));

	for (size_t i = 0; catalog && i < job->counters.count; i++) {
		const char *name = job->counters.items[i].name;
		const struct gt_metric *metric = gt_catalog_find(catalog, name);

		raw[i] = !metric || metric->kind == GT_METRIC_COUNTER || strpbrk(name, "[:");
	}
	return raw;
}

static int64_t wave_size(const struct gt_device *device)
{
	const char *text = gt_pairs_get(&device->properties, "wave_size");
	int64_t size;

	if (!text)
		text = gt_pairs_get(&device->properties, "wave_front_size");
	return text && gt_parse_count(text, &size) == 0 ? size : 0;
}

/* Its place among the launches of its queue. */
static int64_t queue_index(struct gt_map **counts, const struct gt_dispatch *dispatch)
{
	const int64_t key[] = {dispatch->row.pid, dispatch->agent, dispatch->queue};
	void **slot = gt_map_slot(counts, key, sizeof(key));

	if (!*slot)
		*slot = gt_alloc(1, sizeof(int64_t));
	return (*(int64_t *)*slot)++;
}

static void put_launch(FILE *out, const struct gt_dispatch *dispatch, int64_t place)
{
	fprintf(out, "%" PRId64 ",", dispatch->index);
	gt_put_quoted(out, dispatch->name);
	fprintf(out,
		",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRIu64 ",%" PRIu64
		",%" PRId64 ",%" PRId64 ",%d,%d,%d,%" PRId64 ",0x0,0x0",
		dispatch->agent, dispatch->queue, place, dispatch->row.pid, dispatch->thread,
		dispatch->work_items, dispatch->group_size, dispatch->shared_bytes,
		dispatch->scratch_bytes, dispatch->registers.vector,
		dispatch->registers.accumulator, dispatch->registers.scalar,
		wave_size(dispatch->row.device));
}

static void put_times(FILE *out, const struct gt_dispatch *dispatch, enum gt_v1_times times)
{
	const int64_t stamps[] = {dispatch->call_ns, dispatch->start_ns, dispatch->end_ns,
				  dispatch->end_ns};

	for (size_t i = 0; times && i < GT_COUNT(stamps); i++)
		gt_put_cell(out, stamps[i]);
	if (times == GT_V1_DURATIONS)
		gt_put_cell(out, dispatch->row.time.timed && isfinite(dispatch->row.time.mean)
					 ? (int64_t)dispatch->row.time.mean
					 : GT_UNKNOWN);
}

/* What rocprof has no column for comes last. */
static void put_additions(FILE *out, const struct gt_rocprof_rows *source, const struct gt_row *row)
{
	const struct gt_run *run = &source->file->run;

	for (size_t i = 0; source->with_axes && i < 6; i++)
		fprintf(out, ",%" PRIu64, i < 3 ? row->work_items[i] : row->group_size[i - 3]);
	if (gt_rocprof_state(run, NULL))
		fprintf(out, ",%s", gt_or(gt_rocprof_state(run, row->device), ""));
	fputc('\n', out);
}

int64_t gt_v1_write_results(FILE *out, const struct gt_rocprof_rows *source, enum gt_v1_times times)
{
	struct gt_dispatches *dispatches = gt_dispatches_open(source, true);
	struct gt_dispatch dispatch;
	struct gt_map *queues = NULL;
	GT_AUTO_FREE bool *raw = find_raw(source->job);
	int result = dispatches ? 1 : -1;
	int64_t rows = 0;

	put_header(out, source, times);
	for (; result > 0 && (result = gt_dispatches_next(dispatches, &dispatch)) > 0; rows++) {
		put_launch(out, &dispatch, queue_index(&queues, &dispatch));
		for (size_t i = 0; i < source->job->counters.count; i++) {
			gt_number value = gt_dispatches_value(dispatches, i);

			if (isnan(value))
				fputc(',', out);
			else
				fprintf(out, ",%.*Lf", raw[i] && value == floorl(value) ? 0 : 10,
					value);
		}
		put_times(out, &dispatch, times);
		put_additions(out, source, &dispatch.row);
	}
	gt_dispatches_close(dispatches);
	gt_map_free(&queues, free);
	return result < 0 ? -1 : rows;
}

struct summing {
	struct gt_totals totals;
	enum gt_domain domain;
};

static const char *span_name(const struct gt_span *span)
{
	const char *direction = span->kind == GT_SPAN_COPY ? gt_copy_direction(span) : NULL;

	if (!direction)
		return span->name;
	if (*direction == 'H')
		return gt_ends_with(direction, "HOST") ? "CopyHostToHost" : "CopyHostToDevice";
	return gt_ends_with(direction, "HOST") ? "CopyDeviceToHost" : "CopyDeviceToDevice";
}

static void add_span(void *context, const struct gt_span *span)
{
	struct summing *summing = context;

	if (gt_span_domain(span) == summing->domain && span->duration_ns != GT_UNKNOWN)
		gt_totals_add_time(&summing->totals, span_name(span), span->duration_ns);
}

int64_t gt_v1_write_stats(FILE *out, const struct gt_rocprof_rows *source, enum gt_domain domain)
{
	struct summing summing = {.domain = domain};
	struct gt_totals *totals = &summing.totals;
	int failed = domain == GT_DOMAIN_KERNEL ? gt_totals_add_kernels(totals, source, true, NULL)
						: gt_rocprof_spans(source, add_span, &summing);
	int64_t rows = (int64_t)totals->count;

	gt_totals_sort(totals);
	fputs("\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\"\n", out);
	GT_EACH(total, *totals) {
		struct gt_label share = gt_exact(totals->ns ? 100 * total->ns / totals->ns : 0);

		gt_put_quoted(out, total->name);
		fprintf(out, ",%" PRId64 ",%.0Lf,%.0Lf,%s%s\n", total->count, total->ns,
			floorl(total->ns / (gt_number)total->count), share.text,
			strpbrk(share.text, ".e") ? "" : ".0");
	}
	gt_totals_free(totals);
	return failed ? -1 : rows;
}

struct tracing {
	struct gt_json json;
	const bool *wanted;
	int64_t events;
};

static void put_lane(struct gt_json *json, int64_t lane, const char *name)
{
	gt_json_open(json, NULL, '{');
	gt_json_open(json, "args", '{');
	gt_json_text(json, "name", name);
	gt_json_close(json, '}');
	gt_json_text(json, "ph", "M");
	gt_json_integer(json, "pid", lane);
	gt_json_text(json, "name", "process_name");
	gt_json_close(json, '}');
}

/* Every number is in a string, and times are whole microseconds. */
static void put_event(struct tracing *tracing, const char *name, int64_t lane, int64_t thread,
		      int64_t start_ns, int64_t duration_ns)
{
	struct gt_json *json = &tracing->json;

	gt_json_open(json, NULL, '{');
	gt_json_text(json, "ph", "X");
	gt_json_text(json, "name", name);
	gt_json_integer(json, "pid", lane);
	gt_json_integer(json, "tid", thread < 0 ? 0 : thread);
	gt_json_text(json, "ts", gt_exact(floorl((gt_number)start_ns / 1000)).text);
	gt_json_text(json, "dur", gt_exact(fmaxl(floorl((gt_number)duration_ns / 1000), 1)).text);
	gt_json_open(json, "args", '{');
	gt_json_text(json, lane >= FIRST_GPU_LANE ? "KernelName" : "Name", name);
	gt_json_text(json, "BeginNs", gt_exact((gt_number)start_ns).text);
	gt_json_text(json, "EndNs", gt_exact((gt_number)(start_ns + duration_ns)).text);
	gt_json_text(json, "DurationNs", gt_exact((gt_number)duration_ns).text);
	gt_json_close(json, '}');
	gt_json_close(json, '}');
	tracing->events++;
}

static const struct {
	int64_t number;
	const char *name;
} lanes[GT_DOMAIN_COUNT] = {[GT_DOMAIN_MARKER] = {0, "Markers and Ranges"},
			    [GT_DOMAIN_COPY] = {1, "COPY"},
			    [GT_DOMAIN_HIP] = {2, "CPU HIP API"},
			    [GT_DOMAIN_HSA] = {3, "CPU HSA API"}};

static void put_span(void *context, const struct gt_span *span)
{
	struct tracing *tracing = context;
	enum gt_domain domain = gt_span_domain(span);

	if (domain != GT_DOMAIN_COUNT && tracing->wanted[domain])
		put_event(tracing, span_name(span), lanes[domain].number, span->thread,
			  span->start_ns, span->duration_ns < 0 ? 0 : span->duration_ns);
}

int64_t gt_v1_write_trace(FILE *out, const struct gt_rocprof_rows *source, const bool *wanted)
{
	struct tracing tracing = {.json = {.out = out, .spread = 2}, .wanted = wanted};
	struct gt_json *json = &tracing.json;
	struct gt_dispatch dispatch;

	gt_json_open(json, NULL, '{');
	gt_json_open(json, "traceEvents", '[');
	gt_json_open(json, NULL, '{');
	gt_json_close(json, '}');
	for (size_t domain = 0; domain < GT_DOMAIN_COUNT; domain++)
		if (wanted[domain] && lanes[domain].name)
			put_lane(json, lanes[domain].number, lanes[domain].name);
	GT_EACH(device, source->file->run.devices) {
		GT_AUTO_FREE char *name =
			gt_format("GPU%" PRId64, gt_rocprof_agent(source, device));

		put_lane(json, FIRST_GPU_LANE + gt_rocprof_agent(source, device), name);
	}

	struct gt_dispatches *dispatches = gt_rocprof_spans(source, put_span, &tracing)
						   ? NULL
						   : gt_dispatches_open(source, true);
	int result = dispatches ? 1 : -1;

	while (result > 0 && (result = gt_dispatches_next(dispatches, &dispatch)) > 0)
		if (dispatch.end_ns != GT_UNKNOWN)
			put_event(&tracing, dispatch.name, FIRST_GPU_LANE + dispatch.agent,
				  dispatch.queue, dispatch.start_ns,
				  dispatch.end_ns - dispatch.start_ns);
	gt_dispatches_close(dispatches);
	gt_json_close(json, ']');
	gt_json_open(json, "otherData", '{');
	gt_json_text(json, "version", "gputally");
	gt_json_close(json, '}');
	gt_json_close(json, '}');
	return result < 0 ? -1 : tracing.events;
}

int64_t gt_v1_write_machine(FILE *out, const struct gt_rocprof_rows *source)
{
	GT_EACH(device, source->file->run.devices) {
		fprintf(out, "Agent %" PRId64 "\n  Name: %s\n  Marketing Name: %s\n",
			gt_rocprof_agent(source, device), gt_or(device->arch, ""),
			gt_or(device->name, ""));
		GT_EACH(property, device->properties)
			fprintf(out, "  %s: %s\n", property->key, gt_or(property->value, ""));
	}
	return (int64_t)source->file->run.devices.count;
}
