#include "backends/known/module_api.h"

#include "base/error.h"

struct gt_module_api gt_module_api;
static void *buffer;

int gt_module_check(int error, const char *doing)
{
	return error ? gt_fail("cannot %s: %s", doing, gt_module_api.error_text(error)) : 0;
}

int gt_module_load(struct gt_known_job *job, const void *image)
{
	const struct gt_module_api *api = &gt_module_api;
	void *module = NULL;

	if (gt_module_check(api->load(&module, image), "load the kernels") ||
	    gt_module_check(api->allocate(&buffer, job->bytes), "allocate the buffer") ||
	    gt_module_check(api->fill(buffer, 0, job->bytes), "clear the buffer") ||
	    gt_module_check(api->wait(), "clear the buffer"))
		return -1;
	GT_EACH(kernel, job->kernels)
		if (gt_module_check(api->function(&kernel->handle, module, kernel->name),
				    "find a kernel"))
			return -1;
	return 0;
}

int gt_module_launch(const struct gt_known_kernel *kernel)
{
	struct gt_known_arguments numbers = kernel->arguments;
	void *arguments[] = {&buffer, &numbers.count, &numbers.stride, &numbers.step,
			     &numbers.loops};

	return gt_module_check(gt_module_api.launch(kernel->handle, kernel->items / GT_KNOWN_GROUP,
						    1, 1, GT_KNOWN_GROUP, 1, 1, 0, NULL, arguments,
						    NULL),
			       "launch it") ||
	       gt_module_check(gt_module_api.wait(), "run it");
}
