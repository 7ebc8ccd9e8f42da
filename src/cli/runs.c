#include "cli/runs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/protected.h"
#include "formats/in/import.h"
#include "run/ledger/ledger.h"

#define APPLICATION_OFFSET 68

static struct gt_runfile *open_from_ledger(const char *reference)
{
	GT_AUTO_LEDGER struct gt_ledger *ledger = gt_ledger_open(false);
	GT_AUTO_FREE char *path = ledger ? gt_ledger_find_run(ledger, reference) : NULL;
	struct gt_runfile *file = path ? gt_runfile_open(path) : NULL;

	return file;
}

bool gt_is_run_file(const char *path)
{
	struct stat status;
	char mark[4] = "";

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;

	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	bool has_mark = pread(descriptor, mark, sizeof(mark), APPLICATION_OFFSET) > 0 &&
			!memcmp(mark, "GTLY", sizeof(mark));

	if (descriptor >= 0)
		close(descriptor);
	/* One that is damaged is still best explained as a run file. */
	return has_mark || gt_ends_with(path, GT_RUNFILE_SUFFIX);
}

bool gt_is_foreign(const char *word)
{
	return !gt_ledger_is_reference(word) && !gt_is_run_file(word) &&
	       (gt_same(word, "-") || access(word, R_OK) == 0);
}

struct gt_runfile *gt_open_run(const char *word)
{
	if (gt_ledger_is_reference(word))
		return open_from_ledger(word);
	gt_protect_input(word);
	if (gt_is_foreign(word))
		return gt_import(&(struct gt_strings){(char **)&word, 1, 1},
				 &(struct gt_import_options){0});
	if (access(word, R_OK) == 0)
		return gt_runfile_open(word);
	gt_error_set(
		"cannot read %s: %s; a run is an id from `gputally log`, last, last~N or a file",
		word, strerror(errno));
	return NULL;
}
