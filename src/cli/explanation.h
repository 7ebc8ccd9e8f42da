/* What `explain` says of one name: labelled paragraphs, which become text or JSON. */
#ifndef GT_CLI_EXPLANATION_H
#define GT_CLI_EXPLANATION_H

#include "backends/catalog_set.h"
#include "metrics/meaning.h"

struct gt_explanation {
	const char *name, *kind, *unit, *block, *chip, *description; /* borrowed; any may be NULL */
	const char *sketch;
	char *instances, *unsupported, *divide_by, *high;
	unsigned qualifiers;
	int64_t passes; /* or GT_UNKNOWN */
	struct gt_strings formulas, counters, counterparts, traps, terms;
	struct gt_strings inputs;  /* what each counter of a formula counts */
	struct gt_strings related; /* terms of the glossary that the prose uses */
};

/* The metric is of the chip at `position`. A portable catalog gets every chip's formula. */
int gt_explain_metric(struct gt_explanation *explanation, struct gt_catalog_set *catalogs,
		      size_t position, const struct gt_meanings *meanings, const char *name);
/* False when the glossary has no such term. */
bool gt_explain_term(struct gt_explanation *explanation, const struct gt_meanings *meanings,
		     const char *name);
void gt_explanation_free(struct gt_explanation *explanation);

#endif
