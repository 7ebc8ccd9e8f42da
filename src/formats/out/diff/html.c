/* One file that works offline. Each change is drawn as a bar over the band of its noise. */
#include <math.h>
#include <string.h>

#include "base/data.h"
#include "formats/out/diff/layout.h"

#define MOST_NAMED 12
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
	return isnan(percent) ? 0 : 50 * fmin(fabs((double)percent) / FULL_SCALE_PERCENT, 1);
}

static void put_bar(FILE *out, const struct gt_change *change)
{
	bool in_points = gt_change_is_in_points(change);
	double noise = half_width(in_points ? change->margin : change->noise_percent);
	double length = half_width(in_points ? change->after->estimate.value -
						       change->before->estimate.value
					     : change->percent);

	fputs("<td class=plot>", out);
	if (!isnan(change->percent))
		fprintf(out,
			"<div aria-hidden=true><i style=\"left:%.1f%%;width:%.1f%%\"></i>"
			"<b style=\"left:%.1f%%;width:%.1f%%\"></b></div>",
			50 - noise, 2 * noise, change->percent < 0 ? 50 - length : 50, length);
}

static bool is_news(const struct gt_diff_line *line)
{
	return line->change->verdict <= GT_LOWER || line->change->fails || line->change->is_open;
}

/* 3 if it stops a gate, 2 if its time changed, 1 if something else did, and else 0. */
static int urgency_of(const struct gt_diff_block *block)
{
	int urgency = 0;

	GT_EACH(line, block->lines) {
		if (line->change->fails || line->change->is_open)
			return 3;
		if (is_news(line) && urgency < 2)
			urgency = line->tint == GT_BOLD ? 1 : 2;
	}
	return urgency;
}

static void put_line(FILE *out, const struct gt_diff_line *line)
{
	const char *verdict = line->cells[GT_DIFF_VERDICT];

	fprintf(out, "<tr class=\"%s%s\">", tint_classes[line->tint], is_news(line) ? " news" : "");
	for (int i = 0; i < GT_DIFF_VERDICT; i++)
		put(out, "<td>", line->cells[i], "");
	fprintf(out, "<td>%.*s", (int)strcspn(verdict, "["), verdict);
	if (line->reason)
		fprintf(out, "<button class=link data-to=reason%zu>[%zu]</button>", line->reason,
			line->reason);
	put_bar(out, line->change);
	fputc('\n', out);
}

static void put_block(FILE *out, const struct gt_diff_block *block, size_t position)
{
	GT_AUTO_FREE char *whole = gt_printable(block->name);
	gt_number percent = block->lines.count ? block->lines.items->change->percent : NAN;

	fprintf(out,
		"<tbody id=kernel%zu data-urgency=%d data-before=%.0Lf data-after=%.0Lf "
		"data-percent=%.3Lf>",
		position, urgency_of(block), block->before_ns, block->after_ns,
		isfinite(percent) ? percent : 0);
	put(out, "<tr><th scope=rowgroup colspan=7><code title=\"", whole, "\">");
	put(out, "", block->brief, "</code> ");
	put(out, "<small>", block->detail, "</small>\n");
	GT_EACH(line, block->lines)
		put_line(out, line);
	if (block->rest)
		put(out, "<tr><td colspan=7><small>", block->rest, "</small>\n");
}

static void put_named(FILE *out, const struct gt_diff_block *block, size_t position)
{
	const struct gt_diff_line *shown = NULL;

	GT_EACH(line, block->lines)
		if (is_news(line) && (!shown || (line->change->fails && !shown->change->fails)))
			shown = line;
	if (!shown)
		return;
	fprintf(out, "<li class=%s><button class=\"link code\" data-to=kernel%zu>",
		tint_classes[shown->tint], position);
	put(out, "", block->brief, "</button> ");
	put(out, "<small>", block->detail, "</small> ");
	put(out, "", shown->cells[GT_DIFF_METRIC], " ");
	put(out, "", shown->cells[GT_DIFF_BEFORE], " to ");
	put(out, "", shown->cells[GT_DIFF_AFTER], " ");
	put(out, "<b>", shown->cells[GT_DIFF_CHANGE],
	    shown->change->fails ? ", FAILS</b>\n" : "</b>\n");
}

