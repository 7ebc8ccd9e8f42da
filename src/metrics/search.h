/* How well a metric answers the words that someone typed. */
#ifndef GT_METRICS_SEARCH_H
#define GT_METRICS_SEARCH_H

#include "metrics/meaning.h"

/* A word, and the glossary's terms that it may stand for. */
struct gt_search_word {
	char *stem;
	GT_ARRAY(struct gt_term) terms;
};

struct gt_search {
	GT_ARRAY(struct gt_search_word) words;
};

/* The meanings must outlive the search. */
struct gt_search gt_search_make(const struct gt_meanings *meanings, const struct gt_strings *words);
/* Higher is better, and 0 means that one of the words is nowhere. With no words all score alike. */
int gt_search_score(const struct gt_search *search, const struct gt_metric *metric);
void gt_search_free(struct gt_search *search);

#endif
