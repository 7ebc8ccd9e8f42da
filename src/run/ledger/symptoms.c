#include "run/ledger/symptoms.h"

#include <string.h>

static const struct symptom {
	const char *words, *condition;
	const char *endings; /* in the text of a run's ending; none if the words are too general to
				recall by */
} symptoms[] = {
	{"hang hangs hanging hung stuck freeze freezes froze deadlock deadlocks",
	 "ending IN ('timeout', 'stall')", "--timeout --stall"},
	{"segfault segfaults", "outcome LIKE '%SIGSEGV'", "SIGSEGV"},
	{"abort aborts aborted", "outcome LIKE '%SIGABRT'", "SIGABRT"},
	{"crash crashes crashed", "ending = 'signal'", ""},
};

static bool has_word(const char *words, const char *word)
{
	GT_AUTO_STRINGS struct gt_strings list = {0};

	gt_strings_split(&list, words, " ");
	return gt_strings_find(&list, word) >= 0;
}

const char *gt_symptom_condition(const char *word)
{
	GT_AUTO_FREE char *lower = gt_strdup(word);

	gt_lowercase(lower);
	for (size_t i = 0; i < GT_COUNT(symptoms); i++)
		if (has_word(symptoms[i].words, lower))
			return symptoms[i].condition;
	return NULL;
}

struct gt_strings gt_symptoms_of(const struct gt_run *run)
{
	GT_AUTO_FREE char *ending = gt_run_ending_text(run);
	const char *cause = strrchr(ending, ' ') + 1;
	struct gt_strings words = {0};

	if (gt_starts_with(cause, "SIG") || gt_starts_with(cause, "--"))
		gt_strings_add(&words, cause);
	for (size_t i = 0; i < GT_COUNT(symptoms); i++)
		if (has_word(symptoms[i].endings, cause))
			gt_strings_split(&words, symptoms[i].words, " ");
	GT_EACH(notice, run->notices)
		if (notice->level == GT_ERROR && strchr(notice->code, '-'))
			gt_strings_intern(&words, notice->code);
	return words;
}
