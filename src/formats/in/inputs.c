#include "formats/in/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/protected.h"
#include "formats/in/stream.h"
#include "formats/in/unpacker.h"
#include "formats/in/unread.h"

#define DEEPEST_FOLDER 6
#define MOST_FILES 20000
/* A file that was not named is given up on after this many. */
#define LINES_TO_TRY 20000
#define JOINED_PASSES "pmc_perf.csv"
#define DESCRIPTION "sysinfo.csv"

struct search {
	struct gt_import_inputs *inputs;
	const char *work_folder;
	struct gt_map *seen;
	size_t files;
	char *first_known; /* why the first file of a known format is not read */
};

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static char *prefix_of(const char *name)
{
	static const char *const endings[] = {"counter_collection.csv",
					      "kernel_trace.csv",
					      "agent_info.csv",
					      "kernel_stats.csv",
					      "results.json",
					      "results.db",
					      ".sqlite",
					      "_cuda_gpu_trace.csv",
					      "_cuda_kern_exec_trace.csv",
					      "_gputrace.csv"};

	for (size_t i = 0; i < GT_COUNT(endings); i++)
		if (gt_unpacked_ends_with(name, endings[i]))
			return gt_strndup(name, gt_unpacked_length(name) - strlen(endings[i]));
	return NULL;
}

/* 1 when its format is known, 0 when not, or -1. Either way but the first sets the error. */
static int recognise(struct gt_import_input *input)
{
	struct gt_sink *sink = gt_alloc(1, sizeof(*sink));
	struct gt_lines *lines = &sink->file.lines;
	int result = gt_lines_open(lines, input->path, input->name);

	gt_recorder_init(&sink->recorder);
	sink->facts = gt_data_yaml("import.yaml");
	sink->file.path = input->path;
	sink->file.table.lines = lines;
	if (!result) {
		bool is_binary = gt_lines_are_binary(lines);

		input->format = gt_explain_unread(sink);

		GT_AUTO_FREE char *why = gt_strdup(gt_error());

		/* No more is read than what is at hand, which a crash may have padded with NULs. */
		lines->drained |= is_binary;
		result = gt_find_importer(sink, input->in_folder ? LINES_TO_TRY : INT64_MAX,
					  &input->importer);
		/* A known format is named, whatever limit of a text it breaks. */
		if (!result || (result < 0 && input->format))
			gt_error_set("%s", why);
		result = !result && is_binary ? -1 : result;
	}
	gt_lines_close(lines);
	gt_sink_close(sink);
	free(sink);
	return result;
}

static int recognise_start(const char *name, const char *copy)
{
	GT_AUTO_FREE char *spare = gt_format("%s-start", copy), *plain = gt_plain_file(copy, spare);
	struct gt_import_input input = {.name = (char *)name, .path = plain};

	return plain ? recognise(&input) : -1;
}

/* Sets the path of a file in UTF-8 that can be read more than once. */
static int make_readable(struct gt_import_input *input, const char *spare)
{
	bool is_stream = gt_is_stream(input->name);
	int copied = is_stream ? gt_stream_copy(input->name, spare, recognise_start) : 0;

	input->was_cut = copied > 0;
	input->path = copied < 0 ? NULL : gt_plain_file(is_stream ? spare : input->name, spare);
	return input->path ? 0 : -1;
}

static void leave_out(struct search *search, const struct gt_import_input *input)
{
	const char *name = base_name(input->name);

	if (!input->path || input->was_cut)
		gt_strings_add(&search->inputs->failures, gt_error());
	else if (input->format)
		*GT_PUSH(search->inputs->left_out) = gt_format("%s (%s)", name, input->format);
	else
		gt_strings_add(&search->inputs->left_out, name);
	if (!search->first_known && (input->format || !input->path))
		search->first_known = gt_strdup(gt_error());
}

static void free_input(struct gt_import_input *input)
{
	free(input->name);
	free(input->path);
	free(input->prefix);
}

