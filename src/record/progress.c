#include "record/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/shared/clock.h"
#include "base/text.h"

#define FIRST_LINE_NS (5 * GT_NS_PER_S)
#define LONGEST_SILENCE_NS (60 * GT_NS_PER_S)

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define SCROLL_ROWS "\033[1;%dr"
#define SCROLL_ALL "\033[r"
#define CLEAR_ROW "\033[%d;1H\033[2K"
/* Down and up again: scrolls if the cursor is on the last row, and keeps its column. */
#define MAKE_ROOM "\033D\033[A"

static int reserved_row;
static int64_t next_line_ns = FIRST_LINE_NS;

void gt_progress_show(const char *text)
{
	const char *terminal = getenv("TERM");
	struct winsize size;

	if (!terminal || gt_same(terminal, "dumb") || tcgetpgrp(STDERR_FILENO) != getpgrp() ||
	    ioctl(STDERR_FILENO, TIOCGWINSZ, &size) || size.ws_row < 4 || size.ws_col < 20)
		return;
	if (size.ws_row != reserved_row) {
		gt_progress_clear();
		fprintf(stderr, MAKE_ROOM SAVE_CURSOR SCROLL_ROWS RESTORE_CURSOR, size.ws_row - 1);
		reserved_row = size.ws_row;
	}
	fprintf(stderr, SAVE_CURSOR CLEAR_ROW "%.*s" RESTORE_CURSOR, reserved_row, size.ws_col - 1,
		text);
}

void gt_progress_log(const char *text, int64_t elapsed_ns)
{
	if (elapsed_ns < next_line_ns || isatty(STDERR_FILENO))
		return;
	next_line_ns =
		elapsed_ns + (elapsed_ns < LONGEST_SILENCE_NS ? elapsed_ns : LONGEST_SILENCE_NS);
	fprintf(stderr, "%s\n", text);
}

void gt_progress_forbid_log(void)
{
	next_line_ns = INT64_MAX;
}

void gt_progress_clear(void)
{
	if (reserved_row)
		fprintf(stderr, SAVE_CURSOR SCROLL_ALL CLEAR_ROW RESTORE_CURSOR, reserved_row);
	reserved_row = 0;
}
