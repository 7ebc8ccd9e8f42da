#include "record/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define SCROLL_ROWS "\033[1;%dr"
#define SCROLL_ALL "\033[r"
#define CLEAR_ROW "\033[%d;1H\033[2K"
/* Down and up again: scrolls if the cursor is on the last row, and keeps its column. */
#define MAKE_ROOM "\033D\033[A"

static int reserved_row;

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

void gt_progress_clear(void)
{
	if (reserved_row)
		fprintf(stderr, SAVE_CURSOR SCROLL_ALL CLEAR_ROW RESTORE_CURSOR, reserved_row);
	reserved_row = 0;
}
