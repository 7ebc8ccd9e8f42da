#include "formats/out/row_labels.h"

#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "base/terminal.h"
#include "metrics/facts.h"

char *gt_shape_label(const struct gt_row *row)
{
	return gt_format("%s%s%s", gt_size_label(row->work_items).text,
			 row->group_size[0] ? "/" : "", gt_size_label(row->group_size).text);
}

char *gt_grid_label(const struct gt_run *run, const struct gt_row *row)
{
	const struct gt_facts facts = gt_facts_of(row->device, &run->sources.items[row->source]);
	bool has_grid = gt_fact(&facts, "launches_by_grid") > 0;
	uint64_t grid[3];

	for (int i = 0; i < 3; i++) {
		if (!has_grid || !row->work_items[i] || !row->group_size[i] ||
		    row->work_items[i] % row->group_size[i])
			return gt_strdup("");
		grid[i] = row->work_items[i] / row->group_size[i];
	}
	return gt_format("%s/%s", gt_size_label(grid).text, gt_size_label(row->group_size).text);
}

struct gt_map *gt_symbols_with_twins(const struct gt_run *run)
{
	struct gt_map *firsts = NULL, *twins = NULL;

	for (size_t i = 0; i < run->kernels.count; i++) {
		const struct gt_kernel *kernel = &run->kernels.items[i];
		size_t length = strlen(kernel->symbol);
		ptrdiff_t first =
			kernel->code ? gt_map_claim(&firsts, kernel->symbol, length, i) : -1;

		if (first >= 0 && !gt_same(run->kernels.items[first].code, kernel->code))
			gt_map_claim(&twins, kernel->symbol, length, 0);
	}
	gt_map_free(&firsts, NULL);
	return twins;
}

char *gt_code_label(const struct gt_map *twins, const struct gt_row *row)
{
	GT_AUTO_TEXT struct gt_text needs = {0};

	if (!row->code || !row->symbol ||
	    gt_map_position(twins, row->symbol, strlen(row->symbol)) < 0)
		return gt_strdup("");
	if (row->registers > 0)
		gt_text_add(&needs, "%" PRId64 " regs", row->registers);
	if (row->shared_bytes > 0)
		gt_text_add(&needs, "%s%s shared", needs.length ? ", " : "",
			    gt_scaled(row->shared_bytes, "bytes").text);
	return needs.length ? gt_format("%s (%s)", row->code, needs.data) : gt_strdup(row->code);
}
