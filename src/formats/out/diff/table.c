#include "base/names.h"
#include "formats/out/diff/layout.h"

#define NARROWEST_NAME 24

static void put_cells(FILE *out, const struct gt_style *style, const char *const *cells,
		      const int *widths, enum gt_tint tint, bool is_heading)
{
	for (int i = 0; i < GT_SHEET_CELLS; i++) {
		bool is_tinted = is_heading || i == GT_SHEET_CHANGE || i == GT_SHEET_VERDICT;

		fputs("  ", out);
		gt_put(out, style, is_tinted ? tint : GT_PLAIN, cells[i],
		       i == GT_SHEET_VERDICT  ? 0
		       : i == GT_SHEET_METRIC ? -widths[i]
					      : widths[i]);
	}
	fputc('\n', out);
}

static void put_block(FILE *out, const struct gt_style *style, const struct gt_sheet_block *block,
		      const int *widths)
{
	size_t taken = gt_columns(block->detail) + 2;
	char *name = gt_name_shorten(block->name, style->width > taken + NARROWEST_NAME
							  ? style->width - taken
							  : NARROWEST_NAME);

	gt_put(out, style, GT_BOLD, name, 0);
	fputs("  ", out);
	gt_put(out, style, GT_DIM, block->detail, 0);
	fputc('\n', out);
	GT_EACH(line, block->lines)
		put_cells(out, style, (const char *const *)line->cells, widths, line->tint, false);
	if (block->rest) {
		fputs("  ", out);
		gt_put(out, style, GT_DIM, block->rest, 0);
		fputc('\n', out);
	}
	free(name);
}

static void put_blocks(FILE *out, const struct gt_style *style, const struct gt_diff_layout *layout)
{
	int widths[GT_SHEET_CELLS];

	for (int i = 0; i < GT_SHEET_CELLS; i++) {
		widths[i] = (int)gt_columns(gt_sheet_headings[i]);
		GT_EACH(block, layout->blocks)
			GT_EACH(line, block->lines)
				if ((int)gt_columns(line->cells[i]) > widths[i])
					widths[i] = (int)gt_columns(line->cells[i]);
	}
	put_cells(out, style, gt_sheet_headings, widths, GT_BOLD, true);
	GT_EACH(block, layout->blocks)
		put_block(out, style, block, widths);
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
		char *mark = gt_format("[%zu] ", i + 1);

		gt_put_paragraph(out, style, GT_BOLD, mark, layout->reasons.items[i]);
		free(mark);
	}
	GT_EACH(remark, layout->remarks)
		gt_put_paragraph(out, style, GT_PLAIN, "", *remark);
	if (layout->outcome)
		gt_put_paragraph(out, style, GT_BOLD, "--fail-on: ", layout->outcome);
}
