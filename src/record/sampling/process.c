#include "record/sampling/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "base/shared/clock.h"
#include "base/signals.h"

#define START_LIMIT_NS (20 * GT_NS_PER_S)
#define FINISH_LIMIT_NS (5 * GT_NS_PER_S / 2)
/* Holds several windows, so that the child does not wait for us. */
#define PIPE_BYTES (1 << 20)

_Noreturn static void serve(const struct gt_sampling_job *job, int samples, int control)
{
	/* Ctrl-C is for the program, and its last samples are still wanted. */
	sigset_t terminal = gt_ending_signals((const int[]){SIGUSR1, SIGUSR2, 0});

	sigprocmask(SIG_BLOCK, &terminal, NULL);
	close(STDIN_FILENO);
	open("/dev/null", O_RDONLY);
	gt_schedule_run(job, samples, control);
	_exit(0);
}

void gt_sampler_process_start(struct gt_sampler_process *process, const struct gt_sampling_job *job)
{
	int samples[2] = {-1, -1}, control[2] = {-1, -1};
	bool made = !pipe2(samples, O_CLOEXEC) &&
		    !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control);
	pid_t child = made ? gt_child_fork("the sampler", SIGKILL) : -1;

	if (!child)
		serve(job, samples[1], control[1]);
	*process = (struct gt_sampler_process){
		.plan = &job->plan->plan, .samples = samples[0], .control = control[0]};
	if (child < 0) {
		process->failure =
			gt_format("the sampler could not be started: %s", strerror(errno));
		close(samples[0]);
		close(control[0]);
	} else {
		process->child = child;
		process->started_ns = gt_now_ns();
		fcntl(samples[0], F_SETFL, O_NONBLOCK);
		fcntl(samples[0], F_SETPIPE_SZ, PIPE_BYTES);
	}
	close(samples[1]);
	close(control[1]);
}

/* Gives the child's wait status. */
static int end(struct gt_sampler_process *process)
{
	int status = gt_child_reap(process->child);

	close(process->samples);
	close(process->control);
	process->child = 0;
	return status;
}

static void fail(struct gt_sampler_process *process, char *why)
{
	end(process);
	process->failure = why;
}

/* A vendor library may have written over the child's memory, so nothing is taken on trust. */
static bool take_window(struct gt_sampler_process *process, const struct gt_message *head,
			char *body, const struct gt_window_reader *reader)
{
	if (head->pass >= process->plan->passes.count || !head->count)
		return false;

	struct gt_window window = {.pass = head->pass,
				   .width = process->plan->passes.items[head->pass].counters.count,
				   .fine = head->fine,
				   .count = head->count,
				   .edges = (int64_t *)(void *)body};

	if (head->size != (1 + window.count * (1 + window.width)) * sizeof(double))
		return false;
	window.values = (double *)(void *)(window.edges + window.count + 1);
	for (size_t i = 0; i < window.count; i++)
		if (window.edges[i] < 0 || window.edges[i] >= window.edges[i + 1])
			return false;
	process->samples_taken += window.count;
	process->sampled_ns += window.edges[window.count] - window.edges[0];
	reader->take(reader->context, &window);
	return true;
}

static void take_message(struct gt_sampler_process *process, const struct gt_message *head,
			 char *body, const struct gt_window_reader *reader)
{
	if (head->kind == GT_MESSAGE_READY)
		process->ready = true;
	else if (head->kind == GT_MESSAGE_OVERRUN)
		process->overruns++;
	else if (head->kind == GT_MESSAGE_END)
		fail(process, head->size ? gt_strndup(body, strnlen(body, head->size)) : NULL);
	else if (head->kind != GT_MESSAGE_WINDOW || !take_window(process, head, body, reader))
		fail(process, gt_strdup("the sampler sent nonsense"));
}

static void take_messages(struct gt_sampler_process *process, const struct gt_window_reader *reader)
{
	struct gt_text *unread = &process->unread;
	struct gt_message head;
	size_t used = 0;

	while (process->child && unread->length - used >= sizeof(head)) {
		memcpy(&head, unread->data + used, sizeof(head));
		if (unread->length - used - sizeof(head) < head.size)
			break;
		take_message(process, &head, unread->data + used + sizeof(head), reader);
		used += sizeof(head) + head.size;
	}
	unread->length -= used;
	memmove(unread->data, unread->data + used, unread->length);
}

void gt_sampler_process_read(struct gt_sampler_process *process,
			     const struct gt_window_reader *reader)
{
	char block[65536];

	for (size_t taken = 0; process->child && taken < PIPE_BYTES; taken += sizeof(block)) {
		ssize_t got = read(process->samples, block, sizeof(block));

		if (got < 0)
			return;
		if (got) {
			gt_text_append(&process->unread, block, (size_t)got);
			take_messages(process, reader);
			continue;
		}
		gt_child_fail("the sampler", end(process));
		process->failure = gt_strdup(gt_error());
	}
}

static void read_until(struct gt_sampler_process *process, const struct gt_window_reader *reader,
		       bool ready_is_enough, int64_t limit_ns)
{
	int64_t deadline = gt_now_ns() + limit_ns;

	while (process->child && !(ready_is_enough && process->ready)) {
		bool silent = poll(&(struct pollfd){process->samples, POLLIN, 0}, 1, 50) <= 0;

		if (silent && gt_now_ns() > deadline)
			fail(process, gt_format("the sampler gave no answer in %s",
						gt_scaled(limit_ns, "ns").text));
		gt_sampler_process_read(process, reader);
	}
}

bool gt_sampler_process_has_started(struct gt_sampler_process *process)
{
	if (process->child && !process->ready && gt_now_ns() - process->started_ns > START_LIMIT_NS)
		fail(process, gt_format("the sampler gave no answer in %s",
					gt_scaled(START_LIMIT_NS, "ns").text));
	return process->ready || !process->child;
}

void gt_sampler_process_await(struct gt_sampler_process *process,
			      const struct gt_window_reader *reader)
{
	read_until(process, reader, true, START_LIMIT_NS);
}

void gt_sampler_process_wind_up(struct gt_sampler_process *process)
{
	if (process->child)
		send(process->control, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void gt_sampler_process_finish(struct gt_sampler_process *process,
			       const struct gt_window_reader *reader)
{
	gt_sampler_process_wind_up(process);
	read_until(process, reader, false, FINISH_LIMIT_NS);
}

void gt_sampler_process_close(struct gt_sampler_process *process)
{
	if (process->child)
		end(process);
	free(process->unread.data);
	free(process->failure);
	*process = (struct gt_sampler_process){0};
}
