#include "base/table.h"
#include "formats/out/diff/layout.h"

#define NARROWEST_NAME 24

static void put_cells(struct gt_table *table, const char *const *cells, enum gt_tint tint,
		      bool is_heading)
{
	gt_table_cell(table, GT_PLAIN, "");
	for (int i = 0; i < GT_DIFF_CELLS; i++) {
		bool is_tinted = is_heading || i == GT_DIFF_CHANGE || i == GT_DIFF_VERDICT;

		gt_table_cell(table, is_tinted ? tint : GT_PLAIN, cells[i]);
	}
	gt_table_end_row(table, GT_PLAIN, "");
}

static void put_title(FILE *out, const struct gt_style *style, const struct gt_diff_block *block)
{
	size_t taken = gt_columns(block->detail) + GT_TABLE_GAP;
	size_t room = style->width > taken + NARROWEST_NAME ? style->width - taken : NARROWEST_NAME;
	GT_AUTO_FREE char *name = gt_fit(block->brief, room);

	gt_put(out, style, GT_BOLD, name);
	fputs("  ", out);
	gt_put(out, style, GT_DIM, block->detail);
	fputc('\n', out);
}

static void put_blocks(FILE *out, const struct gt_style *style, const struct gt_diff_layout *layout)
{
	for (struct gt_table table = gt_table_make(out, style, "<<>>>><"); gt_table_pass(&table);) {
		put_cells(&table, gt_diff_headings, GT_BOLD, true);
		GT_EACH(block, layout->blocks) {
			if (gt_table_is_printing(&table))
				put_title(out, style, block);
			GT_EACH(line, block->lines)
				put_cells(&table, (const char *const *)line->cells, line->tint,
					  false);
			if (block->rest)
				GT_TABLE_ROW(&table, GT_DIM, "", block->rest);
		}
	}
	fputc('\n', out);
}

void gt_diff_write_table(FILE *out, const struct gt_diff_layout *layout,
			 const struct gt_style *style)
{
	gt_put_paragraph(out, style, GT_BOLD, "before: ", layout->before);
	gt_put_paragraph(out, style, GT_BOLD, "after:  ", layout->after);
	fputc('\n', out);
	if (layout->blocks.count)
		put_blocks(out, style, layout);
	GT_EACH(kernel, layout->went)
		gt_put_paragraph(out, style, GT_YELLOW, "went: ", *kernel);
	GT_EACH(kernel, layout->came)
		gt_put_paragraph(out, style, GT_YELLOW, "came: ", *kernel);
	gt_put_paragraph(out, style, GT_PLAIN, "", layout->totals);
	for (size_t i = 0; i < layout->reasons.count; i++) {
		GT_AUTO_FREE char *mark = gt_format("[%zu] ", i + 1);

		gt_put_paragraph(out, style, GT_BOLD, mark, layout->reasons.items[i]);
	}
	GT_EACH(remark, layout->remarks)
		gt_put_paragraph(out, style, GT_PLAIN, "", *remark);
	if (layout->outcome)
		gt_put_paragraph(out, style, GT_BOLD, "--fail-on: ", layout->outcome);
}
