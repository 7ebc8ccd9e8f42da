#include "metrics/meaning.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/data.h"
#include "metrics/expression.h"

#define MOST_STARS 4
/* Of names that only stand for the next. It ends a circle. */
#define LONGEST_CHAIN 8

static const char *const aspect_keys[GT_ASPECT_COUNT] = {"is", "per", "high", "trap"};

struct span {
	const char *start;
	size_t length;
};

/* An entry of data/meanings/, and what the stars of its pattern took. */
struct found {
	const struct gt_yaml *file, *entry;
	struct span captures[MOST_STARS];
};

struct gt_meanings gt_meanings_open(void)
{
	struct gt_meanings meanings = {.patterns = gt_data_yaml("meanings.yaml"),
				       .glossary = gt_data_yaml("glossary.yaml")};

	for (const struct gt_data_file *file = gt_data_files; file->path; file++)
		if (gt_starts_with(file->path, "meanings/") &&
		    meanings.file_count < GT_COUNT(meanings.files))
			meanings.files[meanings.file_count++] = gt_data_yaml(file->path);
	return meanings;
}

/* The pattern ends at a blank, and the name at its suffix. A star takes as little as it can. */
static bool match(const char *pattern, const char *name, struct span *captures)
{
	for (; *pattern && *pattern != ' ' && *pattern != '*'; pattern++, name++)
		if (*pattern != *name)
			return false;
	if (*pattern != '*')
		return !*name || *name == '.';
	for (size_t length = 0, most = strcspn(name, "."); length <= most; length++) {
		*captures = (struct span){name, length};
		if (match(pattern + 1, name + length, captures + 1))
			return true;
	}
	return false;
}

static bool match_any(const char *patterns, const char *name, struct span *captures)
{
	for (const char *at = patterns; at; at = strchr(at, ' '))
		if (match(at += *at == ' ', name, captures))
			return true;
	return false;
}

/* A file with no vendor is for the portable metrics. */
static struct found find_entry(const struct gt_meanings *meanings, const char *vendor,
			       const char *name)
{
	struct found found = {0};

	for (size_t i = 0; i < meanings->file_count; i++) {
		const char *own = gt_yaml_text(meanings->files[i], "vendor");

		if (own && vendor && !gt_same(own, vendor))
			continue;
		found.file = meanings->files[i];

		const struct gt_yaml *entries = gt_yaml_child(found.file, "entries");

		GT_EACH(entry, entries->children)
			if (match_any(entry->key, name, found.captures)) {
				found.entry = entry;
				return found;
			}
	}
	return found;
}

/* data/meanings.yaml says what a template may hold. Accepts NULL. */
static char *fill(const struct gt_meanings *meanings, const char *template,
		  const struct span *captures, const struct gt_metric *metric)
{
	struct gt_text text = {0};

	if (!template)
		return NULL;
	for (const char *at = template; *at; at++) {
		if (gt_starts_with(at, "$B")) {
			gt_text_add(&text, "%.*s", (int)strcspn(metric->name, "_"), metric->name);
			at++;
		} else if (strchr("$%", *at) && at[1] > '0' && at[1] <= '0' + MOST_STARS) {
			const struct span *capture = &captures[at[1] - '1'];
			GT_AUTO_FREE char *word = gt_strndup(capture->start, capture->length);
			const char *words =
				gt_yaml_text(gt_yaml_child(meanings->patterns, "words"), word);

			gt_text_add(&text, "%s", *at++ == '$' && words ? words : word);
		} else {
			gt_text_append(&text, at, 1);
		}
	}
	if (text.length && *template == '$')
		*text.data = (char)toupper((unsigned char)*text.data);
	return gt_text_take(&text);
}

/* The metric that this one only stands for, reduces or slices, and the words for that; or NULL. */
static struct gt_metric *base_of(struct gt_catalog *catalog, const struct gt_metric *metric,
				 const char **ending)
{
	static const char *const reductions[GT_REDUCTION_COUNT] = {
		" Summed over the instances.", " The mean of the instances.",
		" The least of the instances.", " The most of the instances."};
	struct gt_node *tree = metric->formula ? gt_expression_parse(metric->formula) : NULL;
	const struct gt_node *inner = tree && tree->left && !tree->right ? tree->left : tree;
	const char *name = inner ? inner->name : metric->accumulates;
	struct gt_metric *base = name ? gt_catalog_find(catalog, name) : NULL;

	if (!tree)
		*ending = " Added up over the clocks.";
	else if (tree->kind == GT_NODE_REDUCE)
		*ending = reductions[tree->reduction];
	else
		*ending = tree == inner ? "" : " Of the chosen instances alone.";
	gt_expression_free(tree);
	return base;
}

char *gt_meanings_aspect(const struct gt_meanings *meanings, struct gt_catalog *catalog,
			 const struct gt_metric *metric, enum gt_aspect aspect)
{
	const char *ending;

	for (int step = 0; step < LONGEST_CHAIN && metric->kind != GT_METRIC_PORTABLE; step++) {
		const struct gt_metric *base = base_of(catalog, metric, &ending);

		if (!base)
			break;
		metric = base;
	}
	/* A pattern may fit a name that it was not written for. */
	if (metric->foreign)
		return NULL;

	struct found found = find_entry(meanings, catalog->vendor, metric->name);

	return fill(meanings, gt_yaml_text(found.entry, aspect_keys[aspect]), found.captures,
		    metric);
}

static char *from_base(const struct gt_meanings *meanings, struct gt_catalog *catalog,
		       const struct gt_metric *metric)
{
	const char *ending;
	struct gt_metric *base = base_of(catalog, metric, &ending);

	if (base && !base->foreign)
		gt_meanings_describe(meanings, catalog, base);
	return base && base->description ? gt_format("%s%s", base->description, ending) : NULL;
}

void gt_meanings_describe(const struct gt_meanings *meanings, struct gt_catalog *catalog,
			  struct gt_metric *metric)
{
	if (metric->description && (metric->kind != GT_METRIC_COUNTER || metric->foreign))
		return;

	struct found found = find_entry(meanings, catalog->vendor, metric->name);
	GT_AUTO_FREE char *own =
		fill(meanings, gt_yaml_text(found.entry, aspect_keys[GT_ASPECT_IS]), found.captures,
		     metric);

	if (metric->description) {
		/* Callers may hold the text from an earlier call. */
		if (own && gt_yaml_text(found.file, "replaces_descriptions") &&
		    !gt_same(own, metric->description))
			gt_set_text(&metric->description, own);
		return;
	}
	/* Set first, so that a formula that leads back here ends. */
	metric->description = gt_strdup("");

	GT_AUTO_FREE char *inherited = from_base(meanings, catalog, metric);

	gt_set_text(&metric->description, gt_or(inherited, own));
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

bool gt_term_is_used(const struct gt_term *term, const char *text)
{
	size_t length = strlen(term->name);

	for (const char *at = text; at && (at = strstr(at, term->name)); at++) {
		char after = at[length + (at[length] == 's')];

		if ((at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_')) &&
		    !isalnum((unsigned char)after) && after != '_')
			return true;
	}
	return false;
}

const char *gt_glossary_sketch(const struct gt_meanings *meanings, const char *vendor)
{
	return gt_yaml_text(gt_yaml_child(meanings->glossary, "sketches"), vendor);
}
