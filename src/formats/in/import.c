#include "formats/in/import.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/imported.h"
#include "analysis/judge/judge.h"
#include "base/map.h"
#include "base/temporary.h"
#include "formats/in/describe.h"
#include "formats/in/inputs.h"

#define MOST_NAMED 12
#define LARGE_BYTES (32 << 20)

enum outcome {
	FAILED = -1,
	DONE,
	READ_AGAIN /* a file's decimal mark was guessed wrong, and is known now */
};

/* The decimal mark that the file as a whole shows, or 0. */
static char decimal_of(const struct gt_sink *sink, const struct gt_importer *importer)
{
	const struct gt_notation *notation = &sink->file.notation;

	/* Nsight Compute prints some columns by the locale and others plainly. */
	if (notation->shows_comma && (importer->groups_digits || !notation->shows_point))
		return ',';
	if (notation->shows_point)
		return notation->shows_comma ? '\0' : '.';
	if (importer->groups_digits)
		return notation->doubtful_mark == '.' ? ',' : '.';
	if (notation->doubtful_mark == '.' && sink->file.table.separator != ';')
		return '.';
	return '\0';
}

static enum outcome settle_notation(const struct gt_sink *sink, struct gt_import_input *input)
{
	const struct gt_notation *notation = &sink->file.notation;

	if (notation->decimal || !notation->doubtful_mark)
		return DONE;
	input->decimal = decimal_of(sink, input->importer);
	if (!input->decimal)
		return gt_fail("%s:%" PRId64
			       ": %s may be a fraction or a whole number, and the rest "
			       "of the file does not show which; give `gputally import` --decimal "
			       "point or --decimal comma",
			       input->name, notation->doubtful_line, notation->doubtful);
	return input->decimal == '.' ? DONE : READ_AGAIN;
}

static void choose_part(struct gt_sink *sink, struct gt_map **parts, const char *prefix)
{
	ptrdiff_t known =
		prefix ? gt_map_claim(parts, prefix, strlen(prefix), sink->parts.count) : -1;

	if (known < 0)
		gt_start_part(sink);
	else
		sink->part = (size_t)known;
}

static enum outcome read_inputs(struct gt_sink *sink, struct gt_import_inputs *inputs)
{
	struct gt_map *parts = NULL;
	enum outcome outcome = DONE;

	GT_EACH(input, *inputs)
		sink->file_count += input->importer->content != GT_HOLDS_DEVICES;
	GT_EACH(input, *inputs) {
		sink->file.path = input->path;
		sink->file.notation = (struct gt_notation){.decimal = input->decimal};
		if (sink->options->decimal)
			sink->file.notation.decimal = sink->options->decimal;
		choose_part(sink, &parts, input->prefix);

		enum outcome of_file =
			gt_read_file(sink, input->name) ? FAILED : settle_notation(sink, input);

		outcome = of_file == DONE ? outcome : of_file;
		if (outcome == FAILED)
			break;
	}
	gt_map_free(&parts, NULL);
	return outcome;
}

static void name_files(struct gt_run *run, const struct gt_strings *names, const char *why)
{
	size_t named = names->count < MOST_NAMED ? names->count : MOST_NAMED;
	GT_AUTO_FREE char *list =
		gt_strings_join(&(struct gt_strings){names->items, named, named}, ", ");

	if (named < names->count)
		gt_run_notice(run, GT_INFO, "files-left-out", "not read, as %s: %s and %zu more",
			      why, list, names->count - named);
	else if (named)
		gt_run_notice(run, GT_INFO, "files-left-out", "not read, as %s: %s", why, list);
}

