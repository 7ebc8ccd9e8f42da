/* Definitions in rocprof's XML: an element for each chip, which may inherit from a base. */
#include <string.h>

#include "base/decode.h"
#include "base/yaml.h"
#include "metrics/custom.h"
#include "metrics/tags.h"

#define MOST_INCLUDES 8
#define MOST_ELEMENTS 256
#define DEEPEST_BASE 8
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

struct element {
	char *name, *base;
	struct gt_definitions definitions;
};

struct reader {
	GT_ARRAY(struct element) elements;
	int includes;
};

static char *chips_of(const char *element)
{
	char *chip = gt_strndup(element, strcspn(element, "_"));
	const struct gt_yaml *names = gt_data_yaml("chip-names.yaml");
	const char *family = gt_yaml_text(gt_yaml_child(names, "xml_families"), chip);

	if (family)
		gt_set_text(&chip, family);
	return chip;
}

/* In rocprof's formulas a bare SQ counter is its sum over the shader engines. */
static char *sum_bare_counters(const char *formula)
{
	struct gt_text text = {0};

	for (const char *at = formula; *at;) {
		size_t length = strspn(at, NAME_LETTERS);
		bool bare = (gt_starts_with(at, "SQ_") || gt_starts_with(at, "SQC_")) &&
			    at[length] != ',' && at[length] != '[';

		length += !length;
		gt_text_add(&text, bare ? "sum(%.*s)" : "%.*s", (int)length, at);
		at += length;
	}
	return gt_text_take(&text);
}

static int add_metric(struct reader *reader, const struct gt_tags *tags)
{
	const char *formula = gt_pairs_get(&tags->attributes, "expr");
	struct gt_definition definition = {
		.name = (char *)gt_pairs_get(&tags->attributes, "name"),
		.formula = formula ? sum_bare_counters(formula) : NULL,
		.block = (char *)gt_pairs_get(&tags->attributes, "block"),
		.event = (char *)gt_pairs_get(&tags->attributes, "event"),
		.description = (char *)gt_pairs_get(&tags->attributes, "descr"),
		.origin = gt_format("%s:%zu", tags->path, tags->tag_line),
	};

	if (!reader->elements.count)
		GT_PUSH(reader->elements)->name = gt_strdup("global");

	int failed = gt_definitions_add(
		&reader->elements.items[reader->elements.count - 1].definitions, &definition);

	free(definition.formula);
	free(definition.origin);
	return failed;
}

static int read_text(struct reader *reader, const char *text, const char *path);

static int include(struct reader *reader, const struct gt_tags *tags)
{
	const char *name = gt_pairs_get(&tags->attributes, "file"),
		   *slash = strrchr(tags->path, '/');

	if (reader->includes++ == MOST_INCLUDES)
		return gt_fail("%s:%zu: there may be %d includes at most", tags->path,
			       tags->tag_line, MOST_INCLUDES);

	GT_AUTO_FREE char *path =
		gt_format("%.*s%s", slash && *name != '/' ? (int)(slash - tags->path + 1) : 0,
			  tags->path, name);
	GT_AUTO_FREE char *text = gt_typed_read(path);

	return text ? read_text(reader, text, path)
		    : gt_fail("%s:%zu: %s", tags->path, tags->tag_line, gt_error());
}

static int read_tag(struct reader *reader, const struct gt_tags *tags)
{
	if (gt_same(tags->name, "metric"))
		return add_metric(reader, tags);
	if (*tags->name == '#' && gt_pairs_get(&tags->attributes, "file"))
		return include(reader, tags);
	if (*tags->name == '/')
		return 0;
	if (reader->elements.count >= MOST_ELEMENTS)
		return gt_fail("%s:%zu: there may be %d chips at most", tags->path, tags->tag_line,
			       MOST_ELEMENTS);
	*GT_PUSH(reader->elements) =
		(struct element){.name = gt_strdup(tags->name),
				 .base = gt_strdup(gt_pairs_get(&tags->attributes, "base"))};
	return 0;
}

static int read_text(struct reader *reader, const char *text, const char *path)
{
	GT_AUTO(gt_tags_free) struct gt_tags tags = {.at = text, .path = path, .line = 1};
	int result;

	while ((result = gt_tags_next(&tags)) > 0 && (result = read_tag(reader, &tags)) == 0)
		;
	return result;
}

/* Its base comes first, so that its own definitions hold. */
static int flatten(const struct reader *reader, const struct element *element, char *chips,
		   int depth, struct gt_definitions *list)
{
	GT_EACH(base, reader->elements)
		if (base < element && gt_same(base->name, element->base) && depth < DEEPEST_BASE) {
			if (flatten(reader, base, chips, depth + 1, list))
				return -1;
			break;
		}
	GT_EACH(own, element->definitions) {
		struct gt_definition definition = *own;

		definition.chips = chips;
		if (gt_definitions_add(list, &definition))
			return -1;
	}
	return 0;
}

int gt_definitions_read_xml(struct gt_definitions *list, const char *text, const char *path)
{
	struct reader reader = {0};
	int failed = read_text(&reader, text, path);

	/* What is for all chips gives way to what is for one. */
	for (int round = 0; round < 2; round++)
		GT_EACH(element, reader.elements) {
			GT_AUTO_FREE char *chips = chips_of(element->name);

			if (!failed && gt_starts_with(chips, "gfx") &&
			    gt_same(chips, "gfx*") == !round)
				failed = flatten(&reader, element, chips, 0, list);
		}
	GT_EACH(element, reader.elements) {
		gt_definitions_free(&element->definitions);
		free(element->name);
		free(element->base);
	}
	free(reader.elements.items);
	return failed;
}
