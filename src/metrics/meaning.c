#include "metrics/meaning.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "metrics/expression.h"

#define MOST_STARS 4

struct capture {
	const char *start;
	size_t length;
};

struct gt_meanings gt_meanings_open(void)
{
	return (struct gt_meanings){.patterns = gt_data_yaml("meanings.yaml"),
				    .glossary = gt_data_yaml("glossary.yaml")};
}

/* A star takes as little as it can, which may be nothing. */
static bool match(const char *pattern, const char *name, struct capture *captures)
{
	for (; *pattern && *pattern != '*'; pattern++, name++)
		if (*pattern != *name)
			return false;
	if (!*pattern)
		return !*name;
	for (size_t length = 0; !length || name[length - 1]; length++) {
		*captures = (struct capture){name, length};
		if (match(pattern + 1, name + length, captures + 1))
			return true;
	}
	return false;
}

/* $1 is what the first star took, in the words of the `words` map if that has it. */
static char *fill(const struct gt_meanings *meanings, const char *template,
		  const struct capture *captures)
{
	struct gt_text text = {0};

	for (const char *at = template; *at; at++) {
		if (*at != '$') {
			gt_text_append(&text, at, 1);
			continue;
		}

		const struct capture *capture = &captures[*++at - '1'];
		GT_AUTO_FREE char *word = gt_strndup(capture->start, capture->length);
		const char *words = gt_yaml_text(gt_yaml_child(meanings->patterns, "words"), word);

		gt_text_add(&text, "%s", words ? words : word);
	}
	if (text.length)
		*text.data = (char)toupper((unsigned char)*text.data);
	return gt_text_take(&text);
}

static char *from_patterns(const struct gt_meanings *meanings, const char *name)
{
	struct capture captures[MOST_STARS];

	GT_EACH(entry, gt_yaml_child(meanings->patterns, "descriptions")->children)
		if (match(entry->key, name, captures))
			return fill(meanings, entry->text, captures);
	return NULL;
}

/* For a name that only stands for, reduces or slices another. */
static char *from_formula(const struct gt_meanings *meanings, struct gt_catalog *catalog,
			  const struct gt_metric *metric)
{
	static const char *const reductions[GT_REDUCTION_COUNT] = {
		" Summed over the instances.", " The mean of the instances.",
		" The least of the instances.", " The most of the instances."};
	struct gt_node *tree = metric->formula ? gt_expression_parse(metric->formula) : NULL;
	const struct gt_node *inner = tree && tree->left && !tree->right ? tree->left : tree;
	const char *name = inner ? inner->name : metric->accumulates;
	struct gt_metric *base = name ? gt_catalog_find(catalog, name) : NULL;
	const char *ending = " Of the chosen instances alone.";

	if (!tree)
		ending = " Added up over the clocks.";
	else if (tree->kind == GT_NODE_REDUCE)
		ending = reductions[tree->reduction];
	else if (tree == inner)
		ending = "";
	gt_expression_free(tree);
	if (base && !base->foreign)
		gt_meanings_describe(meanings, catalog, base);
	return base && base->description ? gt_format("%s%s", base->description, ending) : NULL;
}

void gt_meanings_describe(const struct gt_meanings *meanings, struct gt_catalog *catalog,
			  struct gt_metric *metric)
{
	if (metric->description)
		return;
	/* Set first, so that a formula that leads back here ends. */
	metric->description = gt_strdup("");

	char *text = from_formula(meanings, catalog, metric);

	free(metric->description);
	metric->description = text ? text : from_patterns(meanings, metric->name);
}

static bool lists(const struct gt_yaml *patterns, const char *name)
{
	for (size_t i = 0; name && i < patterns->children.count; i++)
		if (fnmatch(patterns->children.items[i].text, name, 0) == 0)
			return true;
	return false;
}

void gt_meanings_traps(const struct gt_meanings *meanings, const char *name, const char *chip,
		       struct gt_strings *traps)
{
	GT_EACH(trap, gt_yaml_child(meanings->patterns, "traps")->children) {
		const struct gt_yaml *chips = gt_yaml_child(trap, "chips");

		if (lists(gt_yaml_child(trap, "names"), name) && (!chips || lists(chips, chip)))
			gt_strings_intern(traps, gt_yaml_text(trap, "text"));
	}
}

const char *gt_meanings_counterpart(const struct gt_meanings *meanings, const char *name)
{
	GT_EACH(pair, gt_yaml_child(meanings->patterns, "counterparts")->children) {
		size_t base = strcspn(name, ".");

		if (gt_same(pair->key, name))
			return pair->text;
		if (strncmp(pair->text, name, base) == 0 && pair->text[base] == '.')
			return pair->key;
	}
	return NULL;
}

bool gt_glossary_at(const struct gt_meanings *meanings, size_t position, struct gt_term *term)
{
	GT_EACH(vendor, gt_yaml_child(meanings->glossary, "terms")->children) {
		if (position >= vendor->children.count) {
			position -= vendor->children.count;
			continue;
		}

		const struct gt_yaml *entry = &vendor->children.items[position];

		*term = (struct gt_term){
			entry->key, gt_same(vendor->key, "both") ? NULL : vendor->key,
			entry->text ? entry->text : gt_yaml_text(entry, "text"),
			gt_yaml_text(entry, "also"), gt_yaml_text(entry, "counterpart")};
		return true;
	}
	return false;
}

bool gt_term_is_in(const struct gt_term *term, const char *name)
{
	size_t length = strlen(term->name);

	for (const char *at = name; (at = strcasestr(at, term->name)); at++)
		if ((at == name || !isalnum((unsigned char)at[-1])) &&
		    !isalpha((unsigned char)at[length + strspn(at + length, "0123456789")]) &&
		    !(isdigit((unsigned char)at[length - 1]) && isdigit((unsigned char)at[length])))
			return true;
	return false;
}

const char *gt_glossary_sketch(const struct gt_meanings *meanings, const char *vendor)
{
	return gt_yaml_text(gt_yaml_child(meanings->glossary, "sketches"), vendor);
}
