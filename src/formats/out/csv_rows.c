#include "formats/out/csv_rows.h"

#include <inttypes.h>

void gt_csv_size(struct gt_csv *csv, const uint64_t size[3])
{
	char text[64];

	snprintf(text, sizeof(text), "%" PRIu64 "x%" PRIu64 "x%" PRIu64, size[0], size[1], size[2]);
	gt_csv_text(csv, size[0] ? text : NULL);
}

void gt_csv_key(struct gt_csv *csv, const struct gt_row *row)
{
	gt_csv_text(csv, row->name);
	gt_csv_text(csv, gt_kind_names[row->kind]);
	gt_csv_integer(csv, row->device->index);
	gt_csv_size(csv, row->work_items);
	gt_csv_size(csv, row->group_size);
	gt_csv_integer(csv, row->pid);
	gt_csv_integer(csv, row->rank);
	gt_csv_text(csv, row->range);
	gt_csv_integer(csv, row->launch);
	gt_csv_integer(csv, row->launches);
}

void gt_csv_context_headings(struct gt_csv *csv, const struct gt_run *run)
{
	fputs("," GT_CSV_CONTEXT, csv->out);
	csv->has_cell = true;
	GT_EACH(tag, run->tags) {
		GT_AUTO_FREE char *heading = gt_format("tag.%s", tag->key);

		gt_csv_text(csv, heading);
	}
}

void gt_csv_context(struct gt_csv *csv, const struct gt_run *run, const struct gt_row *row,
		    int64_t number)
{
	GT_AUTO_TEXT struct gt_text tags = {0};

	GT_EACH(tag, run->tags)
		gt_text_add(&tags, "%s%s=%s", tags.length ? "," : "", tag->key, tag->value);
	gt_csv_text(csv, row->code);
	gt_csv_text(csv, row->caller.op);
	gt_csv_text(csv, row->caller.model);
	gt_csv_text(csv, row->caller.module);
	gt_csv_text(csv, row->caller.phase);
	gt_csv_text(csv, row->caller.file);
	gt_csv_integer(csv, row->caller.line);
	gt_csv_text(csv, row->caller.function);
	gt_csv_integer(csv, row->occurrences);
	gt_csv_integer(csv, number);
	gt_csv_integer(csv, run->id);
	gt_csv_text(csv, row->device->name);
	gt_csv_integer(csv, row->registers);
	gt_csv_integer(csv, row->shared_bytes);
	gt_csv_integer(csv, row->scratch_bytes);
	gt_csv_text(csv, tags.data);
	GT_EACH(tag, run->tags)
		gt_csv_text(csv, tag->value);
}
