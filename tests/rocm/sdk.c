/*
 * A stand-in for rocprofiler-sdk: tools, contexts, agents and tracing. Where the real one would
 * hang or corrupt something, it aborts with the reason.
 */
#include "sdk.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_CONTEXTS 8
#define AGENT_BYTES (FAMILY == 70 ? 304 : 296)

struct tool {
	size_t size;
	int (*initialize)(void *, void *);
	void (*finalize)(void *);
	void *data;
};

typedef struct tool *configure_function(uint32_t, const char *, uint32_t, void *);
typedef void buffer_reader(uint64_t, uint64_t, void **, size_t, void *, uint64_t);

bool is_configurable, has_hsa;
static struct tool tool;
static struct context contexts[MOST_CONTEXTS + 1];
static uint64_t context_count, buffer_count;
static struct {
	buffer_reader *read;
	void *data;
	size_t bytes;
} buffers[MOST_CONTEXTS + 1];
static void (*table_reader)(int, uint64_t, uint64_t, void **, uint64_t, void *);
static _Atomic uint64_t in_flight, dispatch_count;
static _Thread_local uint64_t correlation;

_Noreturn static void hang(void)
{
	signal(SIGTERM, SIG_IGN);
	for (;;)
		pause();
}

__attribute__((constructor)) static void on_load(void)
{
	if (standin_has_fault("hang-at-load"))
		hang();
	if (standin_has_fault("crash-at-load"))
		standin_die("a crash at load");
}

int rocprofiler_get_version(uint32_t *major, uint32_t *minor, uint32_t *patch)
{
	*major = standin_version() / 10000;
	*minor = standin_version() / 100 % 100;
	*patch = standin_version() % 100;
	return 0;
}

const char *rocprofiler_get_status_string(int status)
{
	return status == STATUS(38) ? "Request exceeds the capabilities of the hardware to collect"
				    : "General error";
}

struct context *sdk_context(uint64_t id)
{
	if (!id || id > context_count)
		standin_die("no such context");
	return &contexts[id];
}

int rocprofiler_create_context(uint64_t *id)
{
	if (*id || !is_configurable)
		return *id ? 13 : CONFIGURATION_LOCKED;
	*id = ++context_count;
	return 0;
}

static int set_active(uint64_t id, bool active)
{
	if (sdk_context(id)->before && in_flight)
		standin_die(
			"counting was switched with a launch in flight, which can hang the queue");
	sdk_context(id)->active = active;
	return 0;
}

int rocprofiler_start_context(uint64_t id)
{
	int status = sdk_context(id)->chooser ? sdk_start_device(id) : 0;

	if (sdk_context(id)->before && standin_has_fault("other-tool"))
		return 12;
	return status ? status : set_active(id, true);
}

int rocprofiler_stop_context(uint64_t id)
{
	return set_active(id, false);
}

int rocprofiler_create_buffer(uint64_t context, size_t bytes, size_t watermark, int policy,
			      buffer_reader *read, void *data, uint64_t *id)
{
	if (!is_configurable)
		return CONFIGURATION_LOCKED;
	*id = ++buffer_count;
	buffers[*id].read = read;
	buffers[*id].data = data;
	buffers[*id].bytes = bytes;
	return 0;
}

/* The real one clears a header of 16 bytes for each byte of the buffer. */
int rocprofiler_flush_buffer(uint64_t id)
{
	if (!id || id > buffer_count)
		return 3;
	if (16 * buffers[id].bytes > 4 << 20)
		standin_die("a flush that would take most of a millisecond, or more");
	return 0;
}

/* Payloads are not aligned, as in 6.2. */
void sdk_deliver(uint64_t buffer, uint32_t category, uint32_t kind, const void *payloads,
		 size_t count, size_t stride)
{
	char *copy = malloc(count * stride + 1), *headers = calloc(count, 16);
	void **pointers = (void **)calloc(count, sizeof(void *));

	memcpy(copy + 1, payloads, count * stride);
	for (size_t i = 0; i < count; i++) {
		pointers[i] = headers + 16 * i;
		PUT(pointers[i], 0, uint32_t, category);
		PUT(pointers[i], 4, uint32_t, kind);
		PUT(pointers[i], 8, void *, copy + 1 + i * stride);
	}
	buffers[buffer].read(0, buffer, pointers, count, buffers[buffer].data, 0);
	free((void *)pointers);
	free(headers);
	free(copy);
}

