#include "base/brief_names.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "base/names.h"

#define MOST_WORDS 3
#define SHORTEST_BASE 10

struct entry {
	const char *name;
	char **brief;
	struct gt_strings words; /* that were added to tell it apart */
};

static int by_brief(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = strcmp(*a->brief, *b->brief);

	return order ? order : (a->brief > b->brief) - (a->brief < b->brief);
}

/* Moves to the next word that is no namespace, and gives its length, or 0 at the end. */
static size_t next_word(const char **at)
{
	for (size_t length = 0;; *at += length) {
		while (**at && !isalnum((unsigned char)**at))
			++*at;
		for (length = 0; isalnum((unsigned char)(*at)[length]);)
			length++;
		if (!gt_starts_with(*at + length, "::"))
			return length;
	}
}

/* Counts, for each word, the names from the first on that have it with no name between. */
static struct gt_map *count_words(const struct entry *alike, size_t count)
{
	struct gt_map *counts = NULL;

	for (size_t i = 0; i < count; i++) {
		size_t length;

		for (const char *at = alike[i].name; (length = next_word(&at)); at += length) {
			void **slot = gt_map_slot(&counts, at, length);

			if (!*slot)
				*slot = gt_alloc(1, sizeof(size_t));
			*(size_t *)*slot += *(size_t *)*slot == i;
		}
	}
	return counts;
}

/* The first word that not all have. A type or an operation says more than a bare number does. */
static char *telling_word(const struct entry *entry, const struct gt_map *counts, size_t count)
{
	char *number = NULL;
	size_t length;

	for (const char *at = entry->name; (length = next_word(&at)); at += length) {
		const size_t *names = gt_map_get(counts, at, length);
		GT_AUTO_FREE char *word = gt_strndup(at, length);

		if (*names == count || gt_strings_find(&entry->words, word) >= 0)
			continue;
		if (word[strspn(word, "0123456789ul")]) {
			free(number);
			return gt_strdup(word);
		}
		number = number ? number : gt_strdup(word);
	}
	return number;
}

static void relabel(struct entry *entry, size_t columns)
{
	GT_AUTO_FREE char *joined = gt_strings_join(&entry->words, " ");
	GT_AUTO_FREE char *words = gt_fit(
		joined, columns > 2 * SHORTEST_BASE ? columns - SHORTEST_BASE - 3 : columns / 3);
	GT_AUTO_FREE char *base = gt_name_shorten(entry->name, columns - gt_columns(words) - 3);

	free(*entry->brief);
	*entry->brief = gt_format("%s [%s]", base, words);
}

/* The last resort is a number for each. */
static void tell_apart(struct entry *alike, size_t count, size_t columns, bool by_number)
{
	struct gt_map *counts = by_number ? NULL : count_words(alike, count);

	for (size_t i = 0; i < count; i++) {
		char *word = by_number ? gt_format("#%zu", (size_t)i + 1)
				       : telling_word(&alike[i], counts, count);

		if (!word)
			continue;
		*GT_PUSH(alike[i].words) = word;
		relabel(&alike[i], columns);
	}
	gt_map_free(&counts, free);
}

void gt_brief_names_settle(struct gt_brief_names *set, size_t columns)
{
	size_t count = set->names.count;
	GT_AUTO_FREE struct entry *entries = gt_alloc(count, sizeof(*entries));
	bool any_alike = count > 1 && columns > SHORTEST_BASE;

	gt_strings_free(&set->briefs);
	GT_EACH(name, set->names)
		*GT_PUSH(set->briefs) = gt_name_shorten(*name, columns);
	for (size_t i = 0; i < count; i++)
		entries[i] =
			(struct entry){.name = set->names.items[i], .brief = &set->briefs.items[i]};
	for (int round = 0; any_alike && round <= MOST_WORDS; round++) {
		qsort(entries, count, sizeof(*entries), by_brief);
		any_alike = false;
		for (size_t first = 0, end = 1; first < count; end++) {
			if (end < count && gt_same(*entries[end].brief, *entries[first].brief))
				continue;
			if (end - first > 1)
				tell_apart(entries + first, end - first, columns,
					   round == MOST_WORDS);
			any_alike |= end - first > 1;
			first = end;
		}
	}
	for (size_t i = 0; i < count; i++)
		gt_strings_free(&entries[i].words);
}

const char *gt_brief_name(struct gt_brief_names *set, const char *name)
{
	size_t position = gt_intern(&set->names, name);

	return position < set->briefs.count ? set->briefs.items[position] : name;
}

void gt_brief_names_free(struct gt_brief_names *set)
{
	gt_interner_free(&set->names);
	gt_strings_free(&set->briefs);
}