static void put_changed(FILE *out, const struct gt_diff_layout *layout)
{
	size_t count = 0;

	for (int urgency = 3; urgency > 0; urgency--) {
		for (size_t i = 0; i < layout->blocks.count; i++) {
			if (urgency_of(&layout->blocks.items[i]) != urgency)
				continue;
			if (!count)
				fputs("<h2>What changed</h2><ul id=changed>\n", out);
			if (count++ < MOST_NAMED)
				put_named(out, &layout->blocks.items[i], i);
		}
	}
	if (count > MOST_NAMED)
		fprintf(out, "<li>and %zu more, below\n", count - MOST_NAMED);
	if (count)
		fputs("</ul>\n", out);
}

static void put_outcome(FILE *out, const struct gt_diff_layout *layout)
{
	const char *lead = "better\"><b>Passed.";

	if (layout->has_failed)
		lead = layout->is_unjudged ? "worse\"><b>Failed, and in part cannot be judged."
					   : "worse\"><b>Failed.";
	else if (layout->is_unjudged)
		lead = "unsure\"><b>Cannot be judged.";
	fprintf(out, "<div class=\"outcome %s</b>", lead);
	GT_EACH(sentence, layout->sentences)
		put(out, "<p>", *sentence, "</p>\n");
	fputs("</div>\n", out);
}

/* With an `id`, the items are numbered, and can be linked to. */
static void put_list(FILE *out, const char *title, const char *id, const struct gt_strings *items)
{
	if (!items->count)
		return;
	fprintf(out, "<section><h2>%s</h2><%s>\n", title, id ? "ol" : "ul");
	for (size_t i = 0; i < items->count; i++) {
		if (id)
			fprintf(out, "<li id=%s%zu>", id, i + 1);
		put(out, id ? "" : "<li>", items->items[i], "\n");
	}
	fprintf(out, "</%s></section>\n", id ? "ol" : "ul");
}

static void put_table(FILE *out, const struct gt_diff_layout *layout)
{
	fprintf(out, "<section>%s<div class=scroll><table><thead><tr>",
		gt_data_find("html/diff-controls.html")->text);
	for (int i = 0; i < GT_DIFF_CELLS; i++)
		put(out, "<th scope=col>", gt_diff_headings[i], "");
	fprintf(out, "<th scope=col class=plot>change over noise, &plusmn;%d%% or pt</thead>\n",
		FULL_SCALE_PERCENT);
	for (size_t i = 0; i < layout->blocks.count; i++)
		put_block(out, &layout->blocks.items[i], i);
	fputs("</table></div></section>\n", out);
}

void gt_diff_write_html(FILE *out, const struct gt_diff_layout *layout)
{
	fprintf(out,
		"<!doctype html>\n<html lang=en><head><meta charset=utf-8>"
		"<meta name=viewport content=\"width=device-width,initial-scale=1\">"
		"<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
		"'unsafe-inline'; script-src 'unsafe-inline'\">"
		"<title>gputally diff</title>\n<style>\n%s%s</style>\n"
		"<main><div class=bar><h1>gputally diff</h1><button id=theme>Light / "
		"dark</button></div><section>\n",
		gt_data_find("html/style.css")->text, gt_data_find("html/diff.css")->text);
	if (layout->outcome)
		put_outcome(out, layout);
	put(out, "<dl><dt>Before<dd>", layout->before, "");
	put(out, "<dt>After<dd>", layout->after, "</dl>\n");
	put(out, "<p>", layout->totals, "</p>\n");
	put_changed(out, layout);
	fputs("</section>\n", out);
	put_list(out, "Kernels that went", NULL, &layout->went);
	put_list(out, "Kernels that came", NULL, &layout->came);
	if (layout->blocks.count)
		put_table(out, layout);
	put_list(out, "Why there is no verdict", "reason", &layout->reasons);
	put_list(out, "Notes", NULL, &layout->remarks);
	fprintf(out, "</main><script>\n\"use strict\";\n%s%s</script></html>\n",
		gt_data_find("html/view.js")->text, gt_data_find("html/diff.js")->text);
}
