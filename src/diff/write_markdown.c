/* For a pull request. */
#include <string.h>

#include "core/names.h"
#include "diff/sheet.h"

#define NAME_COLUMNS 60

static void put(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	for (; *text; text++) {
		if (strchr("\\`*_[]<>|~&#!$@", *text))
			fputc('\\', out);
		fputc(*text, out);
	}
	fputs(after, out);
}

static void put_block(FILE *out, const struct gt_sheet_block *block)
{
	char *name = gt_name_shorten(block->name, NAME_COLUMNS);

	GT_EACH(line, block->lines) {
		bool is_news = line->change->verdict <= GT_LOWER;

		if (line == block->lines.items) {
			put(out, "| **", name, "**");
			put(out, " (", block->detail, ") |");
		} else {
			fputs("| |", out);
		}
		for (int i = 0; i < GT_SHEET_CELLS; i++) {
			bool is_bold = is_news && i == GT_SHEET_VERDICT;

			put(out, is_bold ? " **" : " ", line->cells[i], is_bold ? "** |" : " |");
		}
		fputc('\n', out);
	}
	free(name);
}

void gt_diff_write_markdown(FILE *out, const struct gt_sheet *sheet)
{
	put(out, "- Before: ", sheet->before, "\n");
	put(out, "- After: ", sheet->after, "\n\n");
	if (sheet->outcome)
		put(out, "**", sheet->outcome, "**\n\n");
	put(out, "", sheet->totals, "\n\n");
	if (sheet->blocks.count) {
		fputs("| kernel |", out);
		for (int i = 0; i < GT_SHEET_CELLS; i++)
			put(out, " ", gt_sheet_headings[i], " |");
		fputs("\n| --- | --- | ---: | ---: | ---: | ---: | --- |\n", out);
		GT_EACH(block, sheet->blocks)
			put_block(out, block);
		fputc('\n', out);
	}
	GT_EACH(kernel, sheet->went)
		put(out, "- Went: ", *kernel, "\n");
	GT_EACH(kernel, sheet->came)
		put(out, "- Came: ", *kernel, "\n");
	for (size_t i = 0; i < sheet->reasons.count; i++) {
		fprintf(out, "- \\[%zu\\] ", i + 1);
		put(out, "", sheet->reasons.items[i], "\n");
	}
	GT_EACH(remark, sheet->remarks)
		put(out, "- ", *remark, "\n");
}
