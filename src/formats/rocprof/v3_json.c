/* rocprofv3's JSON: the parts that hold agents, kernels, counters and launches. */
#include <math.h>

#include "base/map.h"
#include "formats/rocprof/v3.h"

#define AGENT_TYPE_CPU 1
#define AGENT_TYPE_GPU 2

struct writer {
	struct gt_json json;
	const struct gt_rocprof_rows *source;
	struct gt_dispatches *dispatches;
	struct gt_map *kernels_seen;
};

typedef void put_function(struct writer *writer, const struct gt_dispatch *dispatch);

static void put_handle(struct gt_json *json, const char *key, int64_t handle)
{
	gt_json_open(json, key, '{');
	gt_json_integer(json, "handle", handle);
	gt_json_close(json, '}');
}

static void put_size(struct gt_json *json, const char *key, const uint64_t size[3])
{
	static const char *const axes[] = {"x", "y", "z"};

	gt_json_open(json, key, '{');
	for (size_t i = 0; i < GT_COUNT(axes); i++)
		gt_json_number(json, axes[i], (gt_number)size[i]);
	gt_json_close(json, '}');
}

static void put_dispatch(struct gt_json *json, const struct gt_dispatch *dispatch)
{
	gt_json_open(json, "correlation_id", '{');
	gt_json_integer(json, "internal", dispatch->correlation);
	gt_json_integer(json, "external", 0);
	gt_json_close(json, '}');
	gt_json_integer(json, "start_timestamp", dispatch->start_ns);
	gt_json_integer(json, "end_timestamp", dispatch->end_ns);
	gt_json_open(json, "dispatch_info", '{');
	put_handle(json, "agent_id", dispatch->agent);
	put_handle(json, "queue_id", dispatch->queue);
	gt_json_integer(json, "kernel_id", dispatch->kernel_id);
	gt_json_integer(json, "dispatch_id", dispatch->index + 1);
	gt_json_integer(json, "private_segment_size", dispatch->scratch_bytes);
	gt_json_integer(json, "group_segment_size", dispatch->shared_bytes);
	put_size(json, "workgroup_size", dispatch->row.group_size);
	put_size(json, "grid_size", dispatch->row.work_items);
	gt_json_close(json, '}');
}

static void put_symbol(struct writer *writer, const struct gt_dispatch *dispatch)
{
	struct gt_json *json = &writer->json;

	if (gt_map_claim(&writer->kernels_seen, &dispatch->kernel_id, sizeof(dispatch->kernel_id),
			 0) >= 0)
		return;
	gt_json_open(json, NULL, '{');
	gt_json_integer(json, "kernel_id", dispatch->kernel_id);
	gt_json_text(json, "kernel_name", dispatch->row.symbol);
	gt_json_text(json, "formatted_kernel_name", dispatch->kernel_name);
	gt_json_text(json, "demangled_kernel_name", dispatch->row.name);
	gt_json_integer(json, "arch_vgpr_count", dispatch->registers.vector);
	gt_json_integer(json, "accum_vgpr_count", dispatch->registers.accumulator);
	gt_json_integer(json, "sgpr_count", dispatch->registers.scalar);
	gt_json_close(json, '}');
}

static void put_launch(struct writer *writer, const struct gt_dispatch *dispatch)
{
	gt_json_open(&writer->json, NULL, '{');
	gt_json_integer(&writer->json, "thread_id", dispatch->thread);
	put_dispatch(&writer->json, dispatch);
	gt_json_close(&writer->json, '}');
}

