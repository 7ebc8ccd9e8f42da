#include "session/recording.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/files.h"
#include "session/internal.h"

static void release(struct gt_recording *recording)
{
	gt_runfile_close_writer(recording->writer);
	gt_ledger_close(recording->ledger);
	if (recording->folder)
		gt_folder_remove(recording->folder);
	if (recording->lock >= 0)
		close(recording->lock);
	free(recording->folder);
	free(recording->file);
	*recording = (struct gt_recording){.lock = -1};
}

int gt_recording_begin(struct gt_recording *recording, struct gt_run *run)
{
	*recording = (struct gt_recording){.ledger = gt_ledger_open(true), .lock = -1};
	recording->folder = recording->ledger ? gt_folder_temporary() : NULL;
	if (recording->folder) {
		recording->lock = open(recording->folder, O_RDONLY | O_CLOEXEC);
		flock(recording->lock, LOCK_EX);
		recording->file = gt_format("%s/" GT_SESSION_FILE, recording->folder);
		recording->writer = gt_runfile_create(recording->file);
	}
	if (recording->writer && !gt_ledger_begin_run(recording->ledger, run, recording->folder))
		return 0;
	release(recording);
	return -1;
}

int gt_recording_end(struct gt_recording *recording, struct gt_run *run, int64_t launches)
{
	int failed = gt_runfile_finish(recording->writer, run);

	gt_runfile_close_writer(recording->writer);
	recording->writer = NULL;

	char *kept = gt_ledger_end_run(recording->ledger, run, launches, recording->file);

	failed = kept ? failed : -1;
	free(kept);
	release(recording);
	return failed;
}
