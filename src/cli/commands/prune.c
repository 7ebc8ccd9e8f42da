#include <ctype.h>
#include <math.h>
#include <string.h>

#include "cli/command.h"
#include "cli/times.h"
#include "run/ledger/ledger.h"

struct settings {
	struct gt_pruning pruning;
	struct gt_label before;
};

static int read_size(void *field, const char *text)
{
	static const char prefixes[] = "KMGT";
	size_t digits = strspn(text, "0123456789.");
	char *end;
	double bytes = strtod(text, &end);
	bool is_number = digits && end == text + digits;
	const char *prefix = *end ? strchr(prefixes, *end & ~0x20) : NULL;

	if (prefix && *prefix) {
		bool binary = end[1] == 'i';

		bytes *= pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
		end += 1 + binary;
	}
	if (!is_number || (*end && !gt_same(end, "B")) || bytes > 1e18)
		return gt_fail("'%s' is not a size; write it like 500M, 2GB or 1GiB", text);
	if (!*end && bytes > 0 && !isalpha((unsigned char)end[-1]))
		return gt_fail("'%s' has no unit; write %sB, %sM or %sG", text, text, text, text);
	*(int64_t *)field = llround(bytes);
	return 0;
}

static int read_age(void *field, const char *text)
{
	int digits = (int)strspn(text, "0123456789.");

	if (digits && (gt_same(text + digits, "m") || gt_same(text + digits, "M")))
		return gt_fail(
			"'%s' could mean minutes or months; write %.*smin, or days as in 90d", text,
			digits, text);
	return gt_read_moment(field, text);
}

static const struct gt_option prune_options[] = {
	{"older-than", 0, "WHEN", read_age, offsetof(struct settings, before),
	 "remove runs from before this age or date: 30d, 2026-12-25"},
	{"max-size", 0, "SIZE", read_size, offsetof(struct settings, pruning.most_bytes),
	 "remove the oldest runs until their files take at most this: 500M, 2G"},
	{"dry-run", 'n', NULL, gt_read_flag, offsetof(struct settings, pruning.dry_run),
	 "say what would go, and remove nothing"},
	{0},
};

static const struct gt_option_set options[] = {{"Options", prune_options, 0}, {0}};

static int prune(struct settings *settings, const struct gt_strings *words)
{
	struct gt_pruning *pruning = &settings->pruning;

	pruning->before = *settings->before.text ? settings->before.text : NULL;
	if (words->count || (!pruning->before && pruning->most_bytes == GT_UNKNOWN))
		return gt_fail("say what to remove by its age or by size, as in --older-than 30d "
			       "or --max-size 2G; `gputally delete ID` removes one run");

	struct gt_ledger *ledger = gt_ledger_open(false);
	int failed = !ledger || gt_ledger_prune(ledger, pruning);

	gt_ledger_close(ledger);
	if (failed)
		return -1;
	printf("%s %s run%s (%s), leaving %s of run files and every note.\n",
	       pruning->dry_run ? "Would remove" : "Removed",
	       gt_grouped((uint64_t)pruning->runs).text, pruning->runs == 1 ? "" : "s",
	       gt_scaled(pruning->bytes, "bytes").text,
	       gt_scaled(pruning->bytes_left, "bytes").text);
	if (pruning->noted)
		printf("Runs with notes (%s) stay in the log without their files.\n",
		       gt_grouped((uint64_t)pruning->noted).text);
	return 0;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.pruning.most_bytes = GT_UNKNOWN};
	GT_AUTO_STRINGS struct gt_strings words = {0};
	int failed = gt_command_parse(command, count, arguments, &settings, &words) ||
		     prune(&settings, &words);

	return failed ? -1 : 0;
}

const struct gt_command gt_command_prune = {
	.name = "prune",
	.order = 74,
	.summary = "remove old runs from the ledger",
	.usage = "[--older-than WHEN] [--max-size SIZE]",
	.description = "Removes the oldest runs and their files. Notes and calibrations are never "
		       "removed, and a run that has a note keeps its line in the log.",
	.examples = "  gputally prune --older-than 90d\n"
		    "  gputally prune --max-size 2G --dry-run\n",
	.options = options,
	.run = run,
};