static void put_counters(struct writer *writer, const struct gt_dispatch *dispatch)
{
	const struct gt_job *job = writer->source->job;
	struct gt_json *json = &writer->json;

	if (!job->counters.count)
		return;
	gt_json_open(json, NULL, '{');
	gt_json_integer(json, "thread_id", dispatch->thread);
	gt_json_open(json, "dispatch_data", '{');
	put_dispatch(json, dispatch);
	gt_json_close(json, '}');
	gt_json_open(json, "records", '[');
	for (size_t i = 0; i < job->counters.count; i++) {
		if (!gt_counter_is_for(&job->counters.items[i], dispatch))
			continue;
		gt_json_open(json, NULL, '{');
		put_handle(json, "counter_id", (int64_t)i);
		gt_json_number(json, "value", gt_dispatches_value(writer->dispatches, i));
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
	gt_json_close(json, '}');
}

static int put_list(struct writer *writer, const char *key, put_function *put)
{
	struct gt_dispatch dispatch;

	writer->dispatches = put ? gt_dispatches_open(writer->source, put == put_counters) : NULL;

	int result = !put ? 0 : writer->dispatches ? 1 : -1;

	gt_json_open(&writer->json, key, '[');
	while (result > 0 && (result = gt_dispatches_next(writer->dispatches, &dispatch)) > 0)
		put(writer, &dispatch);
	gt_json_close(&writer->json, ']');
	gt_dispatches_close(writer->dispatches);
	return result;
}

void gt_v3_put_agent(struct gt_json *json, const struct gt_rocprof_rows *source,
		     const struct gt_device *device)
{
	static const struct gt_device host = {.vendor = "CPU"};
	int64_t node = device ? gt_rocprof_agent(source, device) : 0;
	const char *state = device ? gt_rocprof_state(&source->file->run, device) : NULL;

	gt_json_open(json, NULL, '{');
	put_handle(json, "id", node);
	gt_json_integer(json, "type", device ? AGENT_TYPE_GPU : AGENT_TYPE_CPU);
	device = device ? device : &host;
	gt_json_integer(json, "node_id", node);
	gt_json_integer(json, "logical_node_id", node);
	gt_json_integer(json, "logical_node_type_id", device->index);
	gt_json_text(json, "name", device->arch);
	gt_json_text(json, "vendor_name", gt_v3_vendor(device));
	gt_json_text(json, "product_name", device->name);
	if (state)
		gt_json_text(json, GT_STATE_COLUMN, state);
	GT_EACH(property, device->properties) {
		int64_t number;

		if (property->value && gt_parse_count(property->value, &number) == 0)
			gt_json_integer(json, property->key, number);
	}
	gt_json_close(json, '}');
}

static void put_agents(struct gt_json *json, const struct gt_rocprof_rows *source)
{
	gt_json_open(json, "agents", '[');
	GT_EACH(device, source->file->run.devices)
		gt_v3_put_agent(json, source, device);
	gt_json_close(json, ']');
}

static void put_names(struct gt_json *json, const struct gt_job *job)
{
	gt_json_open(json, "counters", '[');
	for (size_t i = 0; i < job->counters.count; i++) {
		gt_json_open(json, NULL, '{');
		put_handle(json, "id", (int64_t)i);
		gt_json_text(json, "name", job->counters.items[i].name);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

int64_t gt_v3_write_json(FILE *out, const struct gt_rocprof_rows *source, bool with_launches)
{
	struct writer writer = {.json = {.out = out, .spread = 5}, .source = source};
	struct gt_json *json = &writer.json;

	gt_json_open(json, NULL, '{');
	gt_json_open(json, "rocprofiler-sdk-tool", '[');
	gt_json_open(json, NULL, '{');
	gt_json_open(json, "metadata", '{');
	gt_json_integer(json, "pid",
			source->pids.count ? strtoll(source->pids.items[0], NULL, 10) : 0);
	gt_json_strings(json, "command", &source->file->run.command);
	gt_json_close(json, '}');
	put_agents(json, source);
	put_names(json, source->job);

	int failed = put_list(&writer, "kernel_symbols", put_symbol);

	gt_json_open(json, "callback_records", '{');
	failed |= put_list(&writer, "counter_collection", put_counters);
	gt_json_close(json, '}');
	gt_json_open(json, "buffer_records", '{');
	failed |= put_list(&writer, "kernel_dispatch", with_launches ? put_launch : NULL);
	gt_json_close(json, '}');
	gt_json_close(json, '}');
	gt_json_close(json, ']');
	gt_json_close(json, '}');
	gt_map_free(&writer.kernels_seen, NULL);
	return failed ? -1 : 0;
}
