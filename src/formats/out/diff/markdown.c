/* For a pull request. */
#include <string.h>

#include "formats/out/diff/layout.h"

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

static void put_block(FILE *out, const struct gt_diff_block *block)
{
	const char *name = block->brief;

	GT_EACH(line, block->lines) {
		bool is_news = line->change->verdict <= GT_LOWER;

		if (line == block->lines.items) {
			put(out, "| **", name, "**");
			put(out, " (", block->detail, ") |");
		} else {
			fputs("| |", out);
		}
		for (int i = 0; i < GT_DIFF_CELLS; i++) {
			bool is_bold = is_news && i == GT_DIFF_VERDICT;

			put(out, is_bold ? " **" : " ", line->cells[i], is_bold ? "** |" : " |");
		}
		fputc('\n', out);
	}
}

void gt_diff_write_markdown(FILE *out, const struct gt_diff_layout *layout)
{
	put(out, "- Before: ", layout->before, "\n");
	put(out, "- After: ", layout->after, "\n\n");
	if (layout->outcome)
		put(out, "**", layout->outcome, "**\n\n");
	put(out, "", layout->totals, "\n\n");
	if (layout->blocks.count) {
		fputs("| kernel |", out);
		for (int i = 0; i < GT_DIFF_CELLS; i++)
			put(out, " ", gt_diff_headings[i], " |");
		fputs("\n| --- | --- | ---: | ---: | ---: | ---: | --- |\n", out);
		GT_EACH(block, layout->blocks)
			put_block(out, block);
		fputc('\n', out);
	}
	GT_EACH(kernel, layout->went)
		put(out, "- Went: ", *kernel, "\n");
	GT_EACH(kernel, layout->came)
		put(out, "- Came: ", *kernel, "\n");
	for (size_t i = 0; i < layout->reasons.count; i++) {
		fprintf(out, "- \\[%zu\\] ", i + 1);
		put(out, "", layout->reasons.items[i], "\n");
	}
	GT_EACH(remark, layout->remarks)
		put(out, "- ", *remark, "\n");
}
