#include "base/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "base/host.h"
#include "base/signals.h"

/* For one spool, the control page and an empty run. */
#define LEAST_ROOM (1280 << 10)
#define LEAST_FILES 8
#define MOST_TRIES 3

struct temporary {
	char *path;
	pid_t owner; /* a forked child must leave them alone */
	int lock;    /* -1 for a file */
};

static GT_ARRAY(struct temporary) all;

static sigset_t fatal_signals(void)
{
	return gt_ending_signals((const int[]){SIGPIPE, SIGXFSZ, 0});
}

/* A handler may not allocate, as readdir() does. Deeper folders are left to the next command. */
static void empty_folder(int folder)
{
	_Alignas(struct dirent64) char entries[4096];
	long length;

	while ((length = syscall(SYS_getdents64, folder, entries, sizeof(entries))) > 0) {
		for (long at = 0; at < length;) {
			const struct dirent64 *entry = (const void *)(entries + at);

			unlinkat(folder, entry->d_name, 0);
			at += entry->d_reclen;
		}
	}
}

static void remove_all_and_end(int number)
{
	GT_EACH(each, all) {
		if (each->owner != getpid())
			continue;
		if (each->lock >= 0)
			empty_folder(each->lock);
		unlinkat(AT_FDCWD, each->path, each->lock >= 0 ? AT_REMOVEDIR : 0);
	}
	signal(number, SIG_DFL);
	raise(number);
}

static void add(const char *path, int lock)
{
	const struct sigaction action = {.sa_handler = remove_all_and_end,
					 .sa_mask = fatal_signals()};
	struct sigaction present;
	sigset_t before;

	sigprocmask(SIG_BLOCK, &action.sa_mask, &before);
	*GT_PUSH(all) = (struct temporary){gt_strdup(path), getpid(), lock};
	for (int number = 1; number < SIGRTMIN; number++)
		if (sigismember(&action.sa_mask, number) && !sigaction(number, NULL, &present) &&
		    present.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

void gt_temporary_add(const char *path)
{
	add(path, -1);
}

void gt_temporary_keep(const char *path)
{
	sigset_t held = fatal_signals(), before;

	sigprocmask(SIG_BLOCK, &held, &before);
	GT_EACH(each, all) {
		if (!gt_same(each->path, path))
			continue;
		if (each->lock >= 0)
			close(each->lock);
		free(each->path);
		*each = all.items[--all.count];
		break;
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
}

struct gt_strings gt_temporary_places(const char *first)
{
	const char *candidates[] = {first, getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
	struct gt_strings places = {0};

	for (size_t i = 0; i < GT_COUNT(candidates); i++) {
		/* Absolute, because the program may change its folder. */
		GT_AUTO_FREE char *place = candidates[i] ? realpath(candidates[i], NULL) : NULL;

		/* The variables that name files in it to the program are lists with colons. */
		if (place && !strchr(place, ':'))
			gt_strings_intern(&places, place);
	}
	return places;
}

static bool is_usable(const char *place)
{
	struct statvfs disk;

	if (access(place, W_OK) || statvfs(place, &disk))
		return false;
	errno = ENOSPC;
	return (!disk.f_blocks || disk.f_bavail * disk.f_frsize >= LEAST_ROOM) &&
	       (!disk.f_files || disk.f_favail >= LEAST_FILES);
}

/* Hosts may share a folder, and not its locks. So a name tells whose it is, by an FNV-1a hash. */
static char *name_start(void)
{
	const struct gt_host host = gt_host();
	uint32_t hash = 2166136261U;

	for (const char *c = host.name; *c; c++)
		hash = (hash ^ (unsigned char)*c) * 16777619U;
	return gt_format("gputally-%08x-", hash);
}

static int open_folder(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int gt_folder_share(const char *path)
{
	int lock = open_folder(path);

	if (lock >= 0)
		flock(lock, LOCK_SH);
	return lock;
}

int gt_folder_seize(const char *path)
{
	int lock = open_folder(path);
	struct stat status;

	/* In a shared /tmp, someone else could have made a folder of that name. */
	if (lock < 0 ||
	    (!fstat(lock, &status) && status.st_uid == geteuid() && !(status.st_mode & 077) &&
	     !flock(lock, LOCK_EX | LOCK_NB) && !access(path, F_OK)))
		return lock;
	close(lock);
	return -1;
}

static char *make_in(const char *place)
{
	GT_AUTO_FREE char *start = name_start();

	/* Until it is locked, another command may take it for an abandoned one. */
	for (int tries = 0; tries < MOST_TRIES; tries++) {
		GT_AUTO_FREE char *path = gt_format("%s/%sXXXXXX", place, start);
		int lock = mkdtemp(path) ? gt_folder_share(path) : -1;

		if (lock >= 0 && access(path, F_OK) == 0) {
			add(path, lock);
			return gt_strdup(path);
		}
		if (lock >= 0)
			close(lock);
	}
	return NULL;
}

char *gt_folder_temporary(void)
{
	return gt_folder_temporary_in(NULL);
}

char *gt_folder_temporary_in(const char *first)
{
	GT_AUTO_STRINGS struct gt_strings places = gt_temporary_places(first);

	GT_EACH(place, places) {
		char *path = is_usable(*place) ? make_in(*place) : NULL;

		if (path)
			return path;
	}
	gt_error_set("cannot make a temporary folder: %s; set TMPDIR to a writable one with room",
		     strerror(errno));
	return NULL;
}

struct gt_strings gt_folders_temporary(void)
{
	GT_AUTO_STRINGS struct gt_strings places = gt_temporary_places(NULL);
	GT_AUTO_FREE char *start = name_start(), *pattern = gt_format("%s??????", start);
	struct gt_strings folders = {0};

	GT_EACH(place, places) {
		gt_glob_under(&folders, *place, pattern);
		if (is_usable(*place))
			break;
	}
	return folders;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	remove(path);
	return 0;
}

void gt_folder_remove(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	gt_temporary_keep(path);
}
