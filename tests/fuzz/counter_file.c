/* The same bytes as a counter file, and as a file of definitions. */
#include "formats/rocprof/counter_file.h"

#include <string.h>

#include "formats/rocprof/rows.h"
#include "fuzz.h"
#include "metrics/custom.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = as_file(data, size);
	struct gt_definitions definitions = {0};
	struct gt_iterations iterations = {0};
	struct gt_counter_file file;

	gt_counter_file_read(&file, path);
	GT_EACH(job, file.jobs)
		GT_EACH(option, job->options)
			gt_iterations_parse(&iterations, option->value);
	free(iterations.spans.items);
	gt_counter_file_free(&file);
	/* An include would have the fuzzer open files of its own choosing. */
	if (!memmem(data, size, "\"", 1) || !memmem(data, size, "#", 1))
		gt_definitions_read(&definitions, path);
	gt_definitions_free(&definitions);
	return 0;
}
