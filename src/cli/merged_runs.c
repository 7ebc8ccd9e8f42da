#include "cli/merged_runs.h"

#include <sys/stat.h>

#include "analysis/judge/judge.h"
#include "base/map.h"
#include "cli/runs.h"
#include "formats/in/import.h"
#include "run/merge.h"

static int add_once(struct gt_merge *merge, struct gt_map **seen, const char *word)
{
	GT_AUTO_RUNFILE struct gt_runfile *file = gt_open_run(word);
	struct stat status;

	if (!file)
		return -1;

	/* A foreign file is read into a temporary one, so it is known by its own name. */
	bool known = stat(word, &status) == 0 || fstat(file->descriptor, &status) == 0;
	const uint64_t identity[] = {known ? status.st_dev : 0, known ? status.st_ino : 0};

	return known && gt_map_claim(seen, identity, sizeof(identity), 0) >= 0
		       ? gt_fail("%s is named twice, and would be counted twice", word)
		       : gt_merge_add(merge, file);
}

struct gt_runfile *gt_merge_runs(const struct gt_strings *words, enum gt_entry_time ledger)
{
	struct gt_merge merge;
	struct gt_map *seen = NULL;
	int failed = gt_merge_start(&merge, words->count, ledger);

	for (size_t i = 0; i < words->count && !failed; i++)
		failed = add_once(&merge, &seen, words->items[i]);

	struct gt_runfile *file = failed ? NULL : gt_merge_finish(&merge, gt_judge_run);

	gt_map_free(&seen, NULL);
	gt_merge_close(&merge);
	return file;
}

struct gt_runfile *gt_open_runs(const struct gt_strings *words)
{
	if (words->count <= 1)
		return gt_open_run(words->count ? words->items[0] : "last");

	bool all_foreign = true;

	/* They may be the passes of one program, which are joined and not added up. */
	GT_EACH(word, *words)
		all_foreign = all_foreign && gt_is_foreign(*word);
	return all_foreign ? gt_import(words, &(struct gt_import_options){0})
			   : gt_merge_runs(words, GT_NEVER_ENTERED);
}
