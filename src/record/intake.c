#include "record/intake.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/shared/clock.h"
#include "record/expected.h"

#define MARK_ATTEMPT "attempt"
#define MARK_LAUNCHES "launches"
#define RETIRED INT64_MAX

static const char *const loss_marks[GT_LOSS_COUNT] = {"lost", "full", "damaged"};

struct delivery {
	struct gt_intake *intake;
	struct gt_spool *spool;
};

int gt_intake_open(struct gt_intake *intake, struct gt_recorder *recorder)
{
	struct gt_writer *writer = &recorder->writer;

	*intake = (struct gt_intake){.recorder = recorder,
				     .expected = gt_expected_open(recorder->folder),
				     .attempt = gt_writer_mark(writer, MARK_ATTEMPT),
				     .launch_count = gt_writer_mark(writer, MARK_LAUNCHES)};
	for (size_t i = 0; i < GT_LOSS_COUNT; i++)
		intake->losses[i] = gt_writer_mark(writer, loss_marks[i]);
	GT_EACH(process, recorder->run.processes) {
		const int64_t key[] = {process->attempt, process->pid};

		gt_map_claim(&intake->process_positions, key, sizeof(key),
			     (size_t)(process - recorder->run.processes.items));
	}
	return intake->expected ? 0 : -1;
}

static void deliver(void *context, const struct gt_record *record)
{
	const struct delivery *delivery = context;

	if (record->offset < delivery->spool->stored_until &&
	    !gt_record_layouts[record->type].defines)
		return;
	if (!gt_intake_take(delivery->intake, delivery->spool, record))
		delivery->spool->rejected++;
}

/* A spool has a mark under its name for its offset, and one under its path for its launches. */
static void find_new(struct gt_intake *intake)
{
	struct gt_recorder *recorder = intake->recorder;
	DIR *folder = opendir(recorder->folder);

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		const char *name = entry->d_name;

		if (!gt_starts_with(name, GT_SPOOL_PREFIX) ||
		    gt_map_claim(&intake->spool_names, name, strlen(name), 0) >= 0 ||
		    gt_writer_mark(&recorder->writer, name) == RETIRED)
			continue;

		struct gt_spool *spool = gt_alloc(1, sizeof(*spool));

		spool->path = gt_format("%s/%s", recorder->folder, name);
		spool->reader.path = spool->path;
		spool->pid = (pid_t)strtol(name + strlen(GT_SPOOL_PREFIX), NULL, 10);
		spool->stored_until = (uint64_t)gt_writer_mark(&recorder->writer, name);
		spool->launch_count = gt_writer_mark(&recorder->writer, spool->path);
		*GT_PUSH(intake->spools) = spool;
	}
	if (folder)
		closedir(folder);
}

static bool read_some(struct gt_intake *intake, struct gt_spool *spool, bool final)
{
	uint64_t before = spool->reader.offset;
	bool more =
		gt_spool_read(&spool->reader, final, deliver, &(struct delivery){intake, spool});
	int64_t now = gt_now_ns();

	if (spool->reader.offset != before) {
		intake->last_record_ns = now;
		intake->has_news = true;
	}
	if (spool->reader.status.progress != spool->progress_seen || !spool->progress_seen_at) {
		spool->progress_seen = spool->reader.status.progress;
		spool->progress_seen_at = now;
	}
	return more;
}

