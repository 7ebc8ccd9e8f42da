#include "cli/runs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "store/ledger.h"

static struct gt_runfile *open_from_ledger(const char *reference)
{
	struct gt_ledger *ledger = gt_ledger_open(false);
	char *path = ledger ? gt_ledger_find_run(ledger, reference) : NULL;
	struct gt_runfile *file = path ? gt_runfile_open(path) : NULL;

	gt_ledger_close(ledger);
	free(path);
	return file;
}

struct gt_runfile *gt_open_run(const char *word)
{
	if (gt_ledger_is_reference(word))
		return open_from_ledger(word);
	if (access(word, R_OK) == 0)
		return gt_runfile_open(word);
	gt_error_set(
		"cannot read %s: %s; a run is an id from `gputally log`, last, last~N or a file",
		word, strerror(errno));
	return NULL;
}
