#include "record/recovery.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/judge/judge.h"
#include "backends/machine.h"
#include "record/conclusion.h"
#include "run/ledger/ledger.h"
#include "run/ledger/unfinished.h"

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

/* Adds what the spools hold beyond the last checkpoint. A `watch` has none. */
static void take_up(struct gt_recorder *recorder)
{
	struct gt_run *run = &recorder->run;
	struct gt_machine machine;
	struct gt_intake intake;

	if (gt_intake_open(&intake, recorder) == 0) {
		gt_intake_finish(&intake);
		gt_machine_scan(&machine, NULL, NULL);
		gt_conclude(&intake, &machine);
		gt_machine_free(&machine);
	}
	gt_intake_close(&intake);
	if (run->ending_code == GT_UNKNOWN) {
		run->ending = GT_ENDED_INTERRUPTED;
		run->ending_code = 128 + SIGKILL;
	}
	gt_run_notice(run, GT_WARNING, "recovered",
		      "gputally was killed during this run. A later command recovered every launch "
		      "that had been reported by then");
}

/* It takes the ledger and the lock. */
static void recover(struct gt_ledger *ledger, const struct gt_unfinished *entry, int lock)
{
	struct gt_recorder recorder;

	if (gt_recorder_resume(&recorder, ledger, entry->id, entry->folder, lock) == 0)
		take_up(&recorder);

	struct gt_runfile *file = gt_recorder_finish(&recorder, gt_judge_run);

	if (file && file->run.id == entry->id)
		gt_say("recovered run %" PRId64
		       ", with %s launches, from a gputally that was killed",
		       entry->id, gt_grouped((uint64_t)gt_runfile_count_launches(file)).text);
	gt_ledger_give_up(ledger, entry->id);
	gt_runfile_close(file);
	gt_recorder_close(&recorder);
}

static void consider(const struct gt_unfinished *entry)
{
	bool has_folder = is_ours(entry->folder);
	int lock = has_folder ? lock_folder(entry) : -1;

	/* A process that still lives may have a /tmp of its own. */
	if (has_folder ? lock < 0 : kill((pid_t)entry->pid, 0) == 0)
		return;

	struct gt_ledger *ledger = gt_ledger_open(false);

	if (ledger && has_folder && gt_ledger_is_unfinished(ledger, entry->id)) {
		recover(ledger, entry, lock);
		return;
	}
	if (ledger)
		gt_ledger_give_up(ledger, entry->id);
	if (lock >= 0)
		close(lock);
	gt_ledger_close(ledger);
}

void gt_recover_runs(void)
{
	GT_AUTO_LEDGER struct gt_ledger *ledger = gt_ledger_open(false);

	if (ledger)
		gt_ledger_each_unfinished(ledger, consider);
}
