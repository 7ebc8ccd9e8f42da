/* The rules on single launches of data/known/invariants.yaml. */
#include <math.h>
#include <string.h>

#include "analysis/judge/internal.h"
#include "analysis/tally.h"
#include "base/map.h"

/* Rules are costly. After so many launches of a kernel, only one with a new extreme is checked. */
#define ALWAYS_CHECKED 32

struct rule {
	const struct gt_yaml *entry;
	enum gt_doubt doubt;
	const struct gt_bound_metric *first; /* of those that it doubts */
	GT_ARRAY(size_t) counters;           /* behind all of those */
};

/* The rules that one source has the counters for. */
struct source_rules {
	const struct gt_judge *judge;
	size_t source;
	GT_ARRAY(struct rule) rules;
	struct gt_map *operands; /* a struct gt_bound_metric by name */
	struct gt_evaluator evaluator;
	const struct gt_launch *launch; /* NULL while the rules are chosen */
	bool lacks_operand;
	size_t extreme_count; /* the time, and the counters that the rules use */
};

struct extremes {
	gt_number least, most;
};

struct outcome {
	int64_t broken;
	bool is_past_limit; /* on marks of single launches, so that the whole kernel is doubted */
	char *why;          /* of the first */
};

struct kernel_record {
	int64_t launches, broken;
	struct outcome *outcomes;   /* for each rule */
	struct extremes extremes[]; /* of the launches that broke none */
};

struct gt_invariants {
	struct source_rules *sources;
	struct kernel_record **kernels;
	/* For each counter. One that no rule uses has 0, which is the time's. */
	size_t *extreme_of;
};

const struct gt_yaml *gt_invariants_of(const char *kind)
{
	return gt_yaml_child(gt_data_yaml("known/invariants.yaml"), kind);
}

static void free_operand(void *operand)
{
	gt_bound_metric_free(operand);
	free(operand);
}

/* NULL for a name that is no metric. */
static const struct gt_bound_metric *operand_of(struct source_rules *rules, const char *name)
{
	struct gt_catalog *catalog = rules->judge->sources[rules->source].catalog;
	struct gt_bound_metric *operand = gt_map_get(rules->operands, name, strlen(name));
	const struct gt_metric *metric = operand ? NULL : gt_catalog_find(catalog, name);

	if (!metric || metric->kind == GT_METRIC_CONSTANT)
		return operand;
	*gt_map_slot(&rules->operands, name, strlen(name)) = operand =
		gt_alloc(1, sizeof(*operand));
	if (gt_bind_metric(operand, rules->judge->run, rules->source, catalog, metric->name))
		operand->formula.unsupported = true;
	return operand;
}

static bool is_counted(const struct gt_bound_metric *operand)
{
	return operand && !operand->why_absent && !operand->formula.unsupported &&
	       operand->counter_count;
}

static gt_number value_of(const struct source_rules *rules, const struct gt_bound_metric *operand)
{
	struct gt_tally *tally = NULL;
	struct gt_value value = {.value = NAN};

	gt_tally_add(&tally, operand, &rules->judge->run->kernels.items[rules->launch->kernel],
		     rules->launch);
	gt_tally_value(tally, operand, &value);
	gt_tally_free(tally);
	return value.value;
}

/* In whichever pass it took longest. NAN if it has no time. */
static gt_number longest_ns(const struct source_rules *rules)
{
	const struct gt_launch *launch = rules->launch;
	gt_number ns = launch->duration_ns == GT_UNKNOWN ? NAN : (gt_number)launch->duration_ns;

	for (size_t i = 0; i < launch->reading_count && !isnan(ns); i++)
		if (launch->readings[i].counter == rules->rules.items[0].first->time_counter)
			ns = fmaxl(ns, launch->readings[i].value);
	return ns;
}

static bool find_launch_fact(const struct source_rules *rules, const char *name, gt_number *value)
{
	const struct gt_launch *launch = rules->launch;
	const struct gt_key *key =
		launch ? &rules->judge->run->kernels.items[launch->kernel].key : NULL;

	if (gt_same(name, "time"))
		*value = launch ? longest_ns(rules) : 0;
	else if (gt_same(name, "work_items"))
		*value = launch ? gt_volume_or_nan(key->work_items) : 0;
	else if (gt_same(name, "most_waves"))
		*value = launch ? gt_most_waves(rules->judge, key) : 0;
	else
		return false;
	return true;
}

static bool find_name(const void *context, const char *name, struct gt_bounds *found)
{
	struct source_rules *rules = (struct source_rules *)context;
	gt_number value = NAN;

	if (!find_launch_fact(rules, name, &value)) {
		const struct gt_bound_metric *operand = operand_of(rules, name);

		if (!rules->launch)
			rules->lacks_operand |=
				operand ? !is_counted(operand)
					: isnan(gt_fact(rules->evaluator.facts, name));
		if (!operand)
			return false;
		if (rules->launch)
			value = value_of(rules, operand);
	}
	*found = gt_exactly(isfinite(value) ? value : NAN, NULL);
	return true;
}

