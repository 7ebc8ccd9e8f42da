/* Every counter is explained, in words that the glossary has and with names that exist. */
#include <ctype.h>

#include "metrics/chips.h"
#include "metrics/definitions.h"
#include "metrics/formula.h"
#include "metrics/meaning.h"
#include "metrics/qualifiers.h"
#include "unit.h"

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const char *const amd_chips[] = {"gfx906",  "gfx908",  "gfx90a",  "gfx942",  "gfx950",
					"gfx1030", "gfx1100", "gfx1151", "gfx1201", "gfx1250"};

static struct gt_strings words_of(const char *text)
{
	struct gt_strings words = {0};

	for (const char *at = text; *at;) {
		size_t length = strspn(at, WORD_LETTERS);

		if (length)
			*GT_PUSH(words) = gt_strndup(at, length);
		at += length ? length : 1;
	}
	return words;
}

static bool is_capitals(const char *word)
{
	return strlen(word) > 1 && isupper((unsigned char)*word) &&
	       !strpbrk(word, "abcdefghijklmnopqrstuvwxyz");
}

static bool is_term(const struct gt_meanings *meanings, const char *word)
{
	static const char *const common[] = {"AMD", "GPU", "MI100", "MI200", "MI300", "MI350"};
	struct gt_term term;

	for (size_t i = 0; gt_glossary_at(meanings, i, &term); i++)
		if (gt_same(term.name, word))
			return true;
	return gt_word_index(common, GT_COUNT(common), word) >= 0;
}

/* A counter of any of the chips, or later words of the names of some, such as FULL_CSN. */
static bool is_name(const struct gt_catalogs *catalogs, const char *word)
{
	GT_AUTO_FREE char *piece = gt_format("_%s", word);

	GT_EACH(catalog, *catalogs)
		if (gt_catalog_find(*catalog, word))
			return true;
	GT_EACH(catalog, *catalogs)
		GT_EACH(metric, (*catalog)->metrics)
			if (strstr((*metric)->name, piece))
				return true;
	return false;
}

static void check_words(const struct gt_meanings *meanings, const struct gt_catalogs *catalogs,
			const char *name, const char *text)
{
	GT_AUTO_STRINGS struct gt_strings words = words_of(text);

	GT_EACH(word, words) {
		bool has_joint = isupper((unsigned char)**word) && strchr(*word, '_');

		if (has_joint ? !is_name(catalogs, *word)
			      : is_capitals(*word) && !is_term(meanings, *word))
			fail_msg("%s: nothing explains %s, in: %s", name, *word, text);
	}
}

TEST(amds_counters_say_what_they_count_and_how_to_read_them)
{
	const struct gt_meanings meanings = gt_meanings_open();
	GT_AUTO(gt_catalogs_close) struct gt_catalogs catalogs = {0};

	for (size_t i = 0; i < GT_COUNT(amd_chips); i++)
		*GT_PUSH(catalogs) = gt_catalog_open(amd_chips[i]);
	GT_EACH(catalog, catalogs)
		for (size_t i = 0; i < (*catalog)->metrics.count; i++) {
			const struct gt_metric *metric = (*catalog)->metrics.items[i];

			for (int aspect = 0; metric->event && aspect < GT_ASPECT_COUNT; aspect++) {
				GT_AUTO_FREE char *text = gt_meanings_aspect(
					&meanings, *catalog, metric, (enum gt_aspect)aspect);

				if (!text && aspect != GT_ASPECT_TRAP)
					fail_msg("%s lacks aspect %d", metric->name, aspect);
				check_words(&meanings, &catalogs, metric->name, gt_or(text, ""));
			}
		}
}

static void check_inputs(const struct gt_meanings *meanings, struct gt_catalog *catalog,
			 const char *name)
{
	GT_AUTO(gt_formula_free) struct gt_formula formula = {0};

	assert_int_equal(gt_formula_compile(&formula, catalog, name), 0);
	GT_EACH(input, formula.inputs)
		for (int aspect = 0; !input->metric && aspect < GT_ASPECT_TRAP; aspect++) {
			GT_AUTO_FREE char *text = gt_meanings_aspect(
				meanings, catalog, &(struct gt_metric){.name = input->name},
				(enum gt_aspect)aspect);

			if (!text)
				fail_msg("%s of %s lacks aspect %d", input->name, name, aspect);
		}
}

TEST(so_do_the_portable_metrics_and_nvidias_counters_behind_them)
{
	const struct gt_meanings meanings = gt_meanings_open();
	GT_AUTO_STRINGS struct gt_strings chips = {0};

	gt_chips_list(&chips, "nvidia");
	assert_true(chips.count > 20);
	GT_EACH(chip, chips) {
		GT_AUTO_CATALOG struct gt_catalog *catalog = gt_catalog_open(*chip);

		GT_EACH(metric, catalog->metrics) {
			GT_AUTO_FREE char *high =
				gt_meanings_aspect(&meanings, catalog, *metric, GT_ASPECT_HIGH);

			if ((*metric)->kind == GT_METRIC_PORTABLE && !high)
				fail_msg("%s does not say what a high value means",
					 (*metric)->name);
			check_inputs(&meanings, catalog, (*metric)->name);
		}
	}
}

TEST(the_glossary_has_the_qualifiers)
{
	const struct gt_meanings meanings = gt_meanings_open();

	for (size_t i = 0; i < GT_QUALIFIER_COUNT; i++)
		assert_true(is_term(&meanings, gt_qualifier_names[i]));
}

RUN_TESTS(CASE(amds_counters_say_what_they_count_and_how_to_read_them),
	  CASE(so_do_the_portable_metrics_and_nvidias_counters_behind_them),
	  CASE(the_glossary_has_the_qualifiers))
