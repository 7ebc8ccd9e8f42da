/* Definitions that do not ship with us: users' own metrics, and those of a vendor's install. */
#ifndef GT_METRICS_CUSTOM_H
#define GT_METRICS_CUSTOM_H

#include "base/text.h"
#include "metrics/catalog.h"
#include "metrics/definition.h"

#define GT_MOST_DEFINITIONS 50000

/* Adds a copy. Fails, naming its origin, on a name or formula that cannot be read. */
int gt_definitions_add(struct gt_definitions *list, const struct gt_definition *definition);
/* Reads our YAML, either schema of AMD's, or rocprof's XML, whichever the file holds. */
int gt_definitions_read(struct gt_definitions *list, const char *path);
int gt_definitions_read_xml(struct gt_definitions *list, const char *text, const char *path);
/* Adds the names of those with a formula, unless they are there. */
void gt_definitions_name(const struct gt_definitions *list, struct gt_strings *names);
void gt_definitions_free(struct gt_definitions *list);

bool gt_definition_holds_on(const struct gt_definition *definition, const char *chip);
/* Users' definitions replace the catalog's. A name that is only for other chips is unsupported. */
void gt_definitions_apply(const struct gt_definitions *list, struct gt_catalog *catalog);
/*
 * An install's add to it, and replace ours where they are newer: where they differ from ours and
 * from all that are `superseded`. With NULL for those, the whole install is older. Counters that it
 * lacks are marked.
 */
void gt_definitions_supplement(const struct gt_definitions *list,
			       const struct gt_definitions *superseded, struct gt_catalog *catalog);

/* A run keeps its formulas among its settings, so that reading it needs no other file. */
void gt_definition_store(const struct gt_definition *definition, struct gt_pairs *settings);
void gt_definitions_restore(const struct gt_pairs *settings, struct gt_catalog *catalog);

#endif
