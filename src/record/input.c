/*
 * A stream is handed on a page at a time, and taken from its source only once the program has read
 * it. So what the program leaves is still there for a shell's next command.
 */
#include "record/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/files.h"
#include "base/shared/clock.h"

#define FEEDER_PATIENCE_NS (5 * GT_NS_PER_S)

int gt_input_open(struct gt_program_input *input, const char *folder)
{
	struct stat status;

	*input = (struct gt_program_input){.start = lseek(STDIN_FILENO, 0, SEEK_CUR)};
	input->is_file = input->start >= 0;
	if (fstat(STDIN_FILENO, &status) || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
		return 0;

	GT_AUTO_FREE char *path = gt_format("%s/input", folder);

	input->saved = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	input->is_stream = input->saved >= 0;
	if (!input->is_stream)
		return gt_fail("cannot write %s: %s", path, strerror(errno));
	unlink(path);
	return 0;
}

/* Waits until the program has emptied its pipe. False if it has closed it. */
static bool is_wanted(int pipe)
{
	struct pollfd wanted = {pipe, POLLOUT, 0};

	return poll(&wanted, 1, -1) > 0 && !(wanted.revents & POLLERR);
}

/* Puts the next of our input into the empty pipe, and leaves it in its source too. */
static ssize_t offer(int pipe)
{
	struct pollfd ends[] = {{STDIN_FILENO, POLLIN, 0}, {pipe, 0, 0}};
	char block[PIPE_BUF];

	if (poll(ends, GT_COUNT(ends), -1) < 0 || ends[1].revents)
		return 0;

	ssize_t got = recv(STDIN_FILENO, block, sizeof(block), MSG_PEEK);

	if (got < 0 && errno == ENOTSOCK)
		return tee(STDIN_FILENO, pipe, sizeof(block), 0);
	return got > 0 ? write(pipe, block, (size_t)got) : got;
}

_Noreturn static void feed(int saved, int pipe)
{
	char block[PIPE_BUF];
	bool is_whole = true, is_open = true;
	ssize_t got;

	for (off_t at = 0; is_open && (got = pread(saved, block, sizeof(block), at)) > 0; at += got)
		is_open = gt_write_all(pipe, block, (size_t)got) == 0;
	for (is_open = is_open && is_wanted(pipe); is_open && (got = offer(pipe)) > 0;) {
		int unread = 0;

		is_open = is_wanted(pipe);
		ioctl(pipe, FIONREAD, &unread);
		got = read(STDIN_FILENO, block, (size_t)(got - unread));
		is_whole = is_whole && got >= 0 && gt_write_all(saved, block, (size_t)got) == 0;
	}
	_exit(!is_whole);
}

static int end_feeder(struct gt_program_input *input)
{
	int status = 0;

	/* A child that the program has left may still hold the pipe. */
	if (input->feeder &&
	    !gt_child_wait(input->feeder, gt_now_ns() + FEEDER_PATIENCE_NS, &status))
		gt_child_reap(input->feeder);
	input->feeder = 0;
	return status ? gt_fail("there was no room in TMPDIR to keep the program's input") : 0;
}

int gt_input_rewind(struct gt_program_input *input, int *descriptor)
{
	int ends[2];

	*descriptor = STDIN_FILENO;
	if (input->is_file)
		lseek(STDIN_FILENO, input->start, SEEK_SET);
	if (!input->is_stream)
		return 0;
	if (end_feeder(input))
		return -1;
	if (pipe2(ends, O_CLOEXEC))
		return gt_fail("cannot make a pipe: %s", strerror(errno));
	/* With room for one page, a pipe can be written only when it is empty. */
	fcntl(ends[1], F_SETPIPE_SZ, 1);

	pid_t feeder = gt_child_fork("the program's input", SIGKILL);

	if (feeder <= 0)
		close(ends[0]);
	if (feeder == 0)
		feed(input->saved, ends[1]);
	close(ends[1]);
	if (feeder < 0)
		return -1;
	input->feeder = feeder;
	*descriptor = ends[0];
	return 0;
}

void gt_input_close(struct gt_program_input *input)
{
	end_feeder(input);
	if (input->is_stream)
		close(input->saved);
}
