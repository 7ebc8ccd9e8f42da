#include "base/terminal.h"

#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"

#define NARROWEST 60
#define WIDEST 10000

struct gt_style gt_style_for(FILE *out)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
	struct gt_style style = {.width = GT_DEFAULT_WIDTH};
	bool is_terminal = isatty(fileno(out));
	long columns = strtol(gt_or(getenv("COLUMNS"), ""), NULL, 10);
	struct winsize size;

	style.colour =
		is_terminal && !(no_colour && *no_colour) && terminal && !gt_same(terminal, "dumb");
	if (columns <= 0 && is_terminal && ioctl(fileno(out), TIOCGWINSZ, &size) == 0)
		columns = size.ws_col;
	if (columns > 0)
		style.width = (size_t)gt_clamp(columns, NARROWEST, WIDEST);
	return style;
}

void gt_put(FILE *out, const struct gt_style *style, enum gt_tint tint, const char *text)
{
	static const char *const codes[] = {"", "1", "2", "33", "31", "32"};

	if (style->colour && tint != GT_PLAIN)
		fprintf(out, "\033[%sm%s\033[0m", codes[tint], text);
	else
		fputs(text, out);
}

void gt_put_wrapped(FILE *out, const struct gt_style *style, size_t indent, const char *text)
{
	char *printable = gt_printable(text), *rest = printable;
	size_t column = indent;

	for (const char *word; (word = strsep(&rest, " "));) {
		size_t length = gt_columns(word);

		if (column > indent && column + 1 + length > style->width) {
			fprintf(out, "\n%*s", (int)indent, "");
			column = indent;
		}
		fprintf(out, "%s%s", column > indent ? " " : "", word);
		column += length + (column > indent);
	}
	fputc('\n', out);
	free(printable);
}

void gt_put_paragraph(FILE *out, const struct gt_style *style, enum gt_tint tint, const char *lead,
		      const char *text)
{
	gt_put(out, style, tint, lead);
	gt_put_wrapped(out, style, gt_columns(lead), text);
}

struct gt_size_label gt_size_label(const uint64_t size[3])
{
	struct gt_size_label label = {""};
	int dimensions = 3;

	while (dimensions > 1 && size[dimensions - 1] <= 1)
		dimensions--;
	for (int i = 0; size[0] && i < dimensions; i++)
		sprintf(label.text + strlen(label.text), "%s%" PRIu64, i ? "x" : "", size[i]);
	return label;
}
