#include "cli/command.h"
#include "run/ledger/ledger.h"

static void tell(const struct gt_deletion *deletion)
{
	GT_AUTO_FREE char *entries = gt_strings_join(&deletion->entries, ", "),
			  *notes = gt_strings_join(&deletion->notes, " ");

	printf("Deleted %s.\n", entries);
	GT_EACH(path, deletion->old_indexes) {
		GT_AUTO_FREE char *shown = gt_printable(*path);

		printf("Deleted %s too, an old copy of the index.\n", shown);
	}
	if (*notes)
		printf("Notes are kept, without their run's command and tags; `gputally delete %s` "
		       "removes them.\n",
		       notes);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	GT_AUTO_STRINGS struct gt_strings words = {0};

	if (gt_command_parse(command, count, arguments, NULL, &words))
		return -1;
	if (!words.count)
		return gt_fail("say what to delete, by an id from `gputally log` or as last");

	GT_AUTO_LEDGER struct gt_ledger *ledger = gt_ledger_open(false);
	struct gt_deletion deletion = {0};
	int failed = !ledger || gt_ledger_delete(ledger, &words, &deletion);

	if (!failed)
		tell(&deletion);
	gt_strings_free(&deletion.entries);
	gt_strings_free(&deletion.notes);
	gt_strings_free(&deletion.old_indexes);
	return failed ? -1 : 0;
}

const struct gt_command gt_command_delete = {
	.name = "delete",
	.order = 73,
	.summary = "remove a run, note or calibration, with every trace of it",
	.usage = "ID...",
	.description =
		"Removes these entries from the ledger, with their files and all that the "
		"index holds of them. An id is a number from `gputally log`, last or last~N. "
		"Notes on a run are kept, and no longer refer to it.",
	.examples = "  gputally delete 112\n",
	.run = run,
};
