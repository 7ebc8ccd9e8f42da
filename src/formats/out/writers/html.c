#include "formats/out/format.h"
#include "formats/out/html/page.h"

static int write_html(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	return gt_html_write(out, summary->file, summary->view, NULL, style->top);
}

const struct gt_format gt_format_html = {.name = "html", .extension = ".html", .write = write_html};