static int add_file(struct search *search, const char *name, bool in_folder)
{
	struct stat status;

	if (!stat(name, &status)) {
		const uint64_t identity[] = {status.st_dev, status.st_ino};

		if (gt_map_claim(&search->seen, identity, sizeof(identity), 0) >= 0)
			return 0;
	}
	if (++search->files > MOST_FILES)
		return gt_fail("%s: the limit is %d files; name a smaller folder", name,
			       MOST_FILES);

	GT_AUTO_FREE char *spare = gt_format("%s/input-%zu", search->work_folder, search->files);
	struct gt_import_input input = {.name = gt_strdup(name),
					.prefix = prefix_of(name),
					.in_folder = in_folder,
					.position = search->files};
	int result = make_readable(&input, spare) ? -1 : recognise(&input);

	if (result > 0) {
		gt_protect_input(name);
		*GT_PUSH(*search->inputs) = input;
		return 0;
	}
	if (input.was_cut)
		gt_error_set(
			"%s is cut off before any table of kernels; use another copy of the file",
			name);
	if (in_folder)
		leave_out(search, &input);
	unlink(spare);
	free_input(&input);
	return in_folder ? 0 : -1;
}

/* The path of a file as it is or compressed, which the caller frees, or NULL. */
static char *find_file(const char *start, const char *ending)
{
	static const char *const packings[] = {"", ".gz", ".zst"};
	struct stat status;

	for (size_t i = 0; i < GT_COUNT(packings); i++) {
		char *path = gt_format("%s%s%s", start, ending, packings[i]);

		if (!stat(path, &status) && S_ISREG(status.st_mode))
			return path;
		free(path);
	}
	return NULL;
}

/* How a folder of rocprofiler-compute's holds its counters. Its other tables repeat them. */
enum workload {
	NO_WORKLOAD,
	BY_PASS,
	JOINED, /* beside each pass, and lacking only the accumulators */
};

static bool is_pass(const char *name)
{
	return gt_starts_with(name, "results_") && gt_unpacked_ends_with(name, ".csv");
}

static bool is_table(const char *name, const char *table)
{
	return gt_starts_with(name, table) && gt_unpacked_length(name) == strlen(table);
}

static bool belongs_to(enum workload workload, const char *name)
{
	return is_table(name, JOINED_PASSES) || is_table(name, DESCRIPTION) ||
	       is_table(name, "roofline.csv") || (workload == BY_PASS && is_pass(name)) ||
	       ((gt_starts_with(name, "SQ_") || gt_starts_with(name, "SQC_")) &&
		gt_unpacked_ends_with(name, ".csv"));
}

/* Whether it is x.csv.gz, and x.csv is there too. */
static bool has_plain_twin(const char *path)
{
	GT_AUTO_FREE char *plain = gt_strndup(path, gt_unpacked_length(path));

	return !gt_same(plain, path) && !access(plain, F_OK);
}

static int add_folder(struct search *search, const char *folder, int depth);

static int add_entry(struct search *search, const char *path, enum workload workload, int depth)
{
	const char *name = base_name(path);
	struct stat status = {0};

	stat(path, &status);
	if (S_ISDIR(status.st_mode) && !workload && depth < DEEPEST_FOLDER)
		return add_folder(search, path, depth + 1);
	if (S_ISDIR(status.st_mode))
		*GT_PUSH(search->inputs->left_out) = gt_format("%s/", name);
	else if (has_plain_twin(path) ||
		 (workload == JOINED && (is_pass(name) || gt_starts_with(name, "pmc_perf_"))))
		gt_strings_add(&search->inputs->repeats, name);
	else if (!S_ISREG(status.st_mode) || (workload && !belongs_to(workload, name)))
		gt_strings_add(&search->inputs->left_out, name);
	else
		return add_file(search, path, true);
	return 0;
}

static int add_folder(struct search *search, const char *folder, int depth)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, versionsort);

	if (count < 0)
		return gt_fail("cannot read %s: %s", folder, strerror(errno));

	GT_AUTO_FREE char *start = gt_format("%s%s", folder, gt_ends_with(folder, "/") ? "" : "/");
	GT_AUTO_FREE char *joined = find_file(start, JOINED_PASSES),
			  *description = find_file(start, DESCRIPTION);
	enum workload workload = joined ? JOINED : NO_WORKLOAD;
	int failed = joined ? add_file(search, joined, false) : 0;

	for (int i = 0; i < count && description && !workload; i++)
		workload = is_pass(entries[i]->d_name) ? BY_PASS : NO_WORKLOAD;
	for (int i = 0; i < count; i++) {
		GT_AUTO_FREE char *path = gt_format("%s%s", start, entries[i]->d_name);

		if (!failed && *entries[i]->d_name != '.')
			failed = add_entry(search, path, workload, depth);
		free(entries[i]);
	}
	free((void *)entries);
	return failed;
}

