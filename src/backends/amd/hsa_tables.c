#include "backends/amd/hsa_tables.h"

struct gt_hsa_tables gt_hsa;
_Thread_local bool gt_hsa_hides_npus;

static int (*next_iterate_agents)(gt_hsa_visitor *visitor, void *data);
static void (*on_start)(void);

struct visit {
	gt_hsa_visitor *visitor;
	void *data;
};

static int visit_unless_npu(uint64_t agent, void *data)
{
	const struct visit *visit = data;
	uint32_t kind = 0;

	gt_hsa.core->agent_get_info(agent, GT_HSA_AGENT_KIND, &kind);
	return kind > GT_HSA_AGENT_GPU ? 0 : visit->visitor(agent, visit->data);
}

static int iterate_agents(gt_hsa_visitor *visitor, void *data)
{
	struct visit visit = {visitor, data};

	if (gt_hsa_hides_npus && visitor)
		return next_iterate_agents(visit_unless_npu, &visit);
	return next_iterate_agents(visitor, data);
}

static bool is_known(const struct gt_hsa_version *version, size_t bytes)
{
	return version->major && version->major <= GT_HSA_NEWEST_TABLE && version->bytes >= bytes;
}

static void take(int table, uint64_t version, uint64_t instance, void **tables, uint64_t count,
		 void *data)
{
	const struct gt_hsa_tables *hsa = table == GT_ROCP_HSA_TABLE && count ? tables[0] : NULL;

	(void)version;
	(void)instance;
	(void)data;
	if (!hsa || gt_hsa.core || !is_known(&hsa->core->version, sizeof(*hsa->core)) ||
	    !is_known(&hsa->amd->version, offsetof(struct gt_hsa_amd, unread_4)))
		return;
	gt_hsa = *hsa;
	next_iterate_agents = hsa->core->iterate_agents;
	hsa->core->iterate_agents = iterate_agents;
	if (on_start)
		on_start();
}

void gt_hsa_take_tables(void (*started)(void))
{
	on_start = started;
	gt_rocp.at_table_registration(take, GT_ROCP_HSA_TABLE, NULL);
}
