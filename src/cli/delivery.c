#include "cli/delivery.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/files.h"
#include "base/host.h"
#include "base/temporary.h"
#include "cli/rank_files.h"
#include "record/recovery.h"

/* Snapshots get rarer as the run goes on, since a thousand ranks may share a file server. */
#define SHORTEST_PAUSE_NS GT_NS_PER_S
#define PAUSES_IN_AGE 4
#define REST_FACTOR 100
/* Spools and samplers wait while one is made. */
#define LARGEST_SNAPSHOT (64 << 20)
#define LARGEST_ORDER (2 * PATH_MAX)
#define MOST_TRIES 100
#define ANY_FILE 0

/* On the first byte, which SQLite's readers never lock. True too where there are no locks. */
static bool lock(int descriptor)
{
	struct flock first_byte = {.l_type = F_WRLCK, .l_len = 1};

	return fcntl(descriptor, F_OFD_SETLK, &first_byte) == 0 ||
	       (errno != EAGAIN && errno != EACCES);
}

/* False if another process has claimed it. */
static bool claim(struct gt_delivery *delivery)
{
	const char *path = delivery->presentation->output.path;
	struct stat opened, named;

	/* Its holder may put a new snapshot in its place at this very moment. */
	for (int tries = 0; tries < MOST_TRIES; tries++) {
		bool is_new = access(path, F_OK);
		int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
		bool is_free = descriptor < 0 || lock(descriptor);

		if (descriptor < 0 || (is_free && !fstat(descriptor, &opened) &&
				       !stat(path, &named) && opened.st_ino == named.st_ino)) {
			delivery->claim = descriptor;
			delivery->made_file = is_new;
			return true;
		}
		close(descriptor);
		if (!is_free)
			break;
	}
	return false;
}

static void take_other_name(struct gt_delivery *delivery, const char *because)
{
	struct gt_output *output = &delivery->presentation->output;
	GT_AUTO_FREE char *taken = gt_strdup(output->path),
			  *own = gt_format("%s-%d", gt_host().name, (int)getpid());

	gt_output_qualify(output, own);
	gt_say("warning: %s %s, so this run goes to %s", taken, because, output->path);
}

static int64_t change_time(const char *path)
{
	struct stat status;

	return stat(path, &status) ? ANY_FILE
				   : status.st_mtim.tv_sec * GT_NS_PER_S + status.st_mtim.tv_nsec;
}

/* With the time of the file that a recovery may replace. A later one is another job's. */
static void write_order(const struct gt_delivery *delivery, int64_t replaces)
{
	const struct gt_presentation *presentation = delivery->presentation;
	const char *path = presentation->output.path;
	GT_AUTO_FREE char *here = *path == '/' ? NULL : getcwd(NULL, 0);
	GT_AUTO_FREE char *text =
		gt_format("%020" PRId64 " %d %s %s%s%s", replaces,
			  (int)(presentation->view.also * GT_BY_COUNT + presentation->view.by),
			  presentation->format->name, gt_or(here, ""), here ? "/" : "", path);

	if (delivery->order >= 0 && pwrite(delivery->order, text, strlen(text) + 1, 0) < 0)
		gt_say("warning: if gputally is killed, this run cannot be recovered: %m");
}

/* The claim passes to the new file before that takes the old one's place. */
static int deliver(struct gt_delivery *delivery, struct gt_runfile *file,
		   int (*present)(struct gt_presentation *, struct gt_runfile *))
{
	struct gt_output *output = &delivery->presentation->output;

	gt_output_discard(output);
	if (gt_presentation_open(delivery->presentation, stderr))
		return -1;
	write_order(delivery, ANY_FILE);

	int next = fcntl(fileno(gt_output_start(output)), F_DUPFD_CLOEXEC, 0);
	bool is_locked = lock(next);
	int result = present(delivery->presentation, file);
	int spare = result >= 0 && is_locked ? delivery->claim : next;

	if (spare != next)
		delivery->claim = next;
	if (spare >= 0)
		close(spare);
	gt_output_discard(output);
	write_order(delivery, change_time(output->path));
	return result;
}

static void take_snapshot(struct gt_delivery *delivery)
{
	struct gt_session *session = delivery->session;
	int64_t began = gt_now_ns();
	struct stat status;

	if (stat(session->recorder.path, &status) == 0 && status.st_size <= LARGEST_SNAPSHOT) {
		GT_AUTO_RUNFILE struct gt_runfile *file = gt_runfile_open(session->recorder.path);

		if (file)
			deliver(delivery, file, gt_write_report);
	}

	int64_t now = gt_now_ns(), rest = REST_FACTOR * (now - began);
	int64_t pause = session->started_ns ? (now - session->started_ns) / PAUSES_IN_AGE : 0;

	pause = pause > rest ? pause : rest;
	delivery->due_at = now + (pause > SHORTEST_PAUSE_NS ? pause : SHORTEST_PAUSE_NS);
	delivery->launches_written = session->intake.launch_count;
}

/* A launcher's SIGTERM may be followed by a SIGKILL that spares no process of ours. */
static void snapshot_if_due(void *context)
{
	struct gt_delivery *delivery = context;
	struct gt_session *session = delivery->session;
	bool is_urgent = session->launcher.signalled_at && !delivery->has_seen_signal;

	delivery->has_seen_signal |= is_urgent;
	if (session->intake.launch_count == delivery->launches_written ||
	    (!is_urgent && gt_now_ns() < delivery->due_at))
		return;
	gt_intake_checkpoint(&session->intake);
	if (!session->recorder.writer.failure)
		take_snapshot(delivery);
}

