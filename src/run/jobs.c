#include "run/jobs.h"

#include <string.h>
#include <time.h>

#include "base/map.h"
#include "base/shared/clock.h"

/* Ranks start a little apart, and their hosts' clocks differ. */
#define SLACK_S 60

static int64_t rank_of(const struct gt_run *run)
{
	const char *told = gt_pairs_get(&run->settings, GT_SETTING_RANK);

	if (told)
		return strtoll(told, NULL, 10);
	return run->processes.count ? run->processes.items[0].rank : GT_UNKNOWN;
}

static int64_t start_of(const struct gt_run *run)
{
	struct tm time = {0};

	return run->started && strptime(run->started, "%Y-%m-%dT%H:%M:%SZ", &time) ? timegm(&time)
										   : 0;
}

/* Ranks of one job may run different commands, so that is a sign only where ids are lacking. */
static const char *difference(const struct gt_job_check *first, const struct gt_job_check *other)
{
	bool has_ids = first->job && other->job;

	if (first->world_size && other->world_size &&
	    !gt_same(first->world_size, other->world_size))
		return "their numbers of ranks differ";
	if (has_ids && !gt_same(first->job, other->job))
		return "their job ids differ";
	if (!has_ids && !gt_same(first->command, other->command))
		return "their commands differ";
	return first->start_s > other->end_s + SLACK_S || other->start_s > first->end_s + SLACK_S
		       ? "they ran at different times"
		       : NULL;
}

void gt_job_check_add(struct gt_job_check *check, const struct gt_runfile *file)
{
	const struct gt_run *run = &file->run;
	int64_t rank = rank_of(run);

	if (rank < 0)
		return;

	struct gt_job_check part = {
		.file = gt_strdup(basename(file->path)),
		.job = gt_strdup(gt_pairs_get(&run->settings, GT_SETTING_JOB)),
		.world_size = gt_strdup(gt_pairs_get(&run->settings, GT_SETTING_WORLD_SIZE)),
		.command = gt_shell_line(&run->command),
		.start_s = start_of(run),
		.end_s = start_of(run) + run->wall_ns / GT_NS_PER_S};
	bool is_first = !check->file;
	const char *why = is_first ? NULL : difference(check, &part);

	if (is_first)
		*check = part;

	bool is_repeat = gt_map_claim(&check->ranks, &rank, sizeof(rank), 0) >= 0;

	check->rank_count += !is_repeat;
	if (!check->mismatch && why)
		check->mismatch = gt_format("%s and %s, since %s", check->file, part.file, why);
	else if (!check->mismatch && is_repeat)
		check->mismatch = gt_format("%s and an earlier one of the same rank", part.file);
	if (!is_first)
		gt_job_check_free(&part);
}

void gt_job_check_tell(const struct gt_job_check *check, struct gt_run *merged)
{
	size_t world_size = check->world_size ? strtoul(check->world_size, NULL, 10) : 0;
	struct gt_pairs settings = {0};

	/* Repeats of one rank are no job. */
	if (check->mismatch && check->rank_count > 1)
		gt_run_notice(merged, GT_WARNING, "jobs-mixed",
			      "the runs that are added up here are not all of one job: %s. An "
			      "earlier job may have left files; name only those of one",
			      check->mismatch);
	else if (check->rank_count < world_size)
		gt_run_notice(merged, GT_WARNING, "ranks-missing",
			      "only %zu of the job's %zu ranks are here", check->rank_count,
			      world_size);
	GT_EACH(setting, merged->settings)
		if (!gt_same(setting->key, GT_SETTING_RANK) &&
		    !gt_same(setting->key, GT_SETTING_WORLD_SIZE))
			gt_pairs_set(&settings, setting->key, setting->value);
	gt_pairs_free(&merged->settings);
	merged->settings = settings;
}

void gt_job_check_free(struct gt_job_check *check)
{
	free(check->file);
	free(check->job);
	free(check->world_size);
	free(check->command);
	free(check->mismatch);
	gt_map_free(&check->ranks, NULL);
}

bool gt_run_mixes_jobs(const struct gt_run *run)
{
	GT_EACH(notice, run->notices)
		if (gt_same(notice->code, "jobs-mixed"))
			return true;
	return false;
}
