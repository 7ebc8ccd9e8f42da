#include "doctor/suite.h"

#include <math.h>
#include <string.h>

#include "base/files.h"

#define GROUP 256

gt_number gt_known_number(const struct gt_suite *suite, const struct gt_known *kernel,
			  const char *formula)
{
	struct gt_facts facts = suite->facts;

	facts.own = &kernel->sizes;
	return gt_fact(&facts, formula);
}

bool gt_known_can_see(const struct gt_suite *suite, const struct gt_known *kernel,
		      const struct gt_yaml *subject)
{
	const char *lack = gt_yaml_text(subject, "lacks");

	return !lack || gt_known_number(suite, kernel, lack) == 0;
}

/* Sets a size from the data, or else to `otherwise`, as a whole multiple of `grain`. */
static gt_number settle(const struct gt_suite *suite, struct gt_known *kernel, const char *name,
			gt_number otherwise, gt_number grain, gt_number most)
{
	const char *formula = gt_yaml_text(kernel->data, name);
	gt_number value = formula ? gt_known_number(suite, kernel, formula) : otherwise;

	value = fmaxl(1, floorl(fminl(value, most) / grain)) * grain;
	gt_pairs_set(&kernel->sizes, name, gt_exact(value).text);
	return value;
}

static void size_kernel(const struct gt_suite *suite, struct gt_known *kernel)
{
	const char *pattern = gt_yaml_text(kernel->data, "pattern");
	gt_number element = gt_same(pattern, "stream") || gt_same(pattern, "write") ? 16 : 4;
	gt_number stride = settle(suite, kernel, "stride", 1, 1, INT32_MAX);
	gt_number loops = settle(suite, kernel, "loops", 1, 1, INT32_MAX);
	gt_number for_each_item = gt_yaml_text(kernel->data, "items") ? 1 : stride * loops;
	gt_number bytes = settle(suite, kernel, "bytes", 0, element * GROUP * for_each_item,
				 gt_fact(&suite->facts, "largest_bytes"));
	gt_number count = settle(suite, kernel, "count", bytes / element, 1, INT32_MAX);
	gt_number items = settle(suite, kernel, "items", count / for_each_item, GROUP, INT32_MAX);

	settle(suite, kernel, "step", items * stride, GROUP, count);
}

int gt_suite_init(struct gt_suite *suite, const struct gt_device *device,
		  const struct gt_source *source)
{
	*suite = (struct gt_suite){.answers = gt_data_yaml("known/answers.yaml")};
	suite->facts = gt_facts_of(device, source);
	suite->facts.more = suite->answers;
	GT_EACH(data, gt_yaml_child(suite->answers, "kernels")->children) {
		struct gt_known *kernel = GT_PUSH(suite->kernels);

		kernel->data = data;
		size_kernel(suite, kernel);
	}
	return 0;
}

void gt_suite_free(struct gt_suite *suite)
{
	GT_EACH(kernel, suite->kernels)
		gt_pairs_free(&kernel->sizes);
	free(suite->kernels.items);
}

void gt_suite_choose_simplest(struct gt_suite *suite)
{
	GT_EACH(kernel, suite->kernels)
		kernel->chosen =
			gt_same(kernel->data->key, gt_yaml_text(suite->answers, "after_crash"));
}

static char *describe(const struct gt_known *kernel)
{
	static const char *const sizes[] = {"items", "count", "stride", "step", "loops"};
	struct gt_text text = {0};

	gt_text_add(&text, GT_KNOWN_PREFIX "%s,%s", kernel->data->key,
		    gt_yaml_text(kernel->data, "pattern"));
	for (size_t i = 0; i < GT_COUNT(sizes); i++)
		gt_text_add(&text, ",%s", gt_pairs_get(&kernel->sizes, sizes[i]));
	return text.data;
}

int gt_suite_command(const struct gt_suite *suite, int64_t repeats, struct gt_strings *command)
{
	const struct gt_facts *facts = &suite->facts;
	char *program = gt_installed_file("gputally-known");
	gt_number bytes = 0;

	if (!program)
		return -1;
	GT_EACH(kernel, suite->kernels)
		if (kernel->chosen)
			bytes = fmaxl(bytes, gt_known_number(suite, kernel, "bytes"));
	*GT_PUSH(*command) = program;
	gt_strings_add(command, facts->backend);
	/* A simulator's device has the name of the chip that it plays. */
	gt_strings_add(command, facts->device->key && gt_fact(facts, "measures_peaks") > 0
					? facts->device->key
					: "");
	gt_strings_add(command, gt_exact(bytes).text);
	gt_strings_add(command, gt_exact(gt_fact(facts, "rounds") * (gt_number)repeats).text);
	gt_strings_add(command, gt_exact(gt_fact(facts, "gap_us")).text);
	GT_EACH(kernel, suite->kernels)
		if (kernel->chosen)
			*GT_PUSH(*command) = describe(kernel);
	return 0;
}
