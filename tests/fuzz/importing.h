/* The body of each importer's target. Its seeds are also the fixtures of test_import.py. */
#ifndef GT_TESTS_FUZZ_IMPORTING_H
#define GT_TESTS_FUZZ_IMPORTING_H

#include "base/files.h"
#include "base/temporary.h"
#include "formats/in/import.h"
#include "formats/in/inputs.h"
#include "fuzz.h"

/* What follows the reader takes far longer than it, so only one size in this many goes that far. */
#define WHOLE_IMPORT_EVERY 16

static char work_folder[] = "/dev/shm/gputally-fuzz-XXXXXX";

static void remove_work_folder(void)
{
	gt_folder_remove(work_folder);
}

static void read_alone(const struct gt_import_input *input, const struct gt_import_options *options)
{
	struct gt_sink sink;

	if (!gt_sink_open(&sink, options, false)) {
		sink.file.path = input->path;
		sink.file_count = 1;
		gt_start_part(&sink);
		gt_read_file(&sink, input->name);
	}
	gt_sink_close(&sink);
}

/* Gives -1, which keeps the input out of the corpus, when it is in another format. */
static int fuzz_importer(const struct gt_importer *importer, const uint8_t *data, size_t size)
{
	static const struct gt_import_options options = {.most_summarised = 200};
	static bool started;
	struct gt_import_inputs inputs = {0};
	struct gt_strings paths = {0};

	if (!started && (!mkdtemp(work_folder) || atexit(remove_work_folder) ||
			 setenv("TMPDIR", work_folder, 1)))
		abort();
	started = true;
	gt_strings_add(&paths, as_file(data, size));

	bool is_ours = !gt_inputs_find(&inputs, &paths, work_folder) &&
		       inputs.items[0].importer == importer;

	if (is_ours && size % WHOLE_IMPORT_EVERY)
		read_alone(&inputs.items[0], &options);
	else if (is_ours)
		gt_runfile_close(gt_import(&paths, &options));
	gt_inputs_free(&inputs);
	gt_strings_free(&paths);
	return is_ours ? 0 : -1;
}

#define FUZZ_IMPORTER(name)                                                                        \
	extern const struct gt_importer gt_importer_##name;                                        \
	int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)                               \
	{                                                                                          \
		return fuzz_importer(&gt_importer_##name, data, size);                             \
	}

#endif
