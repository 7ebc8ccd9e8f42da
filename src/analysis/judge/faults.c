/* The faults of chips and of their vendors' libraries that data/known/faults.yaml lists. */
#include <math.h>
#include <string.h>

#include "analysis/judge/internal.h"

/* A fact of a source, so that a copy of a judged run is not corrected again. */
#define REGISTERS_CORRECTED "registers_corrected"

static void doubt_readings(struct gt_run *run, size_t source, const struct gt_yaml *rule)
{
	enum gt_state state = gt_yaml_text(rule, "suspect") ? GT_SUSPECT : GT_ESTIMATED;

	GT_EACH(counter, run->counters)
		if (counter->source == source &&
		    !(gt_yaml_text(rule, "summed") && counter->dimensions &&
		      *counter->dimensions) &&
		    gt_matches_any(gt_yaml_child(rule, "names"), counter->name))
			gt_run_caveat(run, source, GT_UNKNOWN, counter->name, state,
				      gt_yaml_text(rule, gt_state_names[state]));
}

static void correct_registers(struct gt_run *run, size_t source, const struct gt_yaml *rule)
{
	double all = strtod(gt_yaml_text(rule, "all"), NULL);
	double vector = strtod(gt_yaml_text(rule, "vector"), NULL);

	gt_pairs_set(&run->sources.items[source].facts, REGISTERS_CORRECTED, "true");
	GT_EACH(kernel, run->kernels) {
		if (kernel->key.source != source || kernel->registers <= 0 ||
		    kernel->registers > UINT16_MAX)
			continue;
		kernel->registers = (int64_t)(all * (double)kernel->registers);
		kernel->register_kinds.vector =
			(uint16_t)fmin(vector * kernel->register_kinds.vector, UINT16_MAX);
	}
}

void gt_judge_faults(struct gt_run *run)
{
	for (size_t i = 0; i < run->sources.count; i++) {
		const struct gt_source *source = &run->sources.items[i];
		const struct gt_facts facts = gt_facts_of(gt_source_device(run, i), source);

		GT_EACH(rule, gt_faults("readings")->children)
			if (gt_fault_holds(rule, &facts))
				doubt_readings(run, i, rule);
		GT_EACH(rule, gt_faults("registers")->children)
			if (gt_fault_holds(rule, &facts) &&
			    !gt_pairs_get(&source->facts, REGISTERS_CORRECTED))
				correct_registers(run, i, rule);
	}
}
