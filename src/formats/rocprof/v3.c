#include "formats/rocprof/v3.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/csv_writer.h"

const char *const gt_v3_domain_names[GT_DOMAIN_COUNT] = {"kernel", "hip_api", "hsa_api",
							 "memory_copy", "marker_api"};

static const char agent_columns[] =
	"Cpu_Cores_Count Simd_Count Cpu_Core_Id_Base Simd_Id_Base Max_Waves_Per_Simd "
	"Lds_Size_In_Kb Gds_Size_In_Kb Num_Gws Wave_Front_Size Num_Xcc Cu_Count Array_Count "
	"Num_Shader_Banks Simd_Arrays_Per_Engine Cu_Per_Simd_Array Simd_Per_Cu "
	"Max_Slots_Scratch_Cu Gfx_Target_Version Vendor_Id Device_Id Location_Id Domain "
	"Drm_Render_Minor Num_Sdma_Engines Num_Sdma_Xgmi_Engines Num_Sdma_Queues_Per_Engine "
	"Num_Cp_Queues Max_Engine_Clk_Ccompute Max_Engine_Clk_Fcompute Sdma_Fw_Version Fw_Version "
	"Capability Cu_Per_Engine Max_Waves_Per_Cu Family_Id Workgroup_Max_Size Grid_Max_Size "
	"Local_Mem_Size Hive_Id Gpu_Id Workgroup_Max_Dim_X Workgroup_Max_Dim_Y Workgroup_Max_Dim_Z "
	"Grid_Max_Dim_X Grid_Max_Dim_Y Grid_Max_Dim_Z";

void gt_v3_put_header(FILE *out, const char *names)
{
	fputc('"', out);
	for (; *names; names++)
		if (*names == ' ')
			fputs("\",\"", out);
		else
			fputc(*names, out);
	fputs("\"\n", out);
}

void gt_v3_put_double(FILE *out, gt_number value, gt_number smallest_fixed)
{
	if (isnan(value))
		fputc(',', out);
	else
		fprintf(out, fabsl(value) >= smallest_fixed ? ",%.6Lf" : ",%.8Le", value);
}

static void put_resources(FILE *out, const struct gt_dispatch *dispatch)
{
	fprintf(out, ",%" PRId64 ",%" PRId64 ",%d,%d,%d", dispatch->shared_bytes,
		dispatch->scratch_bytes, dispatch->registers.vector,
		dispatch->registers.accumulator, dispatch->registers.scalar);
}

static void put_counter(FILE *out, const struct gt_dispatch *dispatch, const char *name,
			gt_number value)
{
	fprintf(out,
		"%" PRId64 ",%" PRId64 ",\"Agent %" PRId64 "\",%" PRId64 ",%" PRId64 ",%" PRId64
		",%" PRIu64 ",%" PRId64 ",",
		dispatch->correlation, dispatch->index + 1, dispatch->agent, dispatch->queue,
		dispatch->row.pid, dispatch->thread, dispatch->work_items, dispatch->kernel_id);
	gt_put_quoted(out, dispatch->name);
	fprintf(out, ",%" PRIu64, dispatch->group_size);
	put_resources(out, dispatch);
	fputc(',', out);
	gt_put_quoted(out, name);
	gt_v3_put_double(out, value, 1);
	gt_put_cell(out, dispatch->start_ns);
	gt_put_cell(out, dispatch->end_ns);
}

