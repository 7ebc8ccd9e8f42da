#include "formats/in/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/protected.h"
#include "formats/in/stream.h"

#define DEEPEST_FOLDER 6
#define MOST_FILES 20000
/* A file that was not named is given up on after this many. */
#define LINES_TO_TRY 20000
#define JOINED_PASSES "pmc_perf.csv"
#define FORMATS                                                                                    \
	"files of rocprof, rocprofv2, rocprofv3, rocprofiler-compute, Nsight Compute, nvprof and " \
	"CodeXL"

struct search {
	struct gt_import_inputs *inputs;
	const char *work_folder;
	struct gt_map *seen;
	size_t files;
};

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static char *prefix_of(const char *name)
{
	static const char *const endings[] = {"counter_collection.csv", "kernel_trace.csv",
					      "agent_info.csv",         "kernel_stats.csv",
					      "results.json",           "results.db"};

	for (size_t i = 0; i < GT_COUNT(endings); i++)
		if (gt_ends_with(name, endings[i]))
			return gt_strndup(name, strlen(name) - strlen(endings[i]));
	return NULL;
}

static int explain_unknown(const char *name, const char *start, size_t length)
{
	if (!length)
		return gt_fail("%s is empty; the profiler may have died before it wrote", name);
	if (gt_starts_with(start, "\x1f\x8b") || gt_starts_with(start, "\x28\xb5\x2f\xfd"))
		return gt_fail("%s is compressed; unpack it, or pipe it into `gputally import -`",
			       name);
	if (gt_starts_with(start, "PK\x03\x04") || gt_starts_with(start, "\xd0\xcf\x11\xe0"))
		return gt_fail("%s is an archive or a workbook; unpack it, or save it as CSV",
			       name);
	if (strstr(start, "ERR_NVGPUCTRPERM") || strstr(start, "No kernels were profiled"))
		return gt_fail(
			"%s holds no results: the profiler says there that it counted nothing",
			name);
	return gt_fail("%s is not a run file, and has no table of kernels that gputally knows; it "
		       "imports " FORMATS,
		       name);
}

/* 1 when its format is known, 0 when not, or -1. Either way but the first sets the error. */
static int recognise(struct gt_import_input *input)
{
	struct gt_sink *sink = gt_alloc(1, sizeof(*sink));
	struct gt_lines *lines = &sink->file.lines;
	int result = gt_lines_open(lines, input->path, input->name);

	gt_recorder_init(&sink->recorder);
	sink->file.table.lines = lines;
	if (!result) {
		bool is_binary = gt_lines_are_binary(lines);

		explain_unknown(input->name, lines->buffer, lines->end);
		/* No more is read than what is at hand, which a crash may have padded with NULs. */
		lines->drained |= is_binary;
		result = gt_find_importer(sink, input->in_folder ? LINES_TO_TRY : INT64_MAX,
					  &input->importer);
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

/* The path of a file in UTF-8 that can be read more than once, or NULL. */
static char *readable_file(const char *name, const char *spare)
{
	if (!gt_is_stream(name))
		return gt_plain_file(name, spare);
	return gt_stream_copy(name, spare, recognise_start) ? NULL : gt_plain_file(spare, spare);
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
					.path = readable_file(name, spare),
					.prefix = prefix_of(name),
					.in_folder = in_folder,
					.position = search->files};
	int result = input.path ? recognise(&input) : -1;

	if (result > 0) {
		gt_protect_input(name);
		*GT_PUSH(*search->inputs) = input;
		return 0;
	}
	if (in_folder && (gt_ends_with(name, ".csv") || !input.path))
		gt_strings_add(&search->inputs->left_out, base_name(name));
	free_input(&input);
	return in_folder ? 0 : -1;
}

/* rocprofiler-compute keeps each pass beside their join, which lacks only the accumulators. */
static bool adds_to_joined_passes(const char *name)
{
	return gt_same(name, JOINED_PASSES) || gt_same(name, "sysinfo.csv") ||
	       (gt_starts_with(name, "SQ_") && gt_ends_with(name, ".csv"));
}

static int add_folder(struct search *search, const char *folder, int depth)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, versionsort), failed = 0;
	const char *slash = gt_ends_with(folder, "/") ? "" : "/";

	if (count < 0)
		return gt_fail("cannot read %s: %s", folder, strerror(errno));

	GT_AUTO_FREE char *joined = gt_format("%s%s" JOINED_PASSES, folder, slash);
	bool is_workload = !access(joined, F_OK);

	if (is_workload)
		failed = add_file(search, joined, false);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		GT_AUTO_FREE char *path = gt_format("%s%s%s", folder, slash, name);
		struct stat status;
		bool wanted = !failed && *name != '.' && !stat(path, &status) &&
			      (!is_workload || adds_to_joined_passes(name));

		if (wanted && S_ISREG(status.st_mode))
			failed = add_file(search, path, true);
		else if (wanted && S_ISDIR(status.st_mode) && depth < DEEPEST_FOLDER)
			failed = add_folder(search, path, depth + 1);
		free(entries[i]);
	}
	free((void *)entries);
	return failed;
}

/* A file of launches does not describe its devices, but one beside it may. */
static int add_description(struct search *search, size_t position)
{
	const struct gt_import_input *input = &search->inputs->items[position];
	int folder = (int)(base_name(input->name) - input->name);

	if (input->importer->content != GT_HOLDS_LAUNCHES ||
	    !gt_same(input->importer->vendor, "amd"))
		return 0;

	GT_AUTO_FREE char *path = input->prefix ? gt_format("%sagent_info.csv", input->prefix)
						: gt_format("%.*ssysinfo.csv", folder, input->name);
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) && add_file(search, path, true);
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
	int a_rank = 2 * (int)a->importer->content + gt_ends_with(a->name, "kernel_trace.csv");
	int b_rank = 2 * (int)b->importer->content + gt_ends_with(b->name, "kernel_trace.csv");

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
		free_input(input);
		memmove(input, input + 1, (--inputs->count - i) * sizeof(*input));
	}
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
			failed = gt_fail("%s holds nothing to import; gputally reads " FORMATS,
					 path);
	}
	for (size_t i = 0, count = inputs->count; i < count && !failed; i++)
		failed = add_description(&search, i);
	if (!failed && inputs->count)
		choose(inputs);
	gt_map_free(&search.seen, NULL);
	return failed ? -1 : 0;
}

void gt_inputs_free(struct gt_import_inputs *inputs)
{
	GT_EACH(input, *inputs)
		free_input(input);
	free(inputs->items);
	gt_strings_free(&inputs->left_out);
}
