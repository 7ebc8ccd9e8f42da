/* The keys, such as %pid%, in the paths of rocprofv3's files. */
#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/host.h"
#include "base/shared/ranks.h"
#include "cli/rocprof/v3_job.h"

struct owner {
	const struct gt_v3_job *job;
	const struct gt_run *run;
	const struct gt_process *process;
};

/* The first of these variables that holds a number, or GT_UNKNOWN. */
static int64_t number_in(const char *variables)
{
	GT_AUTO_STRINGS struct gt_strings names = {0};
	int64_t number;

	gt_strings_split(&names, variables, " ");
	GT_EACH(name, names)
		if (getenv(*name) && gt_parse_count(getenv(*name), &number) == 0)
			return number;
	return GT_UNKNOWN;
}

int64_t gt_v3_rank(const struct gt_v3_job *job)
{
	if (job->rank_variable)
		return number_in(job->rank_variable);
	if (gt_launcher_rank() != GT_UNKNOWN)
		return gt_launcher_rank();
	return number_in("MV2_COMM_WORLD_RANK MPI_RANKID MPI_LOCALRANKID MPI_RANK PBS_NODENUM");
}

static char *number_of(const char *key, const struct owner *owner)
{
	const struct gt_v3_job *job = owner->job;
	int64_t pid = owner->process->pid;
	int64_t rank = job->rank_variable || owner->process->rank < 0 ? gt_v3_rank(job)
								      : owner->process->rank;
	int64_t size = number_in(gt_or(job->size_variable,
				       "WORLD_SIZE OMPI_COMM_WORLD_SIZE PMI_SIZE SLURM_NTASKS "
				       "MV2_COMM_WORLD_SIZE MPI_NRANKS MPI_LOCALNRANKS MPI_SIZE"));
	const struct {
		const char *key;
		int64_t number;
	} keys[] = {{"pid", pid},
		    {"ppid", getppid()},
		    {"pgid", getpgrp()},
		    {"psid", getsid(0)},
		    {"rank", rank},
		    {"nid", rank < 0 ? pid : rank},
		    {"size", size < 0 ? 1 : size},
		    {"psize", (int64_t)owner->run->processes.count},
		    {"job", number_in("SLURM_JOB_ID")}};

	for (size_t i = 0; i < GT_COUNT(keys); i++)
		if (gt_same(key, keys[i].key))
			return gt_strdup(gt_exact(keys[i].number < 0 ? 0 : keys[i].number).text);
	return NULL;
}

/* Words of the command, as one name. */
static char *join_words(const struct gt_strings *command, size_t first, size_t end, bool bare)
{
	struct gt_text text = {0};

	for (size_t i = first; i < end && i < command->count; i++)
		gt_text_add(&text, "%s%s", i > first ? "_" : "",
			    bare && !i ? basename(command->items[i]) : command->items[i]);
	for (size_t i = 0; i < text.length; i++)
		if (text.data[i] == '/')
			text.data[i] = '_';
	return gt_text_take(&text);
}

static char *command_part(const char *key, const struct gt_strings *command)
{
	int64_t place;

	if (gt_same(key, "tag"))
		return join_words(command, 0, 1, true);
	if (gt_same(key, "argv") || gt_same(key, "argt") || gt_same(key, "args"))
		return join_words(command, key[3] == 's', SIZE_MAX, key[3] == 't');
	if (gt_starts_with(key, "arg") && isdigit((unsigned char)key[3]) &&
	    gt_parse_count(key + 3, &place) == 0)
		return join_words(command, (size_t)place, (size_t)place + 1, false);
	return NULL;
}

/* The caller frees it. NULL for what is no key. */
static char *value_of(const char *key, const struct owner *owner)
{
	char text[PATH_MAX] = "";

	if (gt_same(key, "hostname"))
		return gt_strdup(gt_host().name);
	if (gt_same(key, "cwd"))
		return gt_strdup(getcwd(text, sizeof(text)) ? text : ".");
	if (gt_same(key, "launch_date") || gt_same(key, "launch_time")) {
		time_t start = (time_t)(owner->job->collected.start_ns / 1000000000);

		strftime(text, sizeof(text), gt_ends_with(key, "date") ? "%F" : "%F_%H.%M",
			 localtime(&start));
		return gt_strdup(text);
	}

	char *number = number_of(key, owner);

	return number ? number : command_part(key, &owner->run->command);
}

/* These two add the value of a key at `at`, and give the key's length, or 0 if none is there. */

static size_t add_variable(struct gt_text *path, const char *at)
{
	static const char *const openings[] = {"%env{", "%ENV{", "$env{", "$ENV{", "%q{"};
	const char *end = strchr(at, '}');

	for (size_t i = 0; end && i < GT_COUNT(openings); i++) {
		if (!gt_starts_with(at, openings[i]))
			continue;

		GT_AUTO_FREE char *name = gt_strndup(at + strlen(openings[i]),
						     (size_t)(end - at) - strlen(openings[i]));

		gt_text_add(path, "%s", gt_or(getenv(name), ""));
		return (size_t)(end - at) + 1 + (i < 2 && end[1] == '%');
	}
	return 0;
}

static size_t add_key(struct gt_text *path, const char *at, const struct owner *owner)
{
	static const char *const by_letter[] = {"pid", "job", "rank", "size"};
	const char *end = *at == '%' || *at == '{' ? strchr(at + 1, *at == '%' ? '%' : '}') : NULL;
	GT_AUTO_FREE char *key = end ? gt_strndup(at + 1, (size_t)(end - at) - 1) : NULL;
	GT_AUTO_FREE char *value = key ? value_of(key, owner) : NULL;
	size_t length = value ? strlen(key) + 2 : 0;

	for (size_t i = 0; !value && *at == '%' && i < GT_COUNT(by_letter); i++)
		if (at[1] == *by_letter[i]) {
			value = value_of(by_letter[i], owner);
			length = 2;
		}
	gt_text_add(path, "%s", gt_or(value, ""));
	return length;
}

static void expand(struct gt_text *path, const char *pattern, const struct owner *owner)
{
	for (const char *at = pattern; *at;) {
		size_t length = add_variable(path, at);

		if (!length)
			length = add_key(path, at, owner);
		if (!length)
			gt_text_append(path, at, length = 1);
		at += length;
	}
}

char *gt_v3_stem(const struct gt_v3_job *job, const struct gt_run *run,
		 const struct gt_process *process)
{
	const struct owner owner = {job, run, process};
	struct gt_text stem = {0};

	if (!job->prefix || *job->prefix != '/' || job->subfolder) {
		expand(&stem, job->folder && *job->folder ? job->folder : ".", &owner);
		gt_text_add(&stem, "/%s", gt_or(job->subfolder, ""));
	}
	expand(&stem, gt_or(job->prefix, "%hostname%/%pid%"), &owner);
	return gt_text_take(&stem);
}
