/* The ledger's files, which are private to its user, also when root wrote them under sudo. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/files.h"
#include "base/owner.h"
#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"

#define ROOM_FOR_A_JOURNAL ((uint64_t)1 << 20)

char *gt_ledger_folder(void)
{
	const char *chosen = getenv("GPUTALLY_HOME");

	return chosen && *chosen ? gt_strdup(chosen)
				 : gt_user_folder("XDG_DATA_HOME", ".local/share");
}

static void keep_private(const char *path)
{
	struct stat status;

	gt_hand_over(path);
	if (!lstat(path, &status) && !S_ISLNK(status.st_mode) && status.st_mode & 077)
		chmod(path, status.st_mode & 0700);
}

/* The folder itself may be one that the user has other uses for. */
void gt_ledger_keep_private(const char *folder, bool every_file)
{
	static const char *const patterns[] = {"ledger.db*", "hinted", "runs",    "notes",
					       "entries",    "runs/*", "notes/*", "entries/*"};

	for (size_t i = 0; i < GT_COUNT(patterns); i++) {
		GT_AUTO_STRINGS struct gt_strings paths = {0};

		if (every_file || !strchr(patterns[i], '/'))
			gt_glob_under(&paths, folder, patterns[i]);
		GT_EACH(path, paths)
			keep_private(*path);
	}
}

/* SQLite would make the file readable to all. */
int gt_ledger_create_file(const char *folder, const char *path)
{
	if (gt_folder_make_private(folder))
		return -1;

	int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (descriptor < 0)
		return gt_fail("cannot write %s: %s", path, strerror(errno));
	close(descriptor);
	gt_ledger_keep_private(folder, false);
	return 0;
}

int gt_ledger_write_file(const char *path, const char *text)
{
	GT_AUTO_FREE char *folder = gt_strndup(path, (size_t)(strrchr(path, '/') - path));

	if (gt_folder_make_private(folder) || gt_file_replace(path, text, strlen(text)))
		return gt_fail("%s%s", gt_error(), gt_ledger_remedy(path));
	gt_hand_over(path);
	return 0;
}

/* The database may come from anyone, and what it names may be removed. */
char *gt_ledger_path(const struct gt_ledger *ledger, const char *name)
{
	const char *last = name ? strrchr(name, '/') : NULL;

	if (!last)
		return NULL;
	if (*name == '/')
		return gt_starts_with(last + 1, GT_KEPT_OUTSIDE) &&
				       gt_ends_with(name, GT_RUNFILE_SUFFIX)
			       ? gt_strdup(name)
			       : NULL;
	return last == strchr(name, '/') &&
			       (gt_starts_with(name, "runs/") || gt_starts_with(name, "notes/"))
		       ? gt_format("%s/%s", ledger->folder, name)
		       : NULL;
}

const char *gt_ledger_remedy(const char *path)
{
	GT_AUTO_FREE char *folder = gt_strndup(path, (size_t)(strrchr(path, '/') - path));
	struct stat status;

	if (geteuid() &&
	    ((!stat(path, &status) && !status.st_uid) ||
	     (!stat(folder, &status) && !status.st_uid && !(status.st_mode & S_IWOTH))))
		return "; it is root's, and `sudo -E gputally repair` gives it back";
	return "";
}

bool gt_ledger_is_cramped(const struct gt_ledger *ledger)
{
	GT_AUTO_FREE char *path = gt_format("%s/ledger.db", ledger->folder);
	struct statvfs disk;
	struct stat index;

	return !statvfs(ledger->folder, &disk) && !stat(path, &index) &&
	       (uint64_t)disk.f_bavail * disk.f_frsize <
		       (uint64_t)index.st_size + ROOM_FOR_A_JOURNAL;
}
