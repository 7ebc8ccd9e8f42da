/* Finds the spools in the session's folder, drains them, and retires those of ended processes. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "session/internal.h"

struct delivery {
	struct gt_session *session;
	struct gt_spool *spool;
};

static void deliver(void *context, const struct gt_record *record)
{
	const struct delivery *delivery = context;

	if (record->offset < delivery->spool->stored_until && record->type >= GT_RECORD_LAUNCH)
		return;
	if (!gt_session_take(delivery->session, delivery->spool, record))
		delivery->spool->rejected++;
}

static void find_new(struct gt_session *session)
{
	DIR *folder = opendir(session->folder);

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		const char *name = entry->d_name;

		if (!gt_starts_with(name, GT_SPOOL_PREFIX) ||
		    gt_map_claim(&session->spool_names, name, strlen(name), 0) >= 0)
			continue;

		struct gt_spool *spool = gt_alloc(1, sizeof(*spool));

		spool->path = gt_format("%s/%s", session->folder, name);
		spool->reader.path = spool->path;
		spool->pid = (pid_t)strtol(name + strlen(GT_SPOOL_PREFIX), NULL, 10);
		if (session->recovering)
			spool->stored_until = (uint64_t)gt_runfile_mark(session->writer, name);
		*GT_PUSH(session->spools) = spool;
	}
	if (folder)
		closedir(folder);
}

static bool read_some(struct gt_session *session, struct gt_spool *spool, bool final)
{
	uint64_t before = spool->reader.offset;
	bool more =
		gt_spool_read(&spool->reader, final, deliver, &(struct delivery){session, spool});
	int64_t now = gt_now_ns();

	if (spool->reader.offset != before)
		session->last_record_ns = now;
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

void gt_spool_free(struct gt_spool *spool)
{
	gt_strings_free(&spool->names);
	free(spool->sources.items);
	free(spool->kernels.items);
	free(spool->counters.items);
	free(spool->path);
	free(spool);
}

static void mark(struct gt_session *session, const char *name, int64_t value)
{
	if (!session->write_failure && gt_runfile_set_mark(session->writer, name, value))
		session->write_failure = gt_strdup(gt_error());
}

static void retire(struct gt_session *session, struct gt_spool *spool)
{
	const struct gt_spool_status *status = &spool->reader.status;
	struct stat file;

	while (read_some(session, spool, true))
		;
	if (stat(spool->path, &file) == 0 && file.st_size < (off_t)GT_SPOOL_CHUNK &&
	    !spool->backend)
		session->out_of_room = true;
	session->damaged_records += spool->reader.damaged + spool->rejected;
	/* Where records were overwritten, the status block may have been too. */
	if (!spool->reader.damaged) {
		session->dropped_records += status->dropped;
		if (status->submitted > spool->launch_count && !status->dropped)
			session->lost_launches += status->submitted - spool->launch_count;
	}
	mark(session, basename(spool->path), INT64_MAX);
	gt_strings_add(&session->retired, spool->path);
	gt_spool_free(spool);
}

bool gt_spools_drain(struct gt_session *session)
{
	bool busy = false;
	size_t kept = 0;

	find_new(session);
	GT_EACH(spool, session->spools) {
		bool more = read_some(session, *spool, false);

		busy |= more;
		if (!more && has_ended(*spool))
			retire(session, *spool);
		else
			session->spools.items[kept++] = *spool;
	}
	session->spools.count = kept;
	return busy;
}

void gt_spools_finish(struct gt_session *session)
{
	find_new(session);
	GT_EACH(spool, session->spools)
		retire(session, *spool);
	session->spools.count = 0;
	gt_spools_checkpoint(session);
}

void gt_spools_checkpoint(struct gt_session *session)
{
	mark(session, GT_MARK_ATTEMPT, session->attempt);
	GT_EACH(spool, session->spools)
		mark(session, basename((*spool)->path), (int64_t)(*spool)->reader.offset);
	if (!session->write_failure && gt_runfile_checkpoint(session->writer, &session->run))
		session->write_failure = gt_strdup(gt_error());
	GT_EACH(spool, session->spools)
		gt_spool_trim(&(*spool)->reader);
	GT_EACH(path, session->retired)
		unlink(*path);
	gt_strings_free(&session->retired);
}

const struct gt_kernel *gt_spools_stalled(const struct gt_session *session)
{
	int64_t now = gt_now_ns();

	GT_EACH(each, session->spools) {
		const struct gt_spool *spool = *each;
		uint64_t watched = spool->reader.status.watched;

		if (watched && watched <= spool->kernels.count &&
		    now - spool->progress_seen_at >= session->request->stall_ns)
			return &session->run.kernels.items[spool->kernels.items[watched - 1]];
	}
	return NULL;
}