/* It is told the session's folder, and reads on until our death closes the pipe. */
_Noreturn static void finish_if_killed(int from_session)
{
	int nothing = open("/dev/null", O_RDWR);
	GT_AUTO_TEXT struct gt_text folder = {0};
	char next;

	setsid();
	prctl(PR_SET_NAME, "gt-finisher");
	/* A scheduler signals all the processes of a job. */
	signal(SIGTERM, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	dup2(nothing, STDIN_FILENO);
	gt_close_descriptors(
		(const int[]){STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, from_session, -1});
	while (read(from_session, &next, 1) > 0)
		gt_text_append(&folder, &next, 1);
	if (folder.length)
		gt_recover_folder(folder.data, gt_deliver_recovered);
	_exit(0);
}

void gt_delivery_open(struct gt_delivery *delivery, struct gt_presentation *presentation,
		      bool is_outside_ledger)
{
	int ends[2];

	*delivery = (struct gt_delivery){
		.presentation = presentation, .claim = -1, .order = -1, .to_finisher = -1};
	if (!is_outside_ledger || pipe2(ends, O_CLOEXEC))
		return;

	/* Now, since a process that has inherited an open database must not use that file. */
	pid_t finisher = gt_child_fork("the finisher", 0);

	if (finisher == 0)
		finish_if_killed(ends[0]);
	close(ends[0]);
	delivery->to_finisher = ends[1];
	delivery->finisher = finisher > 0 ? finisher : 0;
}

static void place_order(struct gt_delivery *delivery)
{
	const char *folder = delivery->session->recorder.folder;
	GT_AUTO_FREE char *path = gt_format("%s/" GT_ORDER_FILE, folder);

	delivery->order = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	flock(delivery->order, LOCK_EX);
	write_order(delivery, change_time(delivery->presentation->output.path));
	gt_write_all(delivery->to_finisher, folder, strlen(folder));
}

void gt_delivery_start(struct gt_delivery *delivery, struct gt_session *session)
{
	const struct gt_output *output = &delivery->presentation->output;

	delivery->session = session;
	session->on_tick = snapshot_if_due;
	session->tick_context = delivery;
	gt_writer_checkpoint(&session->recorder.writer);
	if (delivery->to_finisher >= 0)
		place_order(delivery);
	if (!claim(delivery)) {
		take_other_name(
			delivery,
			"is being written by another process, perhaps one with the same rank");
		write_order(delivery, ANY_FILE);
		claim(delivery);
	}
	/* An older file stays until there is a launch to show. */
	if (delivery->made_file)
		take_snapshot(delivery);
	delivery->due_at = 0;
	write_order(delivery, change_time(output->path));
}

int gt_delivery_finish(struct gt_delivery *delivery, struct gt_runfile *file)
{
	int result = file ? deliver(delivery, file, gt_present) : 0;

	if (!file && delivery->made_file)
		unlink(delivery->presentation->output.path);
	if (delivery->order >= 0) {
		GT_AUTO_FREE char *path =
			gt_format("%s/" GT_ORDER_FILE, delivery->session->recorder.folder);

		unlink(path);
		close(delivery->order);
	}
	if (delivery->finisher)
		gt_child_reap(delivery->finisher);
	if (delivery->to_finisher >= 0)
		close(delivery->to_finisher);
	if (delivery->claim >= 0)
		close(delivery->claim);
	return result;
}

void gt_deliver_recovered(const char *order, struct gt_runfile *file)
{
	GT_AUTO_FREE char *text = gt_file_read(order, LARGEST_ORDER, NULL);
	char *rest = text;
	const char *time = strsep(&rest, " "), *by = strsep(&rest, " "),
		   *format = strsep(&rest, " ");

	if (!rest)
		return;

	struct gt_presentation presentation = {
		.output = {.path = rest, .format = format},
		.view.by = (enum gt_grouping)(strtoul(by, NULL, 10) % GT_BY_COUNT),
		.view.also = (unsigned)(strtoul(by, NULL, 10) / GT_BY_COUNT)};
	struct gt_delivery delivery;
	int64_t replaces = strtoll(time, NULL, 10), found = change_time(rest);

	gt_delivery_open(&delivery, &presentation, false);
	if ((replaces != ANY_FILE && found != ANY_FILE && found != replaces) || !claim(&delivery))
		take_other_name(&delivery, "is another run's by now");
	else
		gt_drafts_remove(rest);
	if (deliver(&delivery, file, gt_write_report) == 0) {
		gt_say("recovered %s, with %s launches, from a gputally that was killed",
		       presentation.output.path,
		       gt_grouped((uint64_t)gt_runfile_count_launches(file)).text);
		delivery.made_file = false;
	} else {
		gt_say("warning: %s", gt_error());
		gt_keep_anywhere(file);
	}
	gt_delivery_finish(&delivery, NULL);
	gt_presentation_free(&presentation);
}

void gt_keep_anywhere(const struct gt_runfile *file)
{
	GT_AUTO_STRINGS struct gt_strings places = gt_temporary_places(NULL);

	GT_EACH(place, places) {
		GT_AUTO_FREE char *path =
			gt_format("%s/gputally-run-XXXXXX" GT_RUNFILE_SUFFIX, *place);
		int descriptor = mkostemps(path, strlen(GT_RUNFILE_SUFFIX), O_CLOEXEC);
		FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");

		if (!out)
			continue;

		bool failed = gt_runfile_copy(file, out) || ferror(out);

		if (fclose(out) == 0 && !failed) {
			gt_say("the run is kept as %s", path);
			return;
		}
		unlink(path);
	}
	gt_say("warning: there is no room to keep the run's file");
}