/* A file of launches does not describe its devices, but one beside it may. */
static int add_description(struct search *search, size_t position)
{
	const struct gt_import_input *input = &search->inputs->items[position];

	if (input->importer->content != GT_HOLDS_LAUNCHES ||
	    !gt_same(input->importer->vendor, "amd"))
		return 0;

	GT_AUTO_FREE char *folder =
		gt_strndup(input->name, (size_t)(base_name(input->name) - input->name));
	GT_AUTO_FREE char *path = input->prefix ? find_file(input->prefix, "agent_info.csv")
						: find_file(folder, DESCRIPTION);

	return path && add_file(search, path, true);
}

static bool is_second_form(const struct gt_import_inputs *inputs,
			   const struct gt_import_input *input)
{
	enum gt_content content = input->importer->content;

	GT_EACH(other, *inputs) {
		if (other == input || other->importer->content == GT_HOLDS_DEVICES)
			continue;
		if (content == GT_HOLDS_SUMMARY && other->importer->content != GT_HOLDS_SUMMARY)
			return true;
		if (content == GT_HOLDS_ALL && other < input && input->prefix &&
		    gt_same(input->prefix, other->prefix))
			return true;
	}
	return false;
}

static int in_reading_order(const void *left, const void *right)
{
	const struct gt_import_input *a = left, *b = right;
	/* A kernel trace takes its process from the counter file of the same prefix. */
	int a_rank =
		2 * (int)a->importer->content + gt_unpacked_ends_with(a->name, "kernel_trace.csv");
	int b_rank =
		2 * (int)b->importer->content + gt_unpacked_ends_with(b->name, "kernel_trace.csv");

	if (a_rank != b_rank)
		return a_rank - b_rank;
	return a->position < b->position ? -1 : 1;
}

static void choose(struct gt_import_inputs *inputs)
{
	qsort(inputs->items, inputs->count, sizeof(*inputs->items), in_reading_order);
	for (size_t i = inputs->count; i--;) {
		struct gt_import_input *input = &inputs->items[i];

		if (input->importer->content < GT_HOLDS_ALL || !is_second_form(inputs, input))
			continue;
		gt_strings_add(&inputs->repeats, base_name(input->name));
		free_input(input);
		memmove(input, input + 1, (--inputs->count - i) * sizeof(*input));
	}
}

static int refuse_folder(const struct search *search, const char *path)
{
	GT_AUTO_FREE char *names = gt_strings_join(&search->inputs->left_out, ", ");

	if (search->first_known)
		return gt_fail("%s holds nothing to import: %s", path, search->first_known);
	return gt_fail("%s holds nothing to import%s%.300s; gputally reads " GT_IMPORTED_TOOLS,
		       path, *names ? " in " : "", names);
}

int gt_inputs_find(struct gt_import_inputs *inputs, const struct gt_strings *paths,
		   const char *work_folder)
{
	struct search search = {.inputs = inputs, .work_folder = work_folder};
	int failed = 0;

	for (size_t i = 0; i < paths->count && !failed; i++) {
		const char *path = paths->items[i];
		struct stat status;

		if (stat(path, &status) || !S_ISDIR(status.st_mode))
			failed = add_file(&search, path, false);
		else if (!(failed = add_folder(&search, path, 0)) && !inputs->count)
			failed = refuse_folder(&search, path);
	}
	for (size_t i = 0, count = inputs->count; i < count && !failed; i++)
		failed = add_description(&search, i);
	if (!failed && inputs->count)
		choose(inputs);
	gt_map_free(&search.seen, NULL);
	free(search.first_known);
	return failed ? -1 : 0;
}

void gt_inputs_free(struct gt_import_inputs *inputs)
{
	GT_EACH(input, *inputs)
		free_input(input);
	free(inputs->items);
	gt_strings_free(&inputs->left_out);
	gt_strings_free(&inputs->repeats);
	gt_strings_free(&inputs->failures);
}
