#include "cli/rank_files.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "base/shared/ranks.h"
#include "run/jobs.h"

#define DIGITS "0123456789"

/* What tells this job from others, or NULL. The caller frees it. */
static char *job_id(void)
{
	static const char *const variables[] = {"PMIX_NAMESPACE", "PALS_APID", "FLUX_JOB_ID"};
	const char *job = getenv("SLURM_JOB_ID"), *step = getenv("SLURM_STEP_ID");

	for (size_t i = 0; i < GT_COUNT(variables); i++)
		if (getenv(variables[i]))
			return gt_strdup(getenv(variables[i]));
	return job && step ? gt_format("%s.%s", job, step) : gt_strdup(job);
}

static bool is_one_of_many(void)
{
	const struct gt_placement placement = gt_launcher_placement();
	GT_AUTO_FREE char *job = job_id();

	return placement.world_size > 1 || (placement.rank > 0 && job);
}

void gt_note_job(struct gt_run *run)
{
	const struct gt_placement placement = gt_launcher_placement();
	GT_AUTO_FREE char *job = job_id();

	if (placement.rank < 0)
		return;
	gt_pairs_set_number(&run->settings, GT_SETTING_RANK, placement.rank);
	if (placement.world_size > 0)
		gt_pairs_set_number(&run->settings, GT_SETTING_WORLD_SIZE, placement.world_size);
	if (job)
		gt_pairs_set(&run->settings, GT_SETTING_JOB, job);
}

static const char *extension_of(const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');

	return dot > name ? dot : name + strlen(name);
}

void gt_output_qualify(struct gt_output *output, const char *part)
{
	const char *extension = extension_of(output->path);
	char *path = gt_format("%.*s.%s%s", (int)(extension - output->path), output->path, part,
			       extension);

	free(output->own_path);
	output->path = output->own_path = path;
}

/* As in run.$RANK.json or rank$RANK.json. Of ranks that are given one name, at most one fits. */
static bool ends_with_rank(const char *path, int64_t rank)
{
	const char *name = basename(path);
	GT_AUTO_FREE char *stem = gt_strndup(name, (size_t)(extension_of(name) - name));
	size_t length = strlen(stem);

	while (length && strchr(DIGITS, stem[length - 1]))
		length--;
	if (!stem[length] || strtoll(stem + length, NULL, 10) != rank)
		return false;
	stem[length] = '\0';
	return !length || strchr("._-", stem[length - 1]) || gt_ends_with(stem, "rank");
}

/* Gives the codes that it has met. */
static char *expand(struct gt_output *output, int64_t rank)
{
	struct gt_text path = {0}, codes = {0};

	for (const char *c = output->path; *c; c++) {
		char code = c[0] == '%' && c[1] && strchr("rhp%", c[1]) ? *++c : '\0';

		if (code == 'h')
			gt_text_add(&path, "%s", gt_host().name);
		else if (code == 'p')
			gt_text_add(&path, "%d", (int)getpid());
		else if (code == 'r')
			gt_text_add(&path, "%" PRId64, rank);
		else
			gt_text_append(&path, c, 1);
		if (code && code != '%')
			gt_text_append(&codes, c, 1);
	}
	output->path = output->own_path = gt_text_take(&path);
	return gt_text_take(&codes);
}

bool gt_output_personalise(struct gt_output *output)
{
	const struct gt_placement placement = gt_launcher_placement();
	int64_t rank = placement.rank < 0 ? 0 : placement.rank;

	if (!output->path)
		return false;

	GT_AUTO_FREE char *codes = expand(output, rank);

	if (!is_one_of_many() || !gt_output_is_plain_file(output))
		return *codes;
	if (strpbrk(codes, "rp") || (*codes && placement.local_rank <= 0) ||
	    ends_with_rank(output->path, rank))
		return true;
	gt_output_qualify(output, gt_exact(rank).text);
	if (rank <= 1)
		gt_say("each rank writes a file of its own, such as %s; %%r in -o places the rank",
		       output->path);
	return true;
}