static void tell_of_files(struct gt_run *run, const struct gt_import_inputs *inputs)
{
	for (size_t i = 0; i < inputs->failures.count && i < MOST_NAMED; i++)
		gt_run_notice(run, GT_WARNING, "file-unreadable",
			      "%s. The run lacks whatever it holds", inputs->failures.items[i]);
	GT_EACH(input, *inputs)
		if (input->was_cut)
			gt_run_notice(run, GT_WARNING, "file-cut-off",
				      "%s ends in the middle of its compressed data; what comes "
				      "before that is imported",
				      input->name);
	name_files(run, &inputs->left_out, "gputally takes no kernels from them");
	name_files(run, &inputs->repeats, "they repeat a file that is");
}

static void label_run(struct gt_sink *sink, const struct gt_strings *paths,
		      const struct gt_import_inputs *inputs)
{
	struct gt_run *run = &sink->recorder.run;
	GT_AUTO_FREE char *files = gt_shell_line(paths);

	if (!run->source)
		run->source = gt_strdup(sink->file.tool);
	if (!run->command.count)
		run->command = gt_strings_copy(paths);
	run->mode = GT_MODE_EXACT;
	gt_pairs_set(&run->settings, GT_SETTING_IMPORTED, files);
	gt_pairs_merge(&run->tags, &sink->options->tags, false);
	tell_of_files(run, inputs);
}

/* Parts with different counters are runs of the program, one for each pass. */
static void number_attempts(struct gt_sink *sink)
{
	struct gt_map *attempts = NULL;
	size_t count = 0;

	/* A pass with no counters comes first, since its times are those of a free run. */
	for (int counted = 0; counted < 2; counted++) {
		GT_EACH(part, sink->parts) {
			if (part->first_process == SIZE_MAX || (part->signature != 0) != counted)
				continue;

			ptrdiff_t known = gt_map_claim(&attempts, &part->signature,
						       sizeof(part->signature), count);

			part->attempt = known < 0 ? (int64_t)count++ : known;
		}
	}
	gt_map_free(&attempts, NULL);
	for (size_t i = 0; i < sink->processes.count; i++)
		sink->recorder.run.processes.items[i].attempt =
			sink->parts.items[sink->processes.items[i].part].attempt;
}

static bool is_large(const struct gt_import_inputs *inputs)
{
	struct stat file;
	int64_t bytes = 0;

	GT_EACH(input, *inputs)
		bytes += stat(input->path, &file) ? 0 : file.st_size;
	return bytes > LARGE_BYTES;
}

static struct gt_runfile *finish(struct gt_sink *sink, const struct gt_strings *paths,
				 const struct gt_import_inputs *inputs)
{
	const struct gt_import_input *last = &inputs->items[inputs->count - 1];

	if (!sink->launch_count && inputs->failures.count) {
		gt_error_set("%s", inputs->failures.items[0]);
		return NULL;
	}
	if (!sink->launch_count && (sink->file_count || !sink->described.count)) {
		gt_error_set("%s holds no whole row for a kernel; %s", last->name,
			     gt_or(last->importer->if_empty,
				   "the profiler may have died, or have seen no kernel"));
		return NULL;
	}
	label_run(sink, paths, inputs);
	number_attempts(sink);
	return gt_describe_run(sink) ? NULL
				     : gt_recorder_finish_whole(&sink->recorder, gt_judge_run);
}

struct gt_runfile *gt_import(const struct gt_strings *paths,
			     const struct gt_import_options *options)
{
	GT_AUTO(gt_inputs_free) struct gt_import_inputs inputs = {0};
	struct gt_runfile *file = NULL;
	GT_AUTO_FREE char *folder = gt_folder_temporary();
	enum outcome outcome =
		!folder || gt_inputs_find(&inputs, paths, folder) ? FAILED : READ_AGAIN;

	while (outcome == READ_AGAIN) {
		struct gt_sink sink;

		outcome = gt_sink_open(&sink, options, is_large(&inputs))
				  ? FAILED
				  : read_inputs(&sink, &inputs);
		if (outcome == DONE)
			file = finish(&sink, paths, &inputs);
		gt_sink_close(&sink);
	}
	if (folder)
		gt_folder_remove(folder);
	return file;
}