int rocprofiler_configure_buffer_tracing_service(uint64_t context, int kind,
						 const int32_t *operations, size_t count,
						 uint64_t buffer)
{
	if (kind != 10 || !is_configurable)
		return CONFIGURATION_LOCKED;
	sdk_context(context)->copy_buffer = buffer;
	return 0;
}

int rocprofiler_configure_callback_tracing_service(uint64_t context, int kind,
						   const int32_t *operations, size_t count,
						   void *callback, void *data)
{
	if (!is_configurable)
		return CONFIGURATION_LOCKED;
	sdk_context(context)->callbacks[kind] = callback;
	sdk_context(context)->callback_data[kind] = data;
	return 0;
}

int rocprofiler_query_callback_tracing_kind_operation_name(int kind, int32_t operation,
							   const char **name, uint64_t *length)
{
	static const char *const names[] = {"hipLaunchKernel", "hipDeviceSynchronize", "hipMemcpy",
					    "hsa_signal_store_screlease", "hipGraphLaunch"};

	*name = names[operation];
	*length = strlen(*name);
	return 0;
}

int rocprofiler_push_external_correlation_id(uint64_t context, uint64_t thread, uint64_t number)
{
	correlation = number;
	return 0;
}

int rocprofiler_pop_external_correlation_id(uint64_t context, uint64_t thread, uint64_t *number)
{
	*number = correlation;
	correlation = 0;
	return 0;
}

int rocprofiler_at_intercept_table_registration(void *reader, int tables, void *data)
{
	table_reader = tables == 1 ? reader : NULL;
	return 0;
}

int rocprofiler_query_available_agents(int version, int (*read)(int, const void **, size_t, void *),
				       size_t size, void *data)
{
	static uint64_t agents[MOST_GPUS + 1][AGENT_BYTES / 8] = {{AGENT_BYTES, FIRST_AGENT, 1}};
	const void *pointers[MOST_GPUS + 1] = {agents[0]};
	int gpu = 0;

	if (version != 1 || size > AGENT_BYTES)
		return STATUS(18);
	for (; standin_gpu(gpu); gpu++) {
		void *agent = agents[gpu + 1];

		PUT(agent, 0, uint64_t, AGENT_BYTES);
		PUT(agent, 8, uint64_t, AGENT_OF(gpu));
		PUT(agent, 16, uint32_t, 2);
		PUT(agent, 108, uint32_t, standin_gpu(gpu)->location);
		PUT(agent, 248, const char *, standin_gpu(gpu)->chip);
		PUT(agent, 264, const char *, "AMD stand-in");
		PUT(agent, 284, uint32_t, standin_gpu(gpu)->node);
		pointers[gpu + 1] = agent;
	}
	return read(version, pointers, (size_t)gpu + 1, data);
}

static void on_event(int kind, int operation, int phase, void *payload)
{
	struct record {
		uint64_t words[FAMILY == 70 ? 8 : 7];
	} record = {{0}};
	size_t at = FAMILY == 70 ? 40 : 32;
	uint64_t of_call = 0;

	PUT(&record, at, int32_t, kind);
	PUT(&record, at + 4, int32_t, operation);
	PUT(&record, at + 8, int32_t, phase);
	PUT(&record, at + 16, void *, payload);
	for (const struct context *each = contexts + 1; each <= contexts + context_count; each++)
		if (each->active && each->callbacks[kind])
			((void (*)(struct record, void *, void *))each->callbacks[kind])(
				record, &of_call, each->callback_data[kind]);
}

static void on_kernel(int gpu, uint64_t kernel_id, const char *name, uint64_t address)
{
	uint64_t object[11] = {88, kernel_id + 900, AGENT_OF(gpu)};
	uint64_t symbol[11] = {88, kernel_id, kernel_id + 900, (uintptr_t)name, address};

	PUT(symbol, 56, uint32_t, 16);
	PUT(symbol, 60, uint32_t, 24);
	PUT(symbol, 64, uint32_t, 8);
	on_event(10, 1, 1, object);
	on_event(10, 2, 1, symbol);
}

