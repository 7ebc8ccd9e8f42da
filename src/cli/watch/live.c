#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/terminal.h"
#include "cli/watch/views.h"

#define NAME_WIDTH 18
#define VALUE_WIDTH 11
#define FIXED_WIDTH (2 + NAME_WIDTH + 2 * (VALUE_WIDTH + 2) + 6)
#define HEIGHTS 8

struct drawing {
	FILE *out;
	struct gt_style style;
	bool on_terminal, unicode;
	int lines, most_lines;
};

static bool locale_is_utf8(void)
{
	static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};

	for (size_t i = 0; i < GT_COUNT(variables); i++) {
		const char *locale = getenv(variables[i]);

		if (locale && *locale)
			return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
	}
	return false;
}

/* Lines past the foot of the terminal are left out, since they could not be drawn over. */
static bool begin_line(struct drawing *drawing)
{
	if (drawing->lines >= drawing->most_lines)
		return false;
	drawing->lines++;
	if (drawing->on_terminal)
		fputs("\033[2K", drawing->out);
	return true;
}

static void put_fitted(struct drawing *drawing, enum gt_tint tint, char *text)
{
	GT_AUTO_FREE char *fitted = gt_fit(text, drawing->style.width - 1);

	if (begin_line(drawing)) {
		gt_put(drawing->out, &drawing->style, tint, fitted);
		fputc('\n', drawing->out);
	}
	free(text);
}

static struct gt_label label_of(const struct gt_track *track, double value)
{
	struct gt_label label = {"-"};

	if (isfinite(value))
		snprintf(label.text, sizeof(label.text), "%.40s%s",
			 gt_scaled(value, track->unit).text,
			 gt_ends_with(track->unit, "/s") && !gt_same(track->unit, "bytes/s") ? "/s"
											     : "");
	return label;
}

static void put_sparkline(const struct drawing *drawing, const double *past, int64_t ticks,
			  int64_t width, double top)
{
	static const char *const bars[HEIGHTS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char *const marks[HEIGHTS] = {"_", ".", ",", "-", "=", "+", "*", "#"};
	GT_AUTO_TEXT struct gt_text line = {0};

	for (int64_t tick = ticks - width; tick < ticks; tick++) {
		double value = tick < 0 ? NAN : past[tick % GT_LIVE_TICKS];
		int height = value > 0 && isfinite(value)
				     ? (int)lround((HEIGHTS - 1) * fmin(1, value / top))
				     : 0;

		gt_text_add(&line, "%s",
			    !isfinite(value)   ? " "
			    : drawing->unicode ? bars[height]
					       : marks[height]);
	}
	gt_put(drawing->out, &drawing->style, GT_GREEN, gt_or(line.data, ""));
}

static void put_track(struct drawing *drawing, const struct gt_monitor *monitor,
		      const struct gt_track *track, const double *past)
{
	int64_t width = (int64_t)drawing->style.width - FIXED_WIDTH - 1, ticks = monitor->ticks;
	double peak = NAN;

	width = width < GT_LIVE_TICKS ? width : GT_LIVE_TICKS;
	for (int64_t tick = ticks - 1; tick >= 0 && tick >= ticks - (width > 0 ? width : 1); tick--)
		peak = fmax(peak, past[tick % GT_LIVE_TICKS]);
	if (isnan(peak) || !begin_line(drawing))
		return;

	GT_AUTO_FREE char *name = gt_fit(track->heading, NAME_WIDTH);
	char value[sizeof(struct gt_label)];

	snprintf(value, sizeof(value), "%*.40s", VALUE_WIDTH,
		 label_of(track, past[(ticks - 1) % GT_LIVE_TICKS]).text);
	fprintf(drawing->out, "  %s%*s", name, NAME_WIDTH - (int)gt_columns(name), "");
	gt_put(drawing->out, &drawing->style, GT_BOLD, value);
	if (width > 0) {
		fputs(monitor->rotated[track->metric.source] ? "~ " : "  ", drawing->out);
		put_sparkline(drawing, past, ticks, width,
			      gt_same(track->unit, "percent") ? 100 : peak);
		snprintf(value, sizeof(value), "  peak%*.30s", VALUE_WIDTH + 2,
			 label_of(track, peak).text);
		gt_put(drawing->out, &drawing->style, GT_DIM, value);
	}
	fputc('\n', drawing->out);
}

void gt_view_live(FILE *out, const struct gt_monitor *monitor, struct gt_live_view *view)
{
	struct drawing drawing = {out, gt_style_for(out), isatty(fileno(out)), locale_is_utf8(),
				  0,   INT32_MAX};
	const struct gt_track *tracks = monitor->tracks.all.items;
	struct winsize size;

	if (drawing.on_terminal && !ioctl(fileno(out), TIOCGWINSZ, &size) && size.ws_row > 1)
		drawing.most_lines = size.ws_row - 1;
	if (!view->past)
		view->past = gt_alloc(monitor->tracks.all.count, sizeof(*view->past));
	if (drawing.on_terminal && view->lines)
		fprintf(out, "\r\033[%dA", view->lines);
	for (size_t i = 0; i < monitor->tracks.all.count; i++)
		view->past[i][(monitor->ticks - 1) % GT_LIVE_TICKS] = (double)monitor->values[i];
	GT_EACH(device, monitor->recorder.run.devices) {
		put_fitted(&drawing, GT_BOLD,
			   gt_format("device %" PRId64 ": %s  %s", device->index,
				     device->name ? device->name : device->key,
				     gt_timestamp(monitor->end_ns / GT_NS_PER_S).text));
		for (size_t i = 0; i < monitor->tracks.all.count; i++)
			if (&monitor->recorder.run.devices.items[tracks[i].device] == device)
				put_track(&drawing, monitor, &tracks[i], view->past[i]);
	}
	fputs(drawing.on_terminal ? "\033[J" : "\n", out);
	view->lines = drawing.lines;
}
