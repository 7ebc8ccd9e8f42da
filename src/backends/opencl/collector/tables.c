/* The functions that were in the tables before ours: a loader's one table, or each driver's. */
#include <string.h>

#include "backends/opencl/collector/layer.h"
#include "guest/trace.h"

#define MOST_TABLES 16

/* Filled while the loader starts, which is before the program has any object. */
static struct {
	const struct _cl_icd_dispatch *address;
	struct _cl_icd_dispatch functions;
} tables[MOST_TABLES];
static size_t table_count;

bool gt_tables_keep(const struct _cl_icd_dispatch *table, size_t entry_count)
{
	for (size_t i = 0; i < table_count; i++)
		if (tables[i].address == table)
			return false;
	if (table_count == MOST_TABLES)
		return false;
	tables[table_count].address = table;
	memcpy(&tables[table_count++].functions, table, entry_count * sizeof(table->clFinish));
	return true;
}

size_t gt_tables_count(void)
{
	return table_count;
}

const struct _cl_icd_dispatch *gt_tables_below(const void *object)
{
	/* Every object starts with the address of its driver's table. */
	for (size_t i = 1; i < table_count && object; i++)
		if (tables[i].address == *(const void *const *)object)
			return &tables[i].functions;
	return &tables[0].functions;
}

void gt_tables_hook(struct _cl_icd_dispatch *table)
{
	gt_queues_hook(table);
	gt_launches_hook(table);
	gt_command_buffers_hook(table);
	gt_programs_hook(table);
	gt_waits_hook(table);
	gt_transfers_hook(table);
	if (gt_trace_is_on())
		gt_calls_hook(table);
}
