#include "metrics/search.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

enum score {
	IN_DESCRIPTION = 100,
	INSIDE_NAME = 150,
	BY_GLOSSARY = 280,
	WORD_OF_NAME = 300,
	WHOLE_NAME = 2000,
	/* Less than the steps above, so that these only order like matches. */
	PORTABLE = 60,
	LONGEST_COUNTED = 39,
};

/* At the start of a word, where "miss" finds "misses" and not "permission". */
static bool starts_word(const char *text, const char *stem)
{
	for (const char *at = text; at && (at = strcasestr(at, stem)); at++)
		if (at == text || !isalnum((unsigned char)at[-1]) ||
		    (isupper((unsigned char)*at) && !isupper((unsigned char)at[-1])))
			return true;
	return false;
}

static char *stem_of(const char *word)
{
	char *stem = gt_strdup(word);
	/* The catalog lists lts__t_sectors, and not lts__t_sectors.sum. */
	size_t length = strstr(stem, "__") ? strcspn(stem, ".") : strlen(stem);

	stem[length] = '\0';
	gt_lowercase(stem);
	if (gt_ends_with(stem, "sses"))
		stem[length - 2] = '\0';
	else if (length > 3 && stem[length - 1] == 's' && stem[length - 2] != 's' &&
		 !strpbrk(stem, "_*"))
		stem[length - 1] = '\0';
	return stem;
}

struct gt_search gt_search_make(const struct gt_meanings *meanings, const struct gt_strings *words)
{
	struct gt_search search = {0};
	GT_AUTO_STRINGS struct gt_strings parted = {0};
	struct gt_term term;

	GT_EACH(word, *words)
		gt_strings_split(&parted, *word, " \t,");
	GT_EACH(text, parted) {
		struct gt_search_word *word = GT_PUSH(search.words);

		word->stem = stem_of(*text);
		for (size_t i = 0; gt_glossary_at(meanings, i, &term); i++)
			if (starts_word(term.also, word->stem))
				*GT_PUSH(word->terms) = term;
	}
	return search;
}

static int score_word(const struct gt_search_word *word, const struct gt_metric *metric)
{
	const char *name = metric->name, *stem = word->stem;
	size_t length = strlen(stem);

	if (strpbrk(stem, "*?"))
		return fnmatch(stem, name, FNM_CASEFOLD) ? 0 : WORD_OF_NAME;
	if (!strncasecmp(name, stem, length) &&
	    (!name[length] || !strcasecmp(name + length, "s") || !strcasecmp(name + length, "es")))
		return WHOLE_NAME;
	if (starts_word(name, stem))
		return WORD_OF_NAME;
	GT_EACH(term, word->terms)
		if (gt_term_is_in(term, name))
			return starts_word(metric->description, stem) ? BY_GLOSSARY : INSIDE_NAME;
	if (strcasestr(name, stem))
		return IN_DESCRIPTION;
	return starts_word(metric->description, stem) ? IN_DESCRIPTION : 0;
}

int gt_search_score(const struct gt_search *search, const struct gt_metric *metric)
{
	int length = (int)strnlen(metric->name, LONGEST_COUNTED);
	int total = 1 + (metric->kind == GT_METRIC_PORTABLE ? PORTABLE : 0);

	GT_EACH(word, search->words) {
		int score = score_word(word, metric);

		if (!score)
			return 0;
		total += score + (word == search->words.items ? LONGEST_COUNTED - length : 0);
	}
	return total;
}

void gt_search_free(struct gt_search *search)
{
	GT_EACH(word, search->words) {
		free(word->stem);
		free(word->terms.items);
	}
	free(search->words.items);
}
