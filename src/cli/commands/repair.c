#include <inttypes.h>

#include "analysis/judge/judge.h"
#include "cli/command.h"
#include "run/ledger/repair.h"

static void tell(const struct gt_repair *repair)
{
	if (repair->set_aside) {
		GT_AUTO_FREE char *path = gt_printable(repair->set_aside);

		printf("The damaged index is now %s.\n", path);
	}
	GT_EACH(why, repair->unreadable)
		gt_say("left out: %s", *why);
	printf("Run files in the ledger: %" PRId64 ". Notes restored: %" PRId64
	       ". Calibrations and pruned runs restored: %" PRId64 ".\n",
	       repair->run_files, repair->notes_restored, repair->others_restored);
	if (repair->redacted)
		printf("Run files from which secrets were removed: %" PRId64 ".\n",
		       repair->redacted);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	GT_AUTO_STRINGS struct gt_strings words = {0};
	struct gt_repair repair = {0};
	int failed = gt_command_parse(command, count, arguments, NULL, &words);

	if (!failed)
		failed = words.count ? gt_fail("repair takes no argument; GPUTALLY_HOME names the "
					       "ledger")
				     : gt_ledger_repair(&repair, gt_judge_run);
	if (!failed)
		tell(&repair);
	free(repair.set_aside);
	gt_strings_free(&repair.unreadable);
	return failed ? -1 : 0;
}

const struct gt_command gt_command_repair = {
	.name = "repair",
	.order = 85,
	.summary = "rebuild the ledger from its files",
	.usage = "",
	.description = "Checks the ledger's index, moves it aside if it is damaged, and enters "
		       "every run, note and calibration that it lacks. It removes secrets that an "
		       "earlier release stored, and nothing else. As root, it gives root's files "
		       "in the ledger to the ledger's owner.",
	.examples = "  gputally repair\n",
	.run = run,
};
