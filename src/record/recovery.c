#include "record/recovery.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/judge/judge.h"
#include "backends/machine.h"
#include "base/files.h"
#include "base/temporary.h"
#include "record/conclusion.h"
#include "record/keeper.h"
#include "run/ledger/ledger.h"
#include "run/ledger/unfinished.h"

/* The keeper holds the lock until it has ended the program. */
#define KEEPER_PATIENCE_MS 3000
/* Another process may be in the middle of recovering a long run. */
#define RECOVERY_PATIENCE_MS 60000

/* A run under sudo is alive too. */
static bool is_alive(int64_t pid)
{
	return kill((pid_t)pid, 0) == 0 || errno == EPERM;
}

/* -1 while the session lives, or another command is recovering it. */
static int lock_folder(const struct gt_unfinished *entry)
{
	int lock;

	for (int waited = 0; (lock = gt_folder_seize(entry->folder)) < 0; waited++) {
		if (waited == KEEPER_PATIENCE_MS || is_alive(entry->pid) ||
		    access(entry->folder, F_OK))
			break;
		usleep(1000);
	}
	return lock;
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
	if (has_folder ? lock < 0 : is_alive(entry->pid))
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

/* Whether a session has left an order there and died. */
static bool is_abandoned(const char *order)
{
	int descriptor = open(order, O_RDONLY | O_CLOEXEC);
	bool is_free = descriptor >= 0 && flock(descriptor, LOCK_SH | LOCK_NB) == 0;

	if (descriptor >= 0)
		close(descriptor);
	return is_free;
}

/* It takes the lock. */
static void recover_for_order(const char *folder, int lock, const char *order,
			      gt_deliverer *deliver)
{
	struct gt_recorder recorder;

	if (gt_recorder_resume(&recorder, NULL, GT_UNKNOWN, folder, lock) == 0)
		take_up(&recorder);

	GT_AUTO_RUNFILE struct gt_runfile *file = gt_recorder_finish(&recorder, gt_judge_run);

	if (file)
		deliver(order, file);
	gt_recorder_close(&recorder);
}

/* Another ledger's runs are for a command that has that one. */
static bool is_wanted_by_ledger(struct gt_ledger *ours, const char *folder)
{
	GT_AUTO_FREE char *note = gt_format("%s/" GT_LEDGER_NOTE, folder);
	GT_AUTO_FREE char *named = gt_file_read(note, PATH_MAX, NULL);
	GT_AUTO_FREE char *place = ours ? realpath(ours->folder, NULL) : NULL;

	if (!named || access(named, F_OK))
		return false;
	return !gt_same(named, place) || gt_ledger_may_want_folder(ours, folder);
}

static void clear_up(struct gt_ledger *ledger, const char *folder, gt_deliverer *deliver)
{
	GT_AUTO_FREE char *order = gt_format("%s/" GT_ORDER_FILE, folder);
	int lock = gt_folder_seize(folder);

	/* Our caller may be about to read the report. */
	for (int waited = 0;
	     lock < 0 && waited < RECOVERY_PATIENCE_MS && is_ours(folder) && is_abandoned(order);
	     waited += 5) {
		usleep(5000);
		lock = gt_folder_seize(folder);
	}
	if (lock < 0)
		return;
	if (access(order, F_OK) == 0) {
		recover_for_order(folder, lock, order, deliver);
		return;
	}
	if (!is_wanted_by_ledger(ledger, folder))
		gt_folder_remove(folder);
	close(lock);
}

void gt_recover_folder(const char *folder, gt_deliverer *deliver)
{
	clear_up(NULL, folder, deliver);
}

void gt_recover_runs(bool with_ledger, gt_deliverer *deliver)
{
	GT_AUTO_LEDGER struct gt_ledger *ledger = with_ledger ? gt_ledger_open(false) : NULL;

	if (ledger)
		gt_ledger_each_unfinished(ledger, consider);

	GT_AUTO_STRINGS struct gt_strings folders = gt_folders_temporary();

	GT_EACH(folder, folders)
		clear_up(ledger, *folder, deliver);
}
