#include "analysis/selection.h"

#include <fnmatch.h>
#include <string.h>

#include "run/thinning.h"

bool gt_range_is_inside(const char *path, const char *pattern)
{
	GT_AUTO_FREE char *own = gt_strdup(path);

	for (char *end = own + strlen(own); end; end = strrchr(own, '/')) {
		*end = '\0';
		for (const char *start = own; start; start = strchr(start, '/')) {
			start += *start == '/';
			if (gt_same(pattern, start) || fnmatch(pattern, start, FNM_PATHNAME) == 0)
				return true;
		}
	}
	return false;
}

int gt_selection_open(struct gt_selection *selection, struct gt_runfile *file, const char *range,
		      int64_t skip)
{
	const struct gt_interner *ranges = &file->run.ranges;
	bool any = false;

	*selection = (struct gt_selection){.file = file, .skip = skip};
	if (!range)
		return 0;
	selection->ranges = gt_alloc(ranges->count + 1, sizeof(bool));
	for (size_t i = 0; i < ranges->count; i++)
		any |= selection->ranges[i + 1] = gt_range_is_inside(ranges->items[i], range);
	return any ? 0
		   : gt_fail("this run has no range '%s'; --by range lists "
			     "them",
			     range);
}

int gt_selection_rewind(struct gt_selection *selection, enum gt_launch_order order)
{
	selection->order = order;
	selection->process = SIZE_MAX;
	return gt_runfile_rewind(selection->file, selection->skip ? GT_AS_SUBMITTED : order);
}

int gt_selection_next(struct gt_selection *selection, struct gt_launch *launch)
{
	int result = gt_runfile_next(selection->file, launch);

	if (result || !selection->skip || selection->order != GT_DIGESTED)
		return result;
	selection->order = GT_BINNED;
	return gt_runfile_rewind(selection->file, GT_BINNED)
		       ? -1
		       : gt_runfile_next(selection->file, launch);
}

int gt_selection_takes(struct gt_selection *selection, const struct gt_launch *launch)
{
	if (selection->ranges && !selection->ranges[launch->range + 1])
		return 0;
	if (!selection->skip || selection->order == GT_BINNED)
		return 1;

	/* A graph and its kernels are one launch. */
	bool goes_on = launch->process == selection->process &&
		       launch->sequence == selection->sequence &&
		       (launch->flags & GT_LAUNCH_IN_GRAPH ||
			selection->file->run.kernels.items[launch->kernel].key.kind == GT_GRAPH);

	if (launch->process != selection->process)
		selection->skipped = 0;
	selection->process = launch->process;
	selection->sequence = launch->sequence;
	selection->skipped += !goes_on;
	if (selection->skipped > selection->skip)
		return 1;
	return gt_launch_weight_bits(launch)
		       ? gt_fail("--skip reaches the launches that this run has only as a "
				 "histogram; "
				 "record it with --skip, or with --keep-launches all")
		       : 0;
}

void gt_selection_close(struct gt_selection *selection)
{
	free(selection->ranges);
}