int64_t gt_v3_write_counters(FILE *out, const struct gt_rocprof_rows *source)
{
	struct gt_dispatches *dispatches = gt_dispatches_open(source, true);
	struct gt_dispatch dispatch;
	int result = dispatches ? 1 : -1;
	int64_t rows = 0;
	const struct gt_run *run = &source->file->run;
	bool has_states = gt_rocprof_state(run, NULL);
	GT_AUTO_FREE char *header = gt_format(
		"Correlation_Id Dispatch_Id Agent_Id Queue_Id Process_Id Thread_Id Grid_Size "
		"Kernel_Id Kernel_Name Workgroup_Size LDS_Block_Size Scratch_Size VGPR_Count "
		"Accum_VGPR_Count SGPR_Count Counter_Name Counter_Value Start_Timestamp "
		"End_Timestamp%s",
		has_states ? " " GT_STATE_COLUMN : "");

	gt_v3_put_header(out, header);
	while (result > 0 && (result = gt_dispatches_next(dispatches, &dispatch)) > 0)
		for (size_t i = 0; i < source->job->counters.count; i++) {
			const struct gt_listed_counter *counter = &source->job->counters.items[i];

			if (!gt_counter_is_for(counter, &dispatch))
				continue;
			put_counter(out, &dispatch, counter->name,
				    gt_dispatches_value(dispatches, i));
			if (has_states)
				fprintf(out, ",\"%s\"",
					gt_or(gt_rocprof_state(run, dispatch.row.device), ""));
			fputc('\n', out);
			rows++;
		}
	gt_dispatches_close(dispatches);
	return result < 0 ? -1 : rows;
}

static void put_kernel(FILE *out, const struct gt_dispatch *dispatch)
{
	fprintf(out,
		"\"KERNEL_DISPATCH\",\"Agent %" PRId64 "\",%" PRId64 ",%" PRId64 ",%" PRId64
		",%" PRId64 ",%" PRId64 ",",
		dispatch->agent, dispatch->queue, dispatch->queue, dispatch->thread,
		dispatch->index + 1, dispatch->kernel_id);
	gt_put_quoted(out, dispatch->name);
	gt_put_cell(out, dispatch->correlation);
	gt_put_cell(out, dispatch->start_ns);
	gt_put_cell(out, dispatch->end_ns);
	put_resources(out, dispatch);
	for (size_t i = 0; i < 3; i++)
		fprintf(out, ",%" PRIu64, dispatch->row.group_size[i]);
	for (size_t i = 0; i < 3; i++)
		fprintf(out, ",%" PRIu64, dispatch->row.work_items[i]);
	fputc('\n', out);
}

static int64_t write_kernels(FILE *out, const struct gt_rocprof_rows *source)
{
	/* Filters limit counting, not tracing, so they hold only where nothing is counted. */
	struct gt_dispatches *dispatches = gt_dispatches_open(source, !source->job);
	struct gt_dispatch dispatch;
	int result = dispatches ? 1 : -1;
	int64_t rows = 0;

	gt_v3_put_header(
		out, "Kind Agent_Id Queue_Id Stream_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name "
		     "Correlation_Id Start_Timestamp End_Timestamp LDS_Block_Size Scratch_Size "
		     "VGPR_Count Accum_VGPR_Count SGPR_Count Workgroup_Size_X Workgroup_Size_Y "
		     "Workgroup_Size_Z Grid_Size_X Grid_Size_Y Grid_Size_Z");
	for (; result > 0 && (result = gt_dispatches_next(dispatches, &dispatch)) > 0; rows++)
		put_kernel(out, &dispatch);
	gt_dispatches_close(dispatches);
	return result < 0 ? -1 : rows;
}

struct visit {
	const struct gt_rocprof_rows *source;
	enum gt_domain domain;
	FILE *out;
	int64_t rows;
};

static void put_copy(const struct visit *visit, const struct gt_span *span)
{
	const struct gt_run *run = &visit->source->file->run;
	const char *direction = gt_copy_direction(span);
	int64_t agent =
		span->source < 0
			? 0
			: gt_rocprof_agent(
				  visit->source,
				  &run->devices.items[run->sources.items[span->source].device]);

	fprintf(visit->out,
		"\"MEMORY_COPY\",\"MEMORY_COPY_%s\",%" PRId64 ",\"Agent %" PRId64
		"\",\"Agent %" PRId64 "\"",
		direction, span->queue < 0 ? 0 : span->queue, *direction == 'H' ? 0 : agent,
		gt_ends_with(direction, "HOST") ? 0 : agent);
}

const char *gt_v3_call_domain(enum gt_domain domain, const char *name)
{
	if (domain == GT_DOMAIN_MARKER)
		return "MARKER_CORE_API";
	if (domain == GT_DOMAIN_HSA)
		return gt_starts_with(name, "hsa_amd_") ? "HSA_AMD_EXT_API" : "HSA_CORE_API";
	return gt_starts_with(name, "__hip") ? "HIP_COMPILER_API_EXT" : "HIP_RUNTIME_API_EXT";
}

