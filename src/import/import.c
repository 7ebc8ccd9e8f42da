#include "import/import.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/imported.h"
#include "analysis/trust.h"
#include "core/files.h"
#include "import/describe.h"
#include "import/inputs.h"
#include "import/join.h"

#define LARGE_BYTES (32 << 20)

enum outcome {
	FAILED = -1,
	DONE,
	READ_AGAIN /* a file's decimal mark was guessed wrong, and is known now */
};

/* The decimal mark that the file as a whole shows, or 0. */
static char decimal_of(const struct gt_sink *sink, const struct gt_importer *importer)
{
	const struct gt_notation *notation = &sink->notation;

	/* Nsight Compute prints some columns by the locale and others plainly. */
	if (notation->shows_comma && (importer->groups_digits || !notation->shows_point))
		return ',';
	if (notation->shows_point)
		return notation->shows_comma ? '\0' : '.';
	if (importer->groups_digits)
		return notation->doubtful_mark == '.' ? ',' : '.';
	if (notation->doubtful_mark == '.' && sink->table.separator != ';')
		return '.';
	return '\0';
}

static enum outcome settle_notation(const struct gt_sink *sink, struct gt_import_input *input)
{
	const struct gt_notation *notation = &sink->notation;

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
		sink->path = input->path;
		sink->notation = (struct gt_notation){.decimal = input->decimal};
		if (sink->options->decimal)
			sink->notation.decimal = sink->options->decimal;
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

static void label_run(struct gt_sink *sink, const struct gt_strings *paths,
		      const struct gt_import_inputs *inputs)
{
	struct gt_run *run = &sink->run;
	char *files = gt_shell_line(paths), *left_out = gt_strings_join(&inputs->left_out, ", ");

	if (!run->source)
		run->source = gt_strdup(sink->tool);
	if (!run->command.count)
		GT_EACH(path, *paths)
			gt_strings_add(&run->command, *path);
	run->mode = gt_strdup("exact");
	gt_pairs_set(&run->settings, GT_SETTING_IMPORTED, files);
	GT_EACH(tag, sink->options->tags)
		gt_pairs_set(&run->tags, tag->key, tag->value);
	if (*left_out)
		gt_run_notice(run, GT_INFO, "files-left-out",
			      "these files hold no kernels in a known format: %.500s", left_out);
	free(left_out);
	free(files);
}

static int check_trust(struct gt_sink *sink, const char *path)
{
	struct gt_runfile *file = gt_runfile_open(path);
	int failed = !file || gt_trust_check(file, &sink->run);

	gt_runfile_close(file);
	return failed ? -1 : gt_runfile_checkpoint(sink->writer, &sink->run);
}

static int finish(struct gt_sink *sink, const char *path)
{
	char *pieces = gt_format("%s/pieces", sink->work_folder);
	bool *unmatched = NULL;
	int failed = 0;

	if (gt_join_is_needed(sink)) {
		failed = gt_runfile_checkpoint(sink->writer, &sink->run);
		gt_runfile_close_writer(sink->writer);
		sink->writer = NULL;
		failed = failed || gt_file_move(path, pieces) ||
			 gt_join_pieces(sink, pieces, path, &unmatched);
		unlink(pieces);
	}
	failed = failed || gt_describe_run(sink, unmatched) ||
		 gt_runfile_finish(sink->writer, &sink->run) || check_trust(sink, path);
	free(unmatched);
	free(pieces);
	return failed ? -1 : 0;
}

static enum outcome try_import(const struct gt_strings *paths, struct gt_import_inputs *inputs,
			       struct gt_sink *sink, const char *path)
{
	unlink(path);

	enum outcome outcome = gt_sink_open(sink, path) ? FAILED : read_inputs(sink, inputs);

	if (outcome != DONE)
		return outcome;
	if (!sink->launch_count && (sink->file_count || !sink->described.count))
		return gt_fail("%s holds no whole row for a kernel; the profiler may have died, or "
			       "have seen no kernel",
			       inputs->items[inputs->count - 1].name);
	label_run(sink, paths, inputs);
	return finish(sink, path) ? FAILED : DONE;
}

static bool is_large(const struct gt_import_inputs *inputs)
{
	struct stat file;
	int64_t bytes = 0;

	GT_EACH(input, *inputs)
		bytes += stat(input->path, &file) ? 0 : file.st_size;
	return bytes > LARGE_BYTES;
}

char *gt_import(const struct gt_strings *paths, const struct gt_import_options *options,
		const char *work_folder)
{
	struct gt_import_inputs inputs = {0};
	char *path = gt_format("%s/run" GT_RUNFILE_SUFFIX, work_folder);
	enum outcome outcome = gt_inputs_find(&inputs, paths, work_folder) ? FAILED : READ_AGAIN;

	while (outcome == READ_AGAIN) {
		struct gt_sink sink = {
			.options = options, .work_folder = work_folder, .large = is_large(&inputs)};

		outcome = try_import(paths, &inputs, &sink, path);
		gt_sink_close(&sink);
	}
	gt_inputs_free(&inputs);
	if (outcome == DONE)
		return path;
	free(path);
	return NULL;
}