/* The pid alone would mislead for a writer in a container. */
static bool has_ended(const struct gt_spool *spool)
{
	if (spool->pid <= 0 || kill(spool->pid, 0) == 0 || errno != ESRCH)
		return false;

	int descriptor = open(spool->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	bool locked = descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0;

	if (descriptor >= 0)
		close(descriptor);
	return !locked;
}

static void retire(struct gt_intake *intake, struct gt_spool *spool)
{
	const struct gt_spool_status *status = &spool->reader.status;
	struct stat file;

	while (read_some(intake, spool, true))
		;
	/* A collector that had no room at all leaves a short file. */
	if (stat(spool->path, &file) == 0 && file.st_size < (off_t)GT_SPOOL_CHUNK &&
	    !spool->backend)
		intake->losses[GT_FULL_SPOOLS]++;
	intake->losses[GT_DAMAGED_RECORDS] += (int64_t)spool->reader.damaged + spool->rejected;
	if (status->matching > intake->most_matching)
		intake->most_matching = status->matching;
	/* Where records were overwritten, the status block may have been too. */
	if (!spool->reader.damaged && status->dropped)
		intake->losses[GT_FULL_SPOOLS]++;
	else if (!spool->reader.damaged && status->submitted > (uint64_t)spool->launch_count &&
		 status->submitted < UINT32_MAX + (uint64_t)spool->launch_count)
		intake->losses[GT_LOST_LAUNCHES] +=
			(int64_t)status->submitted - spool->launch_count;
	gt_write_mark(&intake->recorder->writer, basename(spool->path), RETIRED);
	gt_strings_add(&intake->retired, spool->path);
	intake->has_news = true;
	gt_spool_free(spool);
}

bool gt_intake_drain(struct gt_intake *intake)
{
	bool busy = false;
	size_t kept = 0;

	find_new(intake);
	GT_EACH(spool, intake->spools) {
		bool more = read_some(intake, *spool, false);

		busy |= more;
		if (!more && has_ended(*spool))
			retire(intake, *spool);
		else
			intake->spools.items[kept++] = *spool;
	}
	intake->spools.count = kept;
	return busy;
}

void gt_intake_finish(struct gt_intake *intake)
{
	find_new(intake);
	GT_EACH(spool, intake->spools)
		retire(intake, *spool);
	intake->spools.count = 0;
	gt_intake_checkpoint(intake);
}

void gt_intake_checkpoint(struct gt_intake *intake)
{
	struct gt_writer *writer = &intake->recorder->writer;

	gt_write_mark(writer, MARK_ATTEMPT, intake->attempt);
	gt_write_mark(writer, MARK_LAUNCHES, intake->launch_count);
	for (size_t i = 0; i < GT_LOSS_COUNT; i++)
		gt_write_mark(writer, loss_marks[i], intake->losses[i]);
	GT_EACH(spool, intake->spools) {
		gt_write_mark(writer, basename((*spool)->path), (int64_t)(*spool)->reader.offset);
		gt_write_mark(writer, (*spool)->path, (*spool)->launch_count);
	}
	gt_writer_checkpoint(writer);
	GT_EACH(spool, intake->spools)
		gt_spool_trim(&(*spool)->reader);
	GT_EACH(path, intake->retired)
		unlink(*path);
	gt_strings_free(&intake->retired);
	intake->has_news = false;
}

static const struct gt_kernel *watched_kernel(const struct gt_intake *intake,
					      const struct gt_spool *spool)
{
	uint64_t watched = spool->reader.status.watched;

	if (!watched || watched > spool->kernels.count)
		return NULL;
	return &intake->recorder->run.kernels.items[spool->kernels.items[watched - 1]];
}

const struct gt_kernel *gt_intake_stalled(const struct gt_intake *intake, int64_t stall_ns)
{
	GT_EACH(spool, intake->spools)
		if (watched_kernel(intake, *spool) &&
		    gt_now_ns() - (*spool)->progress_seen_at >= stall_ns)
			return watched_kernel(intake, *spool);
	return NULL;
}

const struct gt_kernel *gt_intake_running(const struct gt_intake *intake, int *percent)
{
	GT_EACH(spool, intake->spools) {
		uint64_t share = (*spool)->reader.status.share_run;

		if (share && share <= 101 && watched_kernel(intake, *spool)) {
			*percent = (int)share - 1;
			return watched_kernel(intake, *spool);
		}
	}
	return NULL;
}

void gt_intake_close(struct gt_intake *intake)
{
	GT_EACH(spool, intake->spools)
		gt_spool_free(*spool);
	gt_runfile_close(intake->expected);
	gt_strings_free(&intake->attached);
	gt_strings_free(&intake->retired);
	gt_map_free(&intake->spool_names, NULL);
	gt_map_free(&intake->process_positions, NULL);
	gt_code_files_close(intake->code_files);
	free(intake->spools.items);
	free(intake->readings.items);
}
