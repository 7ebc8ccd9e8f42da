#include "backends/amd/sdk.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/shared/symbols.h"

#define FIELD(name) offsetof(struct gt_amd_sdk, name)

struct gt_amd_sdk gt_rocp;

/* A name for each family, less the prefix. Where there is none, the one before it holds. */
static const struct {
	size_t field;
	const char *names[GT_AMD_FAMILY_COUNT];
} functions[] = {
	{FIELD(status_text), {"get_status_string"}},
	{FIELD(force_configure), {"force_configure"}},
	{FIELD(create_context), {"create_context"}},
	{FIELD(start_context), {"start_context"}},
	{FIELD(stop_context), {"stop_context"}},
	{FIELD(create_buffer), {"create_buffer"}},
	{FIELD(flush_buffer), {"flush_buffer"}},
	{FIELD(trace_to_buffer), {"configure_buffer_tracing_service"}},
	{FIELD(trace_by_callback), {"configure_callback_tracing_service"}},
	{FIELD(operation_name), {"query_callback_tracing_kind_operation_name"}},
	{FIELD(push_correlation), {"push_external_correlation_id"}},
	{FIELD(pop_correlation), {"pop_external_correlation_id"}},
	{FIELD(at_table_registration), {"at_intercept_table_registration"}},
	{FIELD(list_agents), {"query_available_agents"}},
	{FIELD(list_counters), {"iterate_agent_supported_counters"}},
	{FIELD(describe_counter), {"query_counter_info"}},
	{FIELD(list_dimensions), {"iterate_counter_dimensions"}},
	{FIELD(counter_of_record), {"query_record_counter_id"}},
	{FIELD(position_of_record), {"query_record_dimension_position"}},
	{FIELD(create_config), {"create_profile_config", NULL, "create_counter_config"}},
	{FIELD(count_dispatches),
	 {"configure_callback_dispatch_profile_counting_service",
	  "configure_callback_dispatch_counting_service"}},
	{FIELD(count_device),
	 {"configure_agent_profile_counting_service", "configure_device_counting_service"}},
	{FIELD(sample_device),
	 {"sample_agent_profile_counting_service", "sample_device_counting_service"}},
};

static bool find(void *library, const char *name, void *field)
{
	char symbol[96];

	snprintf(symbol, sizeof(symbol), "rocprofiler_%s", name);

	bool found = !gt_load_symbols(library, (const struct gt_symbol[]){{symbol, field}, {0}});

	if (!found)
		snprintf(gt_rocp.trouble, sizeof(gt_rocp.trouble), "rocprofiler-sdk %s has no %s",
			 gt_rocp.version, symbol);
	return found;
}

/* 0.7 is left out: those are snapshots from while the layouts of 1.0 were changing. */
static bool choose_family(uint32_t major, uint32_t minor)
{
	gt_rocp.family = major ? GT_ROCM_7 : minor == 4 ? GT_ROCM_62 : GT_ROCM_63;
	if (major == 1 || (major == 0 && minor >= 4 && minor <= 6))
		return true;
	snprintf(gt_rocp.trouble, sizeof(gt_rocp.trouble),
		 "rocprofiler-sdk %s has an interface that this gputally does not know",
		 gt_rocp.version);
	return false;
}

bool gt_amd_bind(void *library)
{
	int (*get_version)(uint32_t *, uint32_t *, uint32_t *);
	uint32_t major = 0, minor = 0, patch = 0;

	strcpy(gt_rocp.version, "of unknown version");
	if (!find(library, "get_version", (void *)&get_version))
		return false;
	get_version(&major, &minor, &patch);
	snprintf(gt_rocp.version, sizeof(gt_rocp.version), "%u.%u.%u", major, minor, patch);
	gt_rocp.version_number = 10000 * major + 100 * minor + patch;
	if (!choose_family(major, minor))
		return false;
	if (gt_rocp.family == GT_ROCM_7) {
		find(library, "create_counter", (void *)&gt_rocp.create_counter);
		find(library, "load_counter_definition", (void *)&gt_rocp.load_definitions);
	}
	for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++) {
		size_t family = gt_rocp.family;

		while (!functions[i].names[family])
			family--;
		if (!find(library, functions[i].names[family],
			  (char *)&gt_rocp + functions[i].field))
			return false;
	}
	return true;
}

const char *gt_amd_status_text(int status)
{
	const char *text = gt_rocp.status_text(status);

	return text ? text : "an unknown error";
}

struct gt_amd_key gt_amd_key(uint32_t domain, uint32_t location)
{
	struct gt_amd_key key;

	snprintf(key.text, sizeof(key.text), "%04x:%02x:%02x.%x", domain, (location >> 8) & 0xff,
		 (location >> 3) & 31, location & 7);
	return key;
}
