#include "run/recorder.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/temporary.h"
#include "run/duplicates.h"
#include "run/graphs.h"
#include "run/ledger/ledger.h"
#include "run/ledger/unfinished.h"
#include "run/passes.h"
#include "run/sql.h"
#include "run/timeline_digest.h"

#define FILE_NAME "run" GT_RUNFILE_SUFFIX
#define MARK_UNFINISHED "unfinished"

void gt_recorder_init(struct gt_recorder *recorder)
{
	*recorder = (struct gt_recorder){.lock = -1};
	gt_run_init(&recorder->run);
	recorder->run.pass_count = 1;
}

void gt_recorder_enter(struct gt_recorder *recorder)
{
	GT_AUTO_FREE char *note = gt_format("%s/" GT_LEDGER_NOTE, recorder->folder);

	recorder->ledger = gt_ledger_open(true);

	GT_AUTO_FREE char *place =
		recorder->ledger ? realpath(recorder->ledger->folder, NULL) : NULL;

	if (place && gt_file_replace(note, place, strlen(place)) == 0 &&
	    gt_ledger_begin_run(recorder->ledger, &recorder->run, recorder->folder) == 0)
		return;
	gt_run_notice(&recorder->run, GT_WARNING, "ledger-unwritable",
		      "this run is not in the ledger: %s. Set GPUTALLY_HOME to a folder that you "
		      "can write, or keep the run with -o NAME" GT_RUNFILE_SUFFIX,
		      gt_error());
	gt_ledger_close(recorder->ledger);
	recorder->ledger = NULL;
}

int gt_recorder_start(struct gt_recorder *recorder, const struct gt_recording *how)
{
	recorder->how = *how;
	recorder->folder = gt_folder_temporary_in(how->scratch);
	if (!recorder->folder)
		return -1;
	recorder->path = gt_format("%s/" FILE_NAME, recorder->folder);
	if (how->ledger == GT_ENTERED_AT_START)
		gt_recorder_enter(recorder);
	if (gt_writer_create(&recorder->writer, &recorder->run, recorder->path, how->bulk))
		return -1;
	recorder->writer.has_final_launches = how->merged;
	gt_write_mark(&recorder->writer, MARK_UNFINISHED, 1);
	return 0;
}

int gt_recorder_resume(struct gt_recorder *recorder, struct gt_ledger *ledger, int64_t id,
		       const char *folder, int lock)
{
	*recorder = (struct gt_recorder){.ledger = ledger,
					 .folder = gt_strdup(folder),
					 .path = gt_format("%s/" FILE_NAME, folder),
					 .lock = lock};
	gt_run_init(&recorder->run);
	if (ledger)
		gt_ledger_take_back(ledger, id, recorder->path);
	if (gt_writer_reopen(&recorder->writer, &recorder->run, recorder->path) == 0 &&
	    gt_writer_mark(&recorder->writer, MARK_UNFINISHED))
		return 0;
	gt_writer_close(&recorder->writer);

	sqlite3 *earlier = gt_sql_open(recorder->path, SQLITE_OPEN_READWRITE);

	/* A file of an earlier format keeps what it had at its last checkpoint, and gets an end. */
	if (earlier)
		gt_sql_run(earlier,
			   "UPDATE run SET ended_how = 'interrupted', ended_code = ?"
			   " WHERE ended_code IS NULL AND (SELECT user_version FROM "
			   "pragma_user_version) = 1",
			   "i", (int64_t)128 + SIGKILL);
	sqlite3_close(earlier);
	return -1;
}

static bool has_later_attempts(const struct gt_run *run)
{
	GT_EACH(process, run->processes)
		if (process->attempt)
			return true;
	return false;
}

static int settle_launches(struct gt_recorder *recorder)
{
	struct gt_writer *writer = &recorder->writer;

	if (recorder->how.merged)
		return 0;
	if (gt_remove_duplicates(writer) ||
	    (writer->graphs_timed_to && gt_drop_empty_graphs(writer->database)))
		return -1;
	return recorder->has_pieces || has_later_attempts(&recorder->run)
		       ? gt_join_passes(writer, recorder->foreign)
		       : 0;
}

/* What follows the checkpoint is one transaction, so a recovery does all of it or none. */
static void complete_file(struct gt_recorder *recorder)
{
	struct gt_writer *writer = &recorder->writer;

	gt_writer_checkpoint(writer);
	if (!gt_writer_goes_on(writer, false) ||
	    !gt_writer_goes_on(writer, settle_launches(recorder) ||
					       gt_digest_finish(&writer->digest, writer->database)))
		return;
	writer->has_final_launches = true;
	if (writer->has_timeline)
		gt_writer_goes_on(writer, gt_timeline_digest_write(writer->database));
	if (recorder->run.processes.count > 1)
		gt_write_row(writer, GT_INDEX_COUNTED, "");
	if (recorder->how.ledger == GT_ENTERED_AT_END && gt_writer_goes_on(writer, false))
		gt_recorder_enter(recorder);
	gt_write_row(writer, "DELETE FROM marks", "");
	gt_writer_checkpoint(writer);
}

struct gt_runfile *gt_recorder_finish(struct gt_recorder *recorder, gt_run_judge *judge)
{
	complete_file(recorder);
	gt_writer_close(&recorder->writer);
	/* Its memory then serves the model that is read back. */
	gt_run_drop_kernel_index(&recorder->run);

	struct gt_runfile *file = gt_runfile_open(recorder->path);

	if (!file)
		return NULL;
	if (recorder->writer.failure) {
		file->run.id = recorder->run.id;
		file->run.ending = recorder->run.ending;
		file->run.ending_code = recorder->run.ending_code;
	}
	if (judge(file)) {
		gt_runfile_close(file);
		return NULL;
	}
	/* Before its first checkpoint, a killed recorder's file has no run in it. */
	if (recorder->ledger && file->run.id != GT_UNKNOWN)
		gt_ledger_end_run(recorder->ledger, file);
	return file;
}

struct gt_runfile *gt_recorder_finish_whole(struct gt_recorder *recorder, gt_run_judge *judge)
{
	struct gt_runfile *file =
		recorder->writer.failure ? NULL : gt_recorder_finish(recorder, judge);

	if (!recorder->writer.failure)
		return file;
	gt_error_set("%s; set TMPDIR to a folder with more space", recorder->writer.failure);
	gt_runfile_close(file);
	return NULL;
}

void gt_recorder_close(struct gt_recorder *recorder)
{
	gt_writer_close(&recorder->writer);
	gt_ledger_close(recorder->ledger);
	if (recorder->folder && recorder->leaves_folder) {
		unlink(recorder->path);
		gt_temporary_keep(recorder->folder);
	} else if (recorder->folder) {
		gt_folder_remove(recorder->folder);
	}
	if (recorder->lock >= 0)
		close(recorder->lock);
	gt_run_free(&recorder->run);
	free(recorder->writer.failure);
	free(recorder->folder);
	free(recorder->path);
}
