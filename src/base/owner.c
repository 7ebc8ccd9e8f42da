#include "base/owner.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"

void gt_hand_over(const char *path)
{
	GT_AUTO_FREE char *copy = gt_strdup(path);
	struct stat own, folder;

	if (geteuid() || lstat(path, &own) || own.st_uid || stat(dirname(copy), &folder))
		return;

	int64_t user = folder.st_uid, group = folder.st_gid;

	/* A folder such as /tmp is everybody's. */
	if (!user && folder.st_mode & S_IWOTH &&
	    (gt_parse_count(gt_or(getenv("SUDO_UID"), "0"), &user) ||
	     gt_parse_count(gt_or(getenv("SUDO_GID"), "0"), &group)))
		return;
	/* A second link could be to any file of root's. */
	if (user && (S_ISDIR(own.st_mode) || own.st_nlink == 1) &&
	    lchown(path, (uid_t)user, (gid_t)group))
		gt_say("warning: %s stays root's, since it cannot be given away", path);
}

int gt_folder_make_private(const char *path)
{
	GT_AUTO_FREE char *partial = gt_format("%s/", path);

	for (char *slash = partial + 1; *slash; slash++) {
		if (*slash != '/')
			continue;
		*slash = '\0';
		if (access(partial, F_OK)) {
			if (gt_folder_make(partial, 0700))
				return -1;
			gt_hand_over(partial);
		}
		*slash = '/';
	}
	return 0;
}
