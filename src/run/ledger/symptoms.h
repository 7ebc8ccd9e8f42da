/* People's words for how a run ended, which are not those of its entry. */
#ifndef GT_RUN_LEDGER_SYMPTOMS_H
#define GT_RUN_LEDGER_SYMPTOMS_H

#include "run/model.h"

/* The SQL condition on the entries of runs that `word`, such as "hang", describes; or NULL. */
const char *gt_symptom_condition(const char *word);
/* The words by which a note would name what went wrong in this run. */
struct gt_strings gt_symptoms_of(const struct gt_run *run);

#endif
