/* One file that works offline. Each change is drawn as a bar over the band of its noise. */
#include <math.h>

#include "base/data.h"
#include "base/names.h"
#include "formats/out/diff/layout.h"

#define NAME_COLUMNS 90
/* The change at which a bar reaches the edge. */
#define FULL_SCALE_PERCENT 25

static const char *const tint_classes[] = {
	[GT_PLAIN] = "plain",   [GT_BOLD] = "changed", [GT_DIM] = "quiet",
	[GT_YELLOW] = "unsure", [GT_RED] = "worse",    [GT_GREEN] = "better"};

static void put(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	for (; *text; text++)
		if (*text == '<' || *text == '>' || *text == '&' || *text == '"')
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	fputs(after, out);
}

static double half_width(gt_number percent)
{
	return 50 * fmin(fabs((double)percent) / FULL_SCALE_PERCENT, 1);
}

static void put_bar(FILE *out, const struct gt_change *change)
{
	double noise = half_width(change->noise_percent), length = half_width(change->percent);

	fputs("<td class=plot>", out);
	if (!isnan(change->percent))
		fprintf(out,
			"<div aria-hidden=true><i style=\"left:%.1f%%;width:%.1f%%\"></i>"
			"<b style=\"left:%.1f%%;width:%.1f%%\"></b></div>",
			50 - noise, 2 * noise, change->percent < 0 ? 50 - length : 50, length);
}

static void put_block(FILE *out, const struct gt_diff_block *block)
{
	GT_AUTO_FREE char *name = gt_name_shorten(block->name, NAME_COLUMNS),
			  *whole = gt_printable(block->name);

	put(out, "<tbody><tr><th scope=rowgroup colspan=7><code title=\"", whole, "\">");
	put(out, "", name, "</code> ");
	put(out, "<small>", block->detail, "</small>\n");
	GT_EACH(line, block->lines) {
		fprintf(out, "<tr class=%s>", tint_classes[line->tint]);
		for (int i = 0; i < GT_DIFF_CELLS; i++)
			put(out, "<td>", line->cells[i], "");
		put_bar(out, line->change);
		fputc('\n', out);
	}
	if (block->rest)
		put(out, "<tr><td colspan=7><small>", block->rest, "</small>\n");
}

static void put_list(FILE *out, const char *title, const char *tag, const struct gt_strings *items)
{
	if (!items->count)
		return;
	fprintf(out, "<section><h2>%s</h2><%s>\n", title, tag);
	GT_EACH(item, *items)
		put(out, "<li>", *item, "\n");
	fprintf(out, "</%s></section>\n", tag);
}

void gt_diff_write_html(FILE *out, const struct gt_diff_layout *layout)
{
	fprintf(out,
		"<!doctype html>\n<html lang=en><meta charset=utf-8>"
		"<meta name=viewport content=\"width=device-width,initial-scale=1\">"
		"<title>gputally diff</title>\n<style>\n%s%s</style>\n"
		"<script>if (matchMedia('(prefers-color-scheme: dark)').matches) "
		"document.documentElement.dataset.theme = 'dark'</script>\n"
		"<main><h1>gputally diff</h1><section>\n",
		gt_data_find("html/style.css")->text, gt_data_find("html/diff.css")->text);
	put(out, "<dl><dt>Before<dd>", layout->before, "");
	put(out, "<dt>After<dd>", layout->after, "</dl>\n");
	if (layout->outcome)
		put(out, "<p class=outcome>", layout->outcome, "</p>\n");
	put(out, "<p>", layout->totals, "</p></section>\n");
	if (layout->blocks.count) {
		fputs("<section class=scroll><table><thead><tr>", out);
		for (int i = 0; i < GT_DIFF_CELLS; i++)
			put(out, "<th scope=col>", gt_diff_headings[i], "");
		fprintf(out, "<th scope=col class=plot>change over noise, &plusmn;%d%%</thead>\n",
			FULL_SCALE_PERCENT);
		GT_EACH(block, layout->blocks)
			put_block(out, block);
		fputs("</table></section>\n", out);
	}
	put_list(out, "Kernels that went", "ul", &layout->went);
	put_list(out, "Kernels that came", "ul", &layout->came);
	put_list(out, "Why there is no verdict", "ol", &layout->reasons);
	put_list(out, "Notes", "ul", &layout->remarks);
	fputs("</main></html>\n", out);
}
