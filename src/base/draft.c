#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/temporary.h"

#define MOST_LINKS 40
/* Leaves room in a file's name for what a draft adds. */
#define LONGEST_NAME 200
#define UNIQUE_PART "XXXXXX"

/* Unlike realpath(), also to a file that is not there yet. */
static char *follow_links(const char *path)
{
	char *target = gt_strdup(path), link[PATH_MAX];
	ssize_t length;

	for (int i = 0; i < MOST_LINKS && (length = readlink(target, link, sizeof(link))) > 0;
	     i++) {
		int folder = *link == '/' ? 0 : (int)(basename(target) - target);
		char *next = gt_format("%.*s%.*s", folder, target, (int)length, link);

		free(target);
		target = next;
	}
	return target;
}

static char *draft_name(const char *target)
{
	const char *name = basename(target);

	return gt_format("%.*s.%.*s.draft-" UNIQUE_PART, (int)(name - target), target, LONGEST_NAME,
			 name);
}

static mode_t usual_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

int gt_draft_open(struct gt_draft *draft, const char *path)
{
	struct stat old;
	bool exists = stat(path, &old) == 0;

	*draft = (struct gt_draft){0};
	if (exists ? access(path, W_OK) != 0 : errno != ENOENT || !*path)
		return -1;
	draft->target = follow_links(path);
	draft->path = draft_name(draft->target);

	int descriptor = mkostemp(draft->path, O_CLOEXEC);

	if (descriptor < 0) {
		gt_set_text(&draft->path, NULL);
		return exists && (errno == EACCES || errno == EPERM || errno == EROFS)
			       ? open(path, O_WRONLY | O_CLOEXEC)
			       : -1;
	}
	gt_temporary_add(draft->path);
	/* Only root can give a file away. */
	if (exists && fchown(descriptor, geteuid() ? (uid_t)-1 : old.st_uid, old.st_gid))
		errno = 0;
	fchmod(descriptor, exists ? old.st_mode & 0777 : usual_mode());
	return descriptor;
}

static int copy_in_place(const struct gt_draft *draft)
{
	int descriptor = open(draft->target, O_WRONLY | O_TRUNC | O_CLOEXEC);

	if (descriptor < 0)
		return -1;

	int failed = gt_file_append(draft->path, descriptor);

	return close(descriptor) || failed ? -1 : 0;
}

int gt_draft_commit(struct gt_draft *draft)
{
	int failed = draft->path ? rename(draft->path, draft->target) : 0;

	/* A file that is mounted into a container, or is another user's in /tmp, stays put. */
	if (failed && (errno == EBUSY || errno == EPERM))
		failed = copy_in_place(draft);
	gt_draft_discard(draft);
	return failed;
}

void gt_draft_discard(struct gt_draft *draft)
{
	int cause = errno;

	if (draft->path) {
		unlink(draft->path);
		gt_temporary_keep(draft->path);
	}
	free(draft->path);
	free(draft->target);
	*draft = (struct gt_draft){0};
	errno = cause;
}

void gt_drafts_remove(const char *path)
{
	GT_AUTO_FREE char *target = follow_links(path), *name = draft_name(target);
	GT_AUTO_TEXT struct gt_text pattern = {0};
	GT_AUTO_STRINGS struct gt_strings drafts = {0};

	for (const char *c = name; c[strlen(UNIQUE_PART)]; c++)
		gt_text_add(&pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
	gt_text_add(&pattern, "??????");
	gt_glob(&drafts, pattern.data);
	GT_EACH(each, drafts)
		unlink(*each);
}