static bool is_broken(struct source_rules *rules, const struct gt_yaml *entry)
{
	struct gt_bounds inputs = {0};
	bool broken = true;

	GT_EACH(condition, gt_yaml_child(entry, "when")->children)
		broken = gt_evaluate_condition(&rules->evaluator, condition->text, &inputs) ==
				 GT_TRUE &&
			 broken;
	return broken;
}

static bool applies(struct source_rules *rules, const struct gt_yaml *entry)
{
	const struct gt_yaml *chips = gt_yaml_child(entry, "chips");

	if (chips && !gt_matches_any(chips, rules->evaluator.facts->chip))
		return false;
	GT_EACH(counter, rules->judge->run->counters)
		if (counter->source == rules->source &&
		    gt_matches_any(gt_yaml_child(entry, "unless_counted"), counter->name))
			return false;
	rules->lacks_operand = false;
	gt_evaluator_forget(&rules->evaluator);
	is_broken(rules, entry);
	return !rules->lacks_operand;
}

static void add_rule(struct source_rules *rules, const struct gt_yaml *entry)
{
	struct rule rule = {.entry = entry, .doubt = gt_doubt_of(gt_yaml_text(entry, "notice"))};

	GT_EACH(name, gt_yaml_child(entry, "doubts")->children) {
		const struct gt_bound_metric *doubted = operand_of(rules, name->text);

		if (!is_counted(doubted))
			continue;
		rule.first = rule.first ? rule.first : doubted;
		for (size_t i = 0; i < doubted->formula.inputs.count; i++)
			if (doubted->bindings[i].kind == GT_BIND_COUNTER)
				*GT_PUSH(rule.counters) = doubted->bindings[i].counter;
	}
	if (rule.first)
		*GT_PUSH(rules->rules) = rule;
}

/* Gives each counter that a rule reads a place among the extremes. */
static void place_extremes(struct gt_invariants *invariants, struct source_rules *rules,
			   const struct gt_yaml *entry)
{
	GT_AUTO_STRINGS struct gt_strings words = {0};

	GT_EACH(condition, gt_yaml_child(entry, "when")->children)
		gt_strings_split(&words, condition->text, " +-*/()<>");
	GT_EACH(word, words) {
		const struct gt_bound_metric *operand =
			gt_map_get(rules->operands, *word, strlen(*word));

		for (size_t i = 0; is_counted(operand) && i < operand->formula.inputs.count; i++)
			if (operand->bindings[i].kind == GT_BIND_COUNTER &&
			    !invariants->extreme_of[operand->bindings[i].counter])
				invariants->extreme_of[operand->bindings[i].counter] =
					rules->extreme_count++;
	}
}

struct gt_invariants *gt_invariants_open(const struct gt_judge *judge)
{
	const struct gt_run *run = judge->run;
	struct gt_invariants *invariants = gt_alloc(1, sizeof(*invariants));

	invariants->sources = gt_alloc(run->sources.count, sizeof(*invariants->sources));
	invariants->kernels = gt_alloc(run->kernels.count, sizeof(*invariants->kernels));
	invariants->extreme_of = gt_alloc(run->counters.count, sizeof(size_t));
	for (size_t source = 0; source < run->sources.count; source++) {
		struct source_rules *rules = &invariants->sources[source];
		const struct gt_caveat *state =
			gt_run_find_caveat(run, source, GT_UNKNOWN, NULL, false);

		*rules = (struct source_rules){.judge = judge,
					       .source = source,
					       .extreme_count = 1,
					       .evaluator = {.facts = &judge->sources[source].facts,
							     .find = find_name,
							     .context = rules}};
		/* A model counts no instruction for an empty kernel. */
		if (state && state->state == GT_SIMULATED)
			continue;
		GT_EACH(entry, gt_invariants_of("launches")->children) {
			if (!applies(rules, entry))
				continue;
			add_rule(rules, entry);
			place_extremes(invariants, rules, entry);
		}
	}
	return invariants;
}

static struct kernel_record *record_of(struct gt_invariants *invariants,
				       const struct source_rules *rules, size_t kernel)
{
	struct kernel_record *record = invariants->kernels[kernel];

	if (record)
		return record;
	record = gt_alloc(1, sizeof(*record) + rules->extreme_count * sizeof(struct extremes));
	for (size_t i = 0; i < rules->extreme_count; i++)
		record->extremes[i] = (struct extremes){INFINITY, -INFINITY};
	return invariants->kernels[kernel] = record;
}

