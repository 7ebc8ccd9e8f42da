#include "analysis/advice.h"

#include <math.h>
#include <string.h>

#define DATA_FILE "advice.yaml"

void gt_advice_prepare(struct gt_view *view)
{
	if (view->unlisted.count || (view->by != GT_BY_SHAPE && view->by != GT_BY_KERNEL))
		return;

	const struct gt_yaml *data = gt_data_yaml(DATA_FILE);

	GT_EACH(metric, gt_yaml_child(data, "metrics")->children)
		gt_strings_add(&view->unlisted, metric->text);
}

static bool find_row_fact(const struct gt_row *row, const char *name, struct gt_bounds *found)
{
	const struct {
		const char *name;
		gt_number value;
		const char *unit;
	} facts[] = {
		{"time", row->time.state < GT_SUSPECT ? row->time.median : NAN, "ns"},
		{"launches", row->launches, NULL},
		{"launches_in_graphs", row->launches_in_graphs, NULL},
		{"work_items", gt_volume_or_nan(row->work_items), NULL},
		{"group_size", gt_volume_or_nan(row->group_size), NULL},
		{"registers", row->registers, NULL},
		{"shared_bytes", row->shared_bytes, "bytes"},
		{"scratch_bytes", row->scratch_bytes, "bytes"},
	};

	for (size_t i = 0; i < GT_COUNT(facts); i++) {
		if (gt_same(facts[i].name, name)) {
			*found = gt_exactly(facts[i].value, facts[i].unit);
			return true;
		}
	}
	return false;
}

/* A ratio with nothing to divide by, such as the bytes for each of no loads, accuses nobody. */
static struct gt_bounds of_metric(const struct gt_value *value, size_t position)
{
	struct gt_bounds bounds =
		gt_exactly(value->state == GT_UNDEFINED ? 0 : value->value, value->unit);

	if (value->state < GT_UNDEFINED)
		bounds.state = value->state;
	else if (value->state == GT_SUSPECT || value->state == GT_NOT_COLLECTED)
		bounds = (struct gt_bounds){.high = INFINITY, .wanted = UINT64_C(1) << position};
	return bounds;
}

static bool find_in_row(const void *context, const char *name, struct gt_bounds *found)
{
	const struct gt_advisor *advisor = context;
	const struct gt_yaml *metrics = gt_yaml_child(advisor->data, "metrics");

	for (size_t i = 0; i < metrics->children.count; i++) {
		if (gt_same(metrics->children.items[i].text, name)) {
			*found = of_metric(
				&advisor->row->values[advisor->summary->columns.count + i], i);
			return true;
		}
	}
	return find_row_fact(advisor->row, name, found);
}

struct gt_advisor *gt_advisor_open(const struct gt_summary *summary)
{
	if (!summary->view->unlisted.count)
		return NULL;

	struct gt_advisor *advisor = gt_alloc(1, sizeof(*advisor));

	advisor->data = gt_data_yaml(DATA_FILE);
	advisor->summary = summary;
	advisor->evaluator = (struct gt_evaluator){
		.facts = &advisor->facts, .find = find_in_row, .context = advisor};
	return advisor;
}

/* Of `most`, the largest that is known is worth quoting. Any other unknown drops the sentence. */
static void add_sentence(struct gt_text *text, struct gt_evaluator *evaluator, const char *sentence)
{
	GT_AUTO_TEXT struct gt_text filled = {0};
	bool known = true;

	for (const char *open; known && (open = strchr(sentence, '{'));) {
		GT_AUTO_FREE char *name = gt_strndup(open + 1, strcspn(open + 1, "}"));
		struct gt_bounds value = gt_evaluate(evaluator, name);

		known = value.low == value.high || value.low > 0;
		gt_text_add(&filled, "%.*s%s", (int)(open - sentence), sentence,
			    gt_scaled(value.low, value.unit).text);
		sentence = open + strlen(name) + 2;
	}
	gt_text_add(&filled, "%s", sentence);
	if (known)
		gt_text_add(text, "%s%s", text->length ? " " : "", filled.data);
}