void sdk_describe(void *info, const struct dispatch *dispatch)
{
	const uint64_t ids[] = {72, AGENT_OF(dispatch->gpu), 1, dispatch->kernel_id, dispatch->id};

	memcpy(info, ids, sizeof(ids));
	PUT(info, 40, uint32_t, 48);
	PUT(info, 44, uint32_t, 1024);
	memcpy((char *)info + 48, dispatch->kernel.group_size, 12);
	memcpy((char *)info + 60, dispatch->kernel.work_items, 12);
}

static void on_dispatch(const struct dispatch *dispatch, int operation, int phase)
{
	uint64_t payload[19] = {152, dispatch->start, dispatch->end};

	sdk_describe(payload + 3, dispatch);
	on_event(12, operation, phase, payload);
}

static const struct context *counting_context(void)
{
	for (const struct context *each = contexts + 1; each <= contexts + context_count; each++)
		if (each->before)
			return each;
	return NULL;
}

static bool may_count(void)
{
	return counting_context();
}

static void on_enqueue(struct dispatch *dispatch)
{
	in_flight++;
	dispatch->id = ++dispatch_count;
	on_dispatch(dispatch, 1, 1);
	dispatch->serialised = counting_context() && counting_context()->active;
	if (dispatch->serialised)
		sdk_count_before(counting_context(), dispatch);
	on_dispatch(dispatch, 1, 2);
}

static void on_complete(struct dispatch *dispatch)
{
	if (dispatch->config && strcmp(dispatch->kernel.name, "hangs") == 0)
		hang();
	if (dispatch->config && strcmp(dispatch->kernel.name, "crashes") == 0)
		standin_die("a crash in a counted kernel");
	on_dispatch(dispatch, 2, 0);
	if (dispatch->config)
		sdk_count_after(counting_context(), dispatch);
	if (standin_has_fault("slow-handler"))
		usleep(2000);
	in_flight--;
}

static void on_copy(int gpu, uint64_t bytes, uint64_t start, uint64_t end)
{
	const uint64_t record[12] = {FAMILY == 70 ? 96 : 80,
				     10 | UINT64_C(2) << 32,
				     99,
				     correlation,
				     1,
				     start,
				     end,
				     AGENT_OF(gpu),
				     FIRST_AGENT,
				     bytes};

	for (const struct context *each = contexts + 1; each <= contexts + context_count; each++)
		if (each->active && each->copy_buffer)
			sdk_deliver(each->copy_buffer, 1, 10, record, 1, record[0]);
}

static void on_tables(void *tables)
{
	has_hsa = true;
	if (table_reader)
		table_reader(1, 11400, 0, &tables, 1, NULL);
}

static void on_exit_of_program(void)
{
	if (tool.finalize)
		tool.finalize(tool.data);
}

int rocprofiler_force_configure(configure_function *configure)
{
	uint64_t client[3] = {0};
	const struct tool *given = configure(standin_version(), "stand-in", 0, client);

	if (!given)
		return 0;
	if (given->size != 32)
		standin_die("a tool of the wrong size");
	tool = *given;
	is_configurable = true;
	tool.initialize(NULL, tool.data);
	is_configurable = false;
	return 0;
}

/* Only the first tool is served. */
const struct sdk_hooks *standin_sdk_start(void)
{
	static const struct sdk_hooks hooks = {on_tables,          on_kernel, on_enqueue,
					       on_complete,        on_event,  on_copy,
					       on_exit_of_program, may_count};
	const char *tools = getenv("ROCP_TOOL_LIBRARIES");
	char path[4096];

	if (tool.size || !tools)
		return &hooks;
	if (strchr(tools, ':') && tools[strlen(tools) - 1] != ':')
		standin_die("the last tool would be dropped");
	snprintf(path, sizeof(path), "%.*s", (int)strcspn(tools, ":"), tools);

	void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);

	if (!library)
		standin_die(dlerror());
	rocprofiler_force_configure((configure_function *)dlsym(library, "rocprofiler_configure"));
	return &hooks;
}
