/* The run file reader, and the reports behind it. */
#include "fuzz.h"

#include "formats/out/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *nowhere;
	struct gt_runfile *file = gt_runfile_open(as_file(data, size));
	const struct gt_style style = {.width = GT_DEFAULT_WIDTH};

	if (!nowhere)
		nowhere = fopen("/dev/null", "w");
	for (enum gt_grouping by = 0; file && by < GT_BY_COUNT; by += 2) {
		const struct gt_view view = {.by = by};
		struct gt_summary *summary = gt_summary_open(file, &view);

		for (const struct gt_format *const *format = gt_formats; summary && *format;
		     format++)
			if (gt_summary_rewind(summary) == 0)
				(*format)->write(nowhere, summary, &style);
		gt_summary_close(summary);
	}
	gt_runfile_close(file);
	return 0;
}
