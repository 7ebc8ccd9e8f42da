#include "base/protected.h"

#include <sys/stat.h>

#include "base/text.h"

/* By name, since the inode of a file that has gone since may be an output's by now. */
static struct gt_strings inputs;

void gt_protect_input(const char *path)
{
	struct stat status;

	path = gt_same(path, "-") ? "/proc/self/fd/0" : path;
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
		gt_strings_add(&inputs, path);
}

int gt_check_not_input(const char *output)
{
	struct stat target, input;

	if (stat(output, &target))
		return 0;
	GT_EACH(path, inputs)
		if (!stat(*path, &input) && input.st_dev == target.st_dev &&
		    input.st_ino == target.st_ino)
			return gt_fail("the output would overwrite %s itself, which is an input; "
				       "give -o another name",
				       output);
	return 0;
}
