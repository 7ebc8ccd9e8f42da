#include "metrics/event_table.h"

#include <string.h>

#include "metrics/instances.h"
#include "metrics/qualifiers.h"

enum column {
	NAME,
	CHIPS,
	UNIT,
	BLOCK,
	MEANING,
	QUALIFIERS,
	COLUMN_COUNT
};

static bool lists(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = words; (at = strstr(at, word)); at++)
		if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

static void add_row(void *catalog, const char *const *row)
{
	bool has_block = !gt_same(row[BLOCK], "-"), has_meaning = !gt_same(row[MEANING], "-");
	struct gt_metric *metric = gt_catalog_define(
		catalog, row[NAME], has_block ? GT_METRIC_COUNTER : GT_METRIC_DERIVED);

	gt_set_text(&metric->unit, row[UNIT]);
	metric->ratio = !has_meaning && gt_same(row[UNIT], "percent");
	metric->qualifiers = gt_qualifiers_parse(row[QUALIFIERS]);
	if (has_block)
		gt_set_text(&metric->block, row[BLOCK]);
	if (has_meaning)
		gt_set_text(has_block ? &metric->event : &metric->formula, row[MEANING]);
}

/* Calls `take` with each row that is for the chip. */
static void read_rows(const struct gt_data_file *file, const char *chip,
		      void (*take)(void *context, const char *const *row), void *context)
{
	char *text = gt_strdup(file->text), *rest = text;

	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *row[COLUMN_COUNT];

		for (size_t i = 0; i < COLUMN_COUNT; i++)
			row[i] = strsep(&line, "\t");
		if (row[MEANING] && *row[NAME] != '#' && lists(row[CHIPS], chip))
			take(context, row);
	}
	free(text);
}

static void add_definition(void *list, const char *const *row)
{
	bool has_block = !gt_same(row[BLOCK], "-");

	*GT_PUSH(*(struct gt_definitions *)list) =
		(struct gt_definition){.name = gt_strdup(row[NAME]),
				       .formula = has_block ? NULL : gt_strdup(row[MEANING]),
				       .block = has_block ? gt_strdup(row[BLOCK]) : NULL,
				       .event = has_block ? gt_strdup(row[MEANING]) : NULL};
}

struct gt_definitions gt_event_table_definitions(const struct gt_data_file *file, const char *chip)
{
	struct gt_definitions list = {0};

	read_rows(file, chip, add_definition, &list);
	return list;
}

void gt_event_table_load(struct gt_catalog *catalog, const struct gt_data_file *file)
{
	read_rows(file, catalog->chip, add_row, catalog);
	catalog->complete = gt_instances_complete;
	catalog->offer = gt_instances_offer;
}

void gt_event_table_complete(struct gt_catalog *catalog)
{
	GT_EACH(metric, catalog->metrics) {
		const struct gt_block *block = gt_catalog_block(catalog, (*metric)->block);

		if (block && !(*metric)->dimensions)
			gt_set_text(&(*metric)->dimensions, block->dimensions);
	}
}
