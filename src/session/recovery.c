/* The run of a gputally that was killed: its last checkpoint, and what the spools hold beyond it.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/files.h"
#include "session/internal.h"
#include "store/unfinished.h"

/* The keeper holds the lock until it has ended the program. */
#define KEEPER_PATIENCE_MS 3000

/* -1 while the session lives, or another command is recovering it. */
static int lock_folder(const struct gt_unfinished *entry)
{
	int descriptor = open(entry->folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	for (int waited = 0; descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB); waited++) {
		if (waited == KEEPER_PATIENCE_MS || kill((pid_t)entry->pid, 0) == 0) {
			close(descriptor);
			return -1;
		}
		usleep(1000);
	}
	return descriptor;
}

/* In a shared /tmp, someone else could have made a folder of that name since. */
static bool is_ours(const char *folder)
{
	struct stat status;

	return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
	       status.st_uid == geteuid() && !(status.st_mode & 077);
}

static void take_up(struct gt_session *session)
{
	struct gt_run *run = &session->run;

	session->attempt = gt_runfile_mark(session->writer, GT_MARK_ATTEMPT);
	GT_EACH(process, run->processes) {
		const int64_t key[] = {process->attempt, process->pid};

		gt_map_claim(&session->process_positions, key, sizeof(key),
			     (size_t)(process - run->processes.items));
	}
	gt_spools_finish(session);
	session->launch_count = (uint64_t)gt_runfile_count_launches(session->writer);
	gt_machine_scan(&session->machine, NULL, NULL);
	gt_session_explain_devices(session);
	if (run->ending_code == GT_UNKNOWN) {
		run->ending = GT_ENDED_INTERRUPTED;
		run->ending_code = 128 + SIGKILL;
	}
	gt_run_notice(run, GT_WARNING, "recovered",
		      "gputally was killed during this run. A later command recovered every launch "
		      "that had been reported by then");
}

static void recover(struct gt_ledger *ledger, const struct gt_unfinished *entry, int lock)
{
	struct gt_session *session = gt_alloc(1, sizeof(*session));
	struct gt_request request;

	gt_request_init(&request);
	*session = (struct gt_session){.request = &request,
				       .recovering = true,
				       .ledger = ledger,
				       .folder = gt_strdup(entry->folder),
				       .folder_lock = lock,
				       .file = gt_format("%s/" GT_SESSION_FILE, entry->folder)};
	gt_run_init(&session->run);
	gt_ledger_take_back(ledger, entry->id, session->file);
	session->writer = gt_runfile_reopen(session->file, &session->run);
	/* Before its first checkpoint a file has no run in it, and the program has not started. */
	if (session->writer && session->run.id == entry->id) {
		take_up(session);
		gt_session_keep(session);
		gt_say("recovered run %" PRId64
		       ", with %s launches, from a gputally that was killed",
		       entry->id, gt_grouped(session->launch_count).text);
	} else {
		gt_ledger_give_up(ledger, entry->id);
	}
	session->ledger = NULL;
	gt_session_close(session);
}

static void consider(struct gt_ledger *ledger, const struct gt_unfinished *entry)
{
	if (!is_ours(entry->folder)) {
		/* A process that still lives may have a /tmp of its own. */
		if (kill((pid_t)entry->pid, 0))
			gt_ledger_give_up(ledger, entry->id);
		return;
	}

	int lock = lock_folder(entry);

	if (lock >= 0 && gt_ledger_is_unfinished(ledger, entry->id))
		recover(ledger, entry, lock);
	else if (lock >= 0)
		close(lock);
}

void gt_recover_runs(void)
{
	struct gt_ledger *ledger = gt_ledger_open(false);

	if (ledger)
		gt_ledger_each_unfinished(ledger, consider);
	gt_ledger_close(ledger);
}
