/* Names in another letter case, as the catalog spells them. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/map.h"
#include "formats/in/sink.h"
#include "metrics/catalog.h"
#include "metrics/definitions.h"

static char *lower(char *text)
{
	for (char *at = text; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return text;
}

static char *key_of(const struct gt_sink *sink, const char *name, size_t length)
{
	return lower(gt_format("%s:%.*s", sink->file.vendor, (int)length, name));
}

static const char *known(const struct gt_sink *sink, const char *name, size_t length)
{
	GT_AUTO_FREE char *key = key_of(sink, name, length);
	const char *spelling = gt_map_get(sink->names.spellings, key, strlen(key));

	return spelling && strlen(spelling) == length ? spelling : NULL;
}

/* Where only case tells two apart, as LDSBankConflict and LdsBankConflict, neither is guessed. */
static void learn(struct gt_sink *sink, const char *name)
{
	GT_AUTO_FREE char *key = key_of(sink, name, strlen(name));
	void **slot = gt_map_slot(&sink->names.spellings, key, strlen(key));

	if (!*slot)
		*slot = gt_strdup(name);
	else if (!gt_same(*slot, name))
		*(char *)*slot = '\0';
}

/* Without its vendor's library, a catalog may know a counter only from a formula. */
static void learn_inputs(struct gt_sink *sink, struct gt_catalog *catalog, const char *formula)
{
	GT_AUTO_STRINGS struct gt_strings words = {0};

	gt_strings_split(&words, gt_or(formula, ""), " +-*/(),");
	GT_EACH(word, words)
		if (strchr(*word, '_') && !gt_map_get(catalog->by_name, *word, strlen(*word)))
			learn(sink, *word);
}

/* The empty name marks the vendor as done. Faulty data is reported when the run is described. */
static void learn_vendor(struct gt_sink *sink)
{
	struct gt_catalog *catalog = gt_catalog_open(gt_any_chip(sink->file.vendor));

	learn(sink, "");
	for (size_t i = 0; catalog && i < catalog->metrics.count; i++) {
		const struct gt_metric *metric = catalog->metrics.items[i];

		if (metric->kind == GT_METRIC_COUNTER || metric->kind == GT_METRIC_DERIVED)
			learn(sink, metric->name);
		if (metric->kind != GT_METRIC_PORTABLE)
			continue;
		learn_inputs(sink, catalog, metric->formula);
		GT_EACH(fallback, metric->fallbacks)
			learn_inputs(sink, catalog, fallback->formula);
	}
	gt_catalog_close(catalog);
	if (!gt_same(sink->file.vendor, "nvidia"))
		return;
	GT_EACH(label, gt_yaml_child(sink->facts, "labels")->children)
		learn(sink, label->key);
	GT_EACH(attribute, gt_yaml_child(sink->facts, "attributes")->children)
		learn(sink, attribute->key);
}

/* NAME_sum and the like, which the catalog makes on demand. */
static void respell_ending(const struct gt_sink *sink, char *name)
{
	static const char *const endings[] = {"_sum", "_avr", "_min", "_max", "_ACCUM"};
	char *joint = strrchr(name, '_');
	const char *base = joint ? known(sink, name, (size_t)(joint - name)) : NULL;

	for (size_t i = 0; base && i < GT_COUNT(endings); i++)
		if (!strcasecmp(joint, endings[i])) {
			memcpy(name, base, (size_t)(joint - name));
			memcpy(joint, endings[i], strlen(endings[i]));
		}
}

/* NVIDIA's counters are too many to list, but none is in capitals. Labels have no underscore. */
static bool is_capitalised(const struct gt_sink *sink, const char *name)
{
	return gt_same(sink->file.vendor, "nvidia") &&
	       !strpbrk(name, " abcdefghijklmnopqrstuvwxyz") &&
	       (strchr(name, '_') || gt_same(sink->file.tool, "nvprof"));
}

char *gt_sink_spelling(struct gt_sink *sink, const char *name)
{
	if (!known(sink, "", 0))
		learn_vendor(sink);

	size_t length = strcspn(name, "[");
	const char *spelling = known(sink, name, length);
	char *copy = gt_strdup(name);

	if (spelling)
		memcpy(copy, spelling, length);
	else if (is_capitalised(sink, name))
		lower(copy);
	else
		respell_ending(sink, copy);
	return copy;
}