static bool passes(struct extremes *extremes, gt_number value, bool widens)
{
	if (!(value < extremes->least || value > extremes->most))
		return false;
	if (widens)
		*extremes = (struct extremes){fminl(extremes->least, value),
					      fmaxl(extremes->most, value)};
	return true;
}

/* Whether the launch lies outside the extremes so far. With `widens`, they then take it in. */
static bool is_extreme(const struct gt_invariants *invariants, struct kernel_record *record,
		       const struct gt_launch *launch, bool widens)
{
	bool outside = passes(&record->extremes[0], (gt_number)launch->duration_ns, widens);

	for (size_t i = 0; i < launch->reading_count; i++) {
		size_t place = invariants->extreme_of[launch->readings[i].counter];

		if (place)
			outside |=
				passes(&record->extremes[place], launch->readings[i].value, widens);
	}
	return outside;
}

static void note_breach(struct gt_judge *judge, const struct source_rules *rules,
			const struct rule *rule, struct outcome *outcome)
{
	GT_AUTO_FREE char *why =
		gt_format("%s of %s %s", rule->first->name,
			  gt_scaled(value_of(rules, rule->first), rule->first->unit).text,
			  gt_yaml_text(rule->entry, "why"));

	if (!outcome->broken++)
		outcome->why = gt_strdup(why);
	GT_EACH(counter, rule->counters)
		outcome->is_past_limit |= !gt_runfile_doubt(judge->file, *counter, why);
}

void gt_judge_launch(struct gt_judge *judge, struct gt_invariants *invariants,
		     const struct gt_launch *launch)
{
	const struct gt_key *key = &judge->run->kernels.items[launch->kernel].key;
	struct source_rules *rules = &invariants->sources[key->source];
	bool holds = true;

	if (!rules->rules.count || key->kind != GT_KERNEL)
		return;

	struct kernel_record *record = record_of(invariants, rules, launch->kernel);

	if (record->launches++ >= ALWAYS_CHECKED && !is_extreme(invariants, record, launch, false))
		return;
	rules->launch = launch;
	gt_evaluator_forget(&rules->evaluator);
	GT_EACH(rule, rules->rules) {
		ptrdiff_t position = rule - rules->rules.items;

		if ((record->outcomes && record->outcomes[position].is_past_limit) ||
		    !is_broken(rules, rule->entry))
			continue;
		holds = false;
		if (!record->outcomes)
			record->outcomes = gt_alloc(rules->rules.count, sizeof(*record->outcomes));
		note_breach(judge, rules, rule, &record->outcomes[position]);
	}
	record->broken += !holds;
	if (holds)
		is_extreme(invariants, record, launch, true);
}

/* A fault that has a known cause already needs no second notice. */
static void conclude(struct gt_judge *judge, const struct rule *rule, int64_t kernel,
		     const struct outcome *outcome, const struct kernel_record *record)
{
	if (!outcome->broken || gt_has_suspect_input(judge->run, rule->first, kernel))
		return;
	if (outcome->is_past_limit || 2 * outcome->broken > record->launches) {
		GT_EACH(counter, rule->counters)
			gt_suspect(judge->run, rule->first->source, kernel,
				   judge->run->counters.items[*counter].name, outcome->why);
		gt_judge_doubt(judge, rule->doubt, kernel, outcome->why);
		return;
	}

	GT_AUTO_FREE char *why = gt_format(
		"%s (its row leaves out the impossible readings, in %s of %s counted launches)",
		outcome->why, gt_grouped((uint64_t)record->broken).text,
		gt_grouped((uint64_t)record->launches).text);

	gt_judge_doubt(judge, rule->doubt, kernel, why);
}

void gt_invariants_close(struct gt_judge *judge, struct gt_invariants *invariants)
{
	for (size_t kernel = 0; kernel < judge->run->kernels.count; kernel++) {
		struct kernel_record *record = invariants->kernels[kernel];
		const struct source_rules *rules =
			&invariants->sources[judge->run->kernels.items[kernel].key.source];

		for (size_t i = 0; record && record->outcomes && i < rules->rules.count; i++) {
			conclude(judge, &rules->rules.items[i], (int64_t)kernel,
				 &record->outcomes[i], record);
			free(record->outcomes[i].why);
		}
		if (record)
			free(record->outcomes);
		free(record);
	}
	for (size_t source = 0; source < judge->run->sources.count; source++) {
		struct source_rules *rules = &invariants->sources[source];

		GT_EACH(rule, rules->rules)
			free(rule->counters.items);
		free(rules->rules.items);
		gt_map_free(&rules->operands, free_operand);
		gt_evaluator_free(&rules->evaluator);
	}
	free(invariants->sources);
	free((void *)invariants->kernels);
	free(invariants->extreme_of);
	free(invariants);
}