static void put_call(const struct visit *visit, const struct gt_span *span)
{
	fprintf(visit->out, "\"%s\",", gt_v3_call_domain(visit->domain, span->name));
	gt_put_quoted(visit->out, span->name);
	gt_put_cell(visit->out, span->pid);
	gt_put_cell(visit->out, span->thread);
}

static void put_span(void *context, const struct gt_span *span)
{
	struct visit *visit = context;

	if (gt_span_domain(span) != visit->domain)
		return;
	(visit->domain == GT_DOMAIN_COPY ? put_copy : put_call)(visit, span);
	gt_put_cell(visit->out, span->link < 0 ? 0 : span->link);
	gt_put_cell(visit->out, span->start_ns);
	gt_put_cell(visit->out, span->duration_ns < 0 ? GT_UNKNOWN : gt_span_end(span));
	fputc('\n', visit->out);
	visit->rows++;
}

int64_t gt_v3_write_trace(FILE *out, const struct gt_rocprof_rows *source, enum gt_domain domain)
{
	struct visit visit = {.source = source, .domain = domain, .out = out};

	if (domain == GT_DOMAIN_KERNEL)
		return write_kernels(out, source);
	gt_v3_put_header(
		out,
		domain == GT_DOMAIN_COPY
			? "Kind Direction Stream_Id Source_Agent_Id Destination_Agent_Id "
			  "Correlation_Id Start_Timestamp End_Timestamp"
			: "Domain Function Process_Id Thread_Id Correlation_Id Start_Timestamp "
			  "End_Timestamp");
	return gt_rocprof_spans(source, put_span, &visit) ? -1 : visit.rows;
}

/* A column is the property of its name in lower case, or ours of the same meaning, or 0. */
static void put_property(FILE *out, const struct gt_device *device, const char *column)
{
	GT_AUTO_FREE char *key = gt_strdup(column);

	gt_lowercase(key);

	const char *text = gt_pairs_get(&device->properties, key);

	if (!text && (gt_same(key, "cu_count") || gt_same(key, "wave_front_size")))
		text = gt_pairs_get(&device->properties,
				    *key == 'c' ? "compute_units" : "wave_size");
	fprintf(out, ",%s", text && *text && !text[strspn(text, "0123456789")] ? text : "0");
}

const char *gt_v3_vendor(const struct gt_device *device)
{
	if (gt_same(device->vendor, "nvidia"))
		return "NVIDIA";
	return gt_same(device->vendor, "amd") ? "AMD" : gt_or(device->vendor, "");
}

static void put_agent(FILE *out, const struct gt_device *device, int64_t node, const char *type,
		      const struct gt_strings *columns)
{
	const char *texts[] = {device->arch, gt_v3_vendor(device), device->name, NULL};

	fprintf(out, "%" PRId64 ",%" PRId64 ",\"%s\"", node, node, type);
	GT_EACH(column, *columns)
		put_property(out, device, *column);
	for (size_t i = 0; i < GT_COUNT(texts); i++) {
		fputc(',', out);
		gt_put_quoted(out, texts[i] ? texts[i] : "");
	}
	fputc('\n', out);
}

int64_t gt_v3_write_agents(FILE *out, const struct gt_rocprof_rows *source)
{
	const struct gt_rocprof_rows by_node = {.file = source->file};
	GT_AUTO_FREE char *header =
		gt_format("Node_Id Logical_Node_Id Agent_Type %s Name Vendor_Name Product_Name "
			  "Model_Name",
			  agent_columns);
	GT_AUTO_STRINGS struct gt_strings columns = {0};

	gt_strings_split(&columns, agent_columns, " ");
	gt_v3_put_header(out, header);
	put_agent(out, &(struct gt_device){.vendor = "CPU"}, 0, "CPU", &columns);
	GT_EACH(device, source->file->run.devices)
		put_agent(out, device, gt_rocprof_agent(&by_node, device), "GPU", &columns);
	return 1 + (int64_t)source->file->run.devices.count;
}
