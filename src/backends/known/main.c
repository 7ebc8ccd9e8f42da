#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backends/known/known.h"
#include "base/text.h"
#include "base/units.h"

#define USAGE "BACKEND DEVICE BYTES ROUNDS GAP_US NAME,PATTERN,ITEMS,COUNT,STRIDE,STEP,LOOPS..."
#define FIRST_KERNEL 6

GT_KNOWN_EMBED(c_kernels, GT_KNOWN_SOURCES "known/kernels.cl");

static const struct gt_known_api *const apis[] = {
#define GT_KNOWN_API(name) &gt_known_##name,
#include "known_apis.inc"
};

int gt_known_link(const char *const *libraries, const struct gt_symbol *symbols)
{
	void *library = NULL;

	for (const char *const *name = libraries; *name && !library; name++)
		library = dlopen(*name, RTLD_NOW | RTLD_GLOBAL);
	if (!library)
		return gt_fail("%s cannot be loaded", libraries[0]);

	/* A preloaded library comes first, as it would for a linked program. */
	const char *missing = gt_load_symbols(RTLD_DEFAULT, symbols);

	return missing ? gt_fail("%s has no %s", libraries[0], missing) : 0;
}

char *gt_known_c_source(const struct gt_known_job *job, const char *prelude)
{
	struct gt_text source = {0};

	gt_text_add(&source, "%s\n%s\n", prelude, c_kernels);
	GT_EACH(kernel, job->kernels)
		gt_text_add(&source, "PATTERN_%s(%s)\n", kernel->pattern, kernel->name);
	return source.data;
}

static int read_kernel(struct gt_known_kernel *kernel, char *text)
{
	uint32_t *numbers[] = {&kernel->items, &kernel->arguments.count, &kernel->arguments.stride,
			       &kernel->arguments.step, &kernel->arguments.loops};

	kernel->name = strsep(&text, ",");
	kernel->pattern = strsep(&text, ",");
	for (size_t i = 0; i < GT_COUNT(numbers); i++) {
		int64_t number;

		if (!text || gt_parse_count(strsep(&text, ","), &number) || number > INT32_MAX)
			return -1;
		*numbers[i] = (uint32_t)number;
	}
	return kernel->arguments.count && kernel->arguments.loops ? 0 : -1;
}

static bool is_seen_by(const struct gt_known_api *api, const char *backend)
{
	for (const char *const *name = api->backends; *name; name++)
		if (gt_same(*name, backend))
			return true;
	return false;
}

static const struct gt_known_api *open_api(const struct gt_known_job *job, const char *backend)
{
	GT_AUTO_TEXT struct gt_text failures = {0};
	const struct gt_known_api *found = NULL;

	for (size_t i = 0; i < GT_COUNT(apis) && !found; i++) {
		if (!is_seen_by(apis[i], backend))
			continue;
		if (apis[i]->open(job) == 0)
			found = apis[i];
		else
			gt_text_add(&failures, "%s%s: %s", failures.length ? "; " : "",
				    apis[i]->name, gt_error());
	}
	gt_error_set("%s", failures.length ? failures.data
					   : "this build has no known kernels for that back end");
	return found;
}

/* Round by round, since a collector changes its pass more cheaply between rounds than kernels. */
static int run(const struct gt_known_api *api, struct gt_known_job *job, int64_t rounds,
	       int64_t gap_us)
{
	if (api->load(job))
		return -1;
	for (int64_t round = 0; round < rounds; round++) {
		GT_EACH(kernel, job->kernels) {
			if (kernel->handle && api->launch(kernel))
				return gt_fail("%s: %s", kernel->name, gt_error());
			if (gap_us)
				usleep((useconds_t)gap_us);
		}
	}
	return 0;
}

/* The drivers keep what they allocate until the process ends. */
const char *__asan_default_options(void); /* NOLINT */
const char *__asan_default_options(void)  /* NOLINT */
{
	return "detect_leaks=0:handle_segv=0";
}

int main(int count, char **arguments)
{
	static struct gt_known_job job;
	int64_t bytes = 0, rounds = 0, gap_us = 0;
	bool wrong = count <= FIRST_KERNEL || gt_parse_count(arguments[3], &bytes) ||
		     gt_parse_count(arguments[4], &rounds) || gt_parse_count(arguments[5], &gap_us);

	for (int i = FIRST_KERNEL; i < count && !wrong; i++)
		wrong = read_kernel(GT_PUSH(job.kernels), arguments[i]);
	if (wrong) {
		fputs("`gputally calibrate` runs this program. Usage: gputally-known " USAGE "\n",
		      stderr);
		return 2;
	}
	job.device = arguments[2];
	job.bytes = (size_t)bytes;

	const struct gt_known_api *api = open_api(&job, arguments[1]);

	if (api && run(api, &job, rounds, gap_us) == 0)
		return 0;
	fprintf(stderr, "gputally-known: %s\n", gt_error());
	return 1;
}
