/* What names mean, in words: descriptions, traps, counterparts and the glossary. */
#ifndef GT_METRICS_MEANING_H
#define GT_METRICS_MEANING_H

#include "base/text.h"
#include "base/yaml.h"
#include "metrics/catalog.h"

/* data/meanings.yaml and data/glossary.yaml, which only `list` and `explain` need. */
struct gt_meanings {
	const struct gt_yaml *patterns, *glossary;
};

struct gt_term {
	const char *name, *vendor, *text;
	const char *also;        /* words by which people look for it, or NULL */
	const char *counterpart; /* the other vendor's term, or NULL */
};

struct gt_meanings gt_meanings_open(void);

/* Gives the metric a description if it has none and its name follows a pattern. */
void gt_meanings_describe(const struct gt_meanings *meanings, struct gt_catalog *catalog,
			  struct gt_metric *metric);
/* Adds the traps of a name on a chip, which may be NULL, to those that are there. */
void gt_meanings_traps(const struct gt_meanings *meanings, const char *name, const char *chip,
		       struct gt_strings *traps);
/* The like metric of the other vendor, where no portable metric joins the two; or NULL. */
const char *gt_meanings_counterpart(const struct gt_meanings *meanings, const char *name);

/* Counts from 0, and gives false past the last term. */
bool gt_glossary_at(const struct gt_meanings *meanings, size_t position, struct gt_term *term);
/* Whether the term is one of the words of the name, as EA is of TCC_EA0_RDREQ, in any case. */
bool gt_term_is_in(const struct gt_term *term, const char *name);
/* The vendor's memory path, drawn in text, or NULL. */
const char *gt_glossary_sketch(const struct gt_meanings *meanings, const char *vendor);

#endif
