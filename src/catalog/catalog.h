/* What can be measured on one chip: its counters, and the metrics made of them. */
#ifndef GT_CATALOG_CATALOG_H
#define GT_CATALOG_CATALOG_H

#include "core/nearest.h"
#include "core/run.h"

enum gt_metric_kind {
	GT_METRIC_COUNTER,
	GT_METRIC_DERIVED,
	GT_METRIC_PORTABLE,
	GT_METRIC_CONSTANT, /* a property of the device */
	GT_METRIC_LAUNCH,   /* known for each launch without counting */
};

/* The catalog owns the texts. Any but the name may be NULL. */
struct gt_metric {
	char *name;
	enum gt_metric_kind kind;
	char *formula; /* with none, a counter, constant or launch fact is an input of formulas */
	char *unit, *heading, *description, *note, *block;
	char *unsupported; /* why this chip cannot give it */
	char *origin;      /* "file:line" of the formula */
	char *family;      /* for the catalog's `complete` function */
	bool ratio;        /* an input whose sum over launches means nothing */
};

struct gt_catalog {
	char *chip, *vendor; /* NULL for the catalog of a source with no counters */
	GT_ARRAY(struct gt_metric *) metrics;
	struct gt_map *by_name;
	/* Defines a name that is made from another, such as NAME.sum, or gives NULL. Optional. */
	struct gt_metric *(*complete)(struct gt_catalog *catalog, const char *name);
	/* Offers the names that `complete` would define and that may be meant. Optional. */
	void (*offer)(struct gt_catalog *catalog, struct gt_nearest *nearest);
	struct gt_pairs facts; /* for those functions */
};

/*
 * The portable metrics, and all that data/ says of `chip`, which may be NULL or unknown. It needs
 * no vendor library. Gives NULL only when the data is faulty.
 */
struct gt_catalog *gt_catalog_open(const char *chip);
void gt_catalog_close(struct gt_catalog *catalog);

struct gt_metric *gt_catalog_find(struct gt_catalog *catalog, const char *name);
/* The metric of this name, made with `kind` if it is new. */
struct gt_metric *gt_catalog_define(struct gt_catalog *catalog, const char *name,
				    enum gt_metric_kind kind);
/* Replaces one of a metric's texts with a copy of `text`. */
void gt_metric_set(char **field, const char *text);

/* For a name that the catalog lacks: offers it the names that it has. */
void gt_catalog_offer_names(struct gt_catalog *catalog, struct gt_nearest *nearest);
/* Fails with the nearest of the names offered and of the groups, and releases `nearest`. */
int gt_fail_unknown_metric(struct gt_nearest *nearest);

/* Adds the names that are not there yet to `metrics`, with each group spelt out. */
int gt_groups_expand(const struct gt_strings *names, struct gt_strings *metrics);
int gt_groups_list(struct gt_strings *groups);

#endif
