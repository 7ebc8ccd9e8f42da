#include "cli/rocprof/front.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/yaml.h"
#include "cli/metric_options.h"
#include "cli/profile.h"
#include "version.h"

#define FIELD(name) offsetof(struct gt_request, name)
#define TRANSLATIONS "amd/translations.yaml"
#define OTHER_CHIPS "!gfx*"

const struct gt_option gt_front_options[] = {
	{"backend", 0, "NAME", gt_read_text, FIELD(where.backend),
	 "only this back end, such as sim"},
	{"arch", 0, "NAME", gt_read_text, FIELD(where.arch),
	 "the chip to list, or that a simulator plays"},
	{"sysfs", 0, "DIR", gt_read_text, FIELD(where.sysfs), "read devices from a copy of /sys"},
	{0},
};

int gt_front_check_flag(const struct gt_refusal *refusals, const char *word)
{
	GT_AUTO_FREE char *flag = gt_strndup(word, strcspn(word, "="));
	int failed = 0;

	for (; refusals->flag && !failed; refusals++)
		if (fnmatch(refusals->flag, flag, 0) == 0)
			failed = gt_fail("%s is not supported: %s", flag, refusals->why);
	return failed;
}

int gt_front_parse(const struct gt_command *command, const struct gt_refusal *refusals, int count,
		   char **arguments, void *settings, struct gt_strings *words)
{
	if (count > 1 && (gt_same(arguments[1], "--version") || gt_same(arguments[1], "-v"))) {
		printf("%s, as gputally %s stands in for it\n", command->name, GT_VERSION);
		exit(0);
	}
	if (gt_command_parse(command, count, arguments, settings, words) == 0)
		return 0;
	/* getopt has stopped just after the word that it did not know. */
	if (optind > 0 && optind <= count)
		gt_front_check_flag(refusals, arguments[optind - 1]);
	return -1;
}

int gt_front_translations(struct gt_definitions *translations)
{
	const struct gt_yaml *root = gt_data_yaml(TRANSLATIONS);
	int failed = 0;

	GT_EACH(entry, root->children)
		failed |= gt_definitions_add(
			translations,
			&(struct gt_definition){.name = entry->key,
						.formula = (char *)gt_yaml_text(entry, "formula"),
						.unit = (char *)gt_yaml_text(entry, "unit"),
						.description = (char *)gt_yaml_text(entry, "note"),
						.chips = OTHER_CHIPS,
						.origin = TRANSLATIONS});

	return failed;
}

/* They go in front, so that the user's own definitions hold. */
static int add_translations(struct gt_request *request)
{
	struct gt_definitions all = {0}, used = {0};
	int failed = gt_front_translations(&all);

	GT_EACH(translation, all)
		if (gt_strings_find(&request->counting.metrics, translation->name) >= 0)
			failed |= gt_definitions_add(&used, translation);
	GT_EACH(definition, request->counting.definitions)
		failed |= gt_definitions_add(&used, definition);
	gt_definitions_free(&request->counting.definitions);
	gt_definitions_free(&all);
	request->counting.definitions = used;
	return failed;
}

static void tell_translations(const struct gt_request *request, const struct gt_run *run)
{
	const char *chip = NULL;

	GT_EACH(source, run->sources)
		if (source->chip && !gt_starts_with(source->chip, "gfx"))
			chip = source->chip;
	GT_EACH(definition, request->counting.definitions)
		if (chip && gt_same(definition->origin, TRANSLATIONS))
			gt_say("note: %s has no %s, so it is translated as %s%s%s", chip,
			       definition->name, definition->formula,
			       definition->description ? "; " : "",
			       definition->description ? definition->description : "");
}

static void fill_request(struct gt_request *request, const struct gt_counter_file *counters)
{
	GT_EACH(job, counters->jobs)
		gt_request_job(request, job);
	request->counting.passes = GT_RERUN;
	request->counting.per_kernel = request->counting.metrics.count ? GT_EVERY_LAUNCH : 0;
	if (!request->counting.metrics.count)
		gt_strings_add(&request->counting.metrics, GT_TIME_COUNTER);
}

int gt_front_run(struct gt_request *request, const struct gt_counter_file *counters,
		 struct gt_runfile **file)
{
	fill_request(request, counters);
	*file = NULL;

	int status = add_translations(request)
			     ? -1
			     : gt_run_program(request, request->counting.per_kernel != 0, file);

	if (!*file)
		return status;
	tell_translations(request, &(*file)->run);
	GT_EACH(notice, (*file)->run.notices)
		if (notice->level != GT_INFO)
			gt_say("%s: %s", gt_level_names[notice->level], notice->text);
	return status;
}

int gt_front_make_folder(const char *path)
{
	const char *folder = *path ? path : ".";

	if (gt_folder_make(folder, 0777) || access(folder, W_OK))
		return gt_fail("cannot write in the folder %s: %s", path, strerror(errno));
	return 0;
}

FILE *gt_front_create(struct gt_output *output, char *path)
{
	const char *slash = strrchr(path, '/');
	GT_AUTO_FREE char *folder = gt_strndup(path, slash > path ? (size_t)(slash - path) : 0);

	*output = (struct gt_output){.path = path, .own_path = path};

	int failed = (*folder && gt_front_make_folder(folder)) || gt_output_open(output, stdout);

	return failed ? NULL : gt_output_start(output);
}

int gt_front_finish(struct gt_output *output, int64_t rows, bool keep_empty)
{
	GT_AUTO_FREE char *path = output->own_path;

	if (rows < 0 || (!rows && !keep_empty)) {
		gt_output_discard(output);
		return rows < 0 ? -1 : 0;
	}
	if (gt_output_close(output))
		return -1;
	gt_say("wrote %s", path);
	return 0;
}
