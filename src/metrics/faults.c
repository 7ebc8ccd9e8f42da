#include "metrics/faults.h"

#include <math.h>
#include <string.h>

#include "base/shared/clock.h"
#include "base/text.h"

static bool is_old_enough(const struct gt_yaml *rule, const struct gt_device *device)
{
	const struct gt_yaml *before = gt_yaml_child(rule, "before");

	if (!before)
		return true;

	const struct gt_yaml *first_right = before->children.items;
	const char *version = gt_pairs_get(&device->properties, first_right->key);

	return version ? strverscmp(version, first_right->text) < 0
		       : gt_yaml_text(rule, "or_unknown") != NULL;
}

bool gt_fault_holds(const struct gt_yaml *rule, const struct gt_facts *facts)
{
	const struct gt_yaml *backends = gt_yaml_child(rule, "backends");
	const char *when = gt_yaml_text(rule, "when");
	GT_AUTO(gt_evaluator_free) struct gt_evaluator evaluator = {.facts = facts};
	struct gt_bounds inputs = {0};

	return gt_matches_any(gt_yaml_child(rule, "chips"), facts->chip) &&
	       (!backends || gt_matches_any(backends, facts->backend)) &&
	       is_old_enough(rule, facts->device) &&
	       (!when || gt_evaluate_condition(&evaluator, when, &inputs) == GT_TRUE);
}

const struct gt_yaml *gt_faults(const char *kind)
{
	return gt_yaml_child(gt_data_yaml("known/faults.yaml"), kind);
}

static struct gt_width width_by(const struct gt_yaml *rule, const struct gt_facts *facts,
				const char *name)
{
	struct gt_width width = {.top = exp2l(gt_fact(facts, gt_yaml_text(rule, "bits")))};

	GT_EACH(rate, gt_yaml_child(rule, "per_clock")->children) {
		if (!gt_matches_any(gt_yaml_child(rate, "names"), name))
			continue;

		gt_number clocks_per_ns = gt_fact(facts, "fastest_clock_hz") / GT_NS_PER_S;
		gt_number per_wave = gt_fact(facts, gt_or(gt_yaml_text(rate, "per_wave"), "1"));

		width.most_per_ns = clocks_per_ns * gt_fact(facts, gt_yaml_text(rate, "most"));
		width.per_wave_ns = clocks_per_ns * per_wave;
		break;
	}
	return width;
}

struct gt_width gt_width_of(const struct gt_facts *facts, const char *name)
{
	GT_EACH(rule, gt_faults("widths")->children)
		if (gt_matches_any(gt_yaml_child(rule, "names"), name) &&
		    gt_fault_holds(rule, facts))
			return width_by(rule, facts, name);
	return (struct gt_width){0};
}