static void add_verdict(struct gt_advisor *advisor, const struct gt_yaml *rule, enum gt_state state)
{
	gt_number gain = gt_evaluate(&advisor->evaluator, gt_yaml_text(rule, "gain")).high;
	bool is_limit = gt_same(gt_yaml_text(rule, "kind"), "limit");
	struct gt_text because = {0};

	GT_EACH(sentence, gt_yaml_child(rule, "because")->children)
		add_sentence(&because, &advisor->evaluator, sentence->text);
	*GT_PUSH(advisor->advice.verdicts) = (struct gt_advice_item){
		.rule = rule->key,
		.title = gt_yaml_text(rule, "title"),
		.remedy = gt_yaml_text(rule, "try"),
		.is_limit = is_limit,
		.because = gt_text_take(&because),
		.state = state,
		.gain = gain < 100 ? gain : NAN,
		.short_of = gt_yaml_text(rule, "short_of"),
	};
	advisor->advice.has_limit |= is_limit;
}

static bool is_excused(struct gt_evaluator *evaluator, const struct gt_yaml *excuses)
{
	struct gt_bounds inputs = {0};

	for (size_t i = 0; excuses && i < excuses->children.count; i++)
		if (gt_evaluate_condition(evaluator, excuses->children.items[i].text, &inputs) ==
		    GT_TRUE)
			return true;
	return false;
}

/* Gives the metrics that would decide a rule that is open, as bits. */
static uint64_t judge(struct gt_advisor *advisor, const struct gt_yaml *rule)
{
	enum gt_state state = GT_MEASURED;
	uint64_t wanted = 0;

	if (is_excused(&advisor->evaluator, gt_yaml_child(rule, "unless")))
		return 0;
	GT_EACH(condition, gt_yaml_child(rule, "when")->children) {
		struct gt_bounds inputs = {0};
		enum gt_truth truth =
			gt_evaluate_condition(&advisor->evaluator, condition->text, &inputs);

		/* No option brings what the device cannot give. */
		if (truth == GT_FALSE || (truth == GT_UNDECIDED && !inputs.wanted))
			return 0;
		wanted |= truth == GT_UNDECIDED ? inputs.wanted : 0;
		state = inputs.state > state ? inputs.state : state;
	}
	if (wanted)
		gt_strings_add(&advisor->advice.undecided, rule->key);
	else
		add_verdict(advisor, rule, state);
	return wanted;
}

static void clear(struct gt_advice *advice)
{
	GT_EACH(verdict, advice->verdicts)
		free(verdict->because);
	free(advice->verdicts.items);
	gt_strings_free(&advice->undecided);
	gt_strings_free(&advice->wanted);
	*advice = (struct gt_advice){0};
}

const struct gt_advice *gt_advise(struct gt_advisor *advisor, const struct gt_row *row)
{
	const struct gt_yaml *metrics = gt_yaml_child(advisor->data, "metrics");
	uint64_t wanted = 0;

	clear(&advisor->advice);
	/* A blend of variants describes no launch. */
	advisor->row = row->variant_count ? row->variants : row;
	advisor->facts =
		gt_facts_of(row->device, &advisor->summary->run->sources.items[row->source]);
	advisor->facts.more = advisor->data;
	gt_evaluator_forget(&advisor->evaluator);
	GT_EACH(rule, gt_yaml_child(advisor->data, "rules")->children)
		if (row->kind == GT_KERNEL)
			wanted |= judge(advisor, rule);
	for (size_t i = 0; i < metrics->children.count; i++)
		if (wanted >> i & 1)
			gt_strings_add(&advisor->advice.wanted, metrics->children.items[i].text);
	return &advisor->advice;
}

gt_number gt_advisor_quantity(struct gt_advisor *advisor, const char *name)
{
	struct gt_bounds value = gt_evaluate(&advisor->evaluator, name);

	return value.low == value.high ? value.low : NAN;
}

void gt_advisor_close(struct gt_advisor *advisor)
{
	if (!advisor)
		return;
	clear(&advisor->advice);
	gt_evaluator_free(&advisor->evaluator);
	free(advisor);
}
