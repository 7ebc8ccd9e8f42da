/* What names mean, in words: descriptions, traps, counterparts and the glossary. */
#ifndef GT_METRICS_MEANING_H
#define GT_METRICS_MEANING_H

#include "base/text.h"
#include "base/yaml.h"
#include "metrics/catalog.h"

/* data/meanings.yaml, data/meanings/ and data/glossary.yaml. */
struct gt_meanings {
	const struct gt_yaml *patterns, *glossary, *files[16];
	size_t file_count;
};

enum gt_aspect {
	GT_ASPECT_IS,   /* what is counted */
	GT_ASPECT_PER,  /* what to divide it by */
	GT_ASPECT_HIGH, /* what a high value points to */
	GT_ASPECT_TRAP,
	GT_ASPECT_COUNT
};

struct gt_term {
	const char *name, *vendor, *text;
	const char *also;        /* words by which people look for it, or NULL */
	const char *counterpart; /* the other vendor's term, or NULL */
};

struct gt_meanings gt_meanings_open(void);

/* Gives the metric our description, if it has none or only a terse one of its vendor's. */
void gt_meanings_describe(const struct gt_meanings *meanings, struct gt_catalog *catalog,
			  struct gt_metric *metric);
/* Of the metric, or of the one that it only sums or renames. The caller frees it. May be NULL. */
char *gt_meanings_aspect(const struct gt_meanings *meanings, struct gt_catalog *catalog,
			 const struct gt_metric *metric, enum gt_aspect aspect);
/* Adds the traps of a name on a chip, which may be NULL, to those that are there. */
void gt_meanings_traps(const struct gt_meanings *meanings, const char *name, const char *chip,
		       struct gt_strings *traps);
/* The like metric of the other vendor, where no portable metric joins the two; or NULL. */
const char *gt_meanings_counterpart(const struct gt_meanings *meanings, const char *name);

/* Counts from 0, and gives false past the last term. */
bool gt_glossary_at(const struct gt_meanings *meanings, size_t position, struct gt_term *term);
/* Whether the term is one of the words of the name, as EA is of TCC_EA0_RDREQ, in any case. */
bool gt_term_is_in(const struct gt_term *term, const char *name);
/* Whether prose, which may be NULL, has the term or its plural as a word. */
bool gt_term_is_used(const struct gt_term *term, const char *text);
/* The vendor's memory path, drawn in text, or NULL. */
const char *gt_glossary_sketch(const struct gt_meanings *meanings, const char *vendor);

#endif
