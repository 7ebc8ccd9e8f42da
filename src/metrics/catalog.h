/* What can be measured on one chip: its counters, and the metrics made of them. */
#ifndef GT_METRICS_CATALOG_H
#define GT_METRICS_CATALOG_H

#include "base/memory.h"
#include "base/nearest.h"
#include "base/pairs.h"
#include "base/shared/vocabulary.h"

enum gt_metric_kind {
	GT_METRIC_COUNTER,
	GT_METRIC_DERIVED,
	GT_METRIC_PORTABLE,
	GT_METRIC_CONSTANT, /* a property of the device */
	GT_METRIC_LAUNCH,   /* known for each launch without counting */
};

/* Another way to a metric, for a run that lacks the counters of its formula. */
struct gt_fallback {
	char *formula;
	enum gt_state state; /* what its value is at best */
	char *why;           /* unless that is GT_MEASURED */
};

/* A part of the chip whose counters compete for its slots. */
struct gt_block {
	char *name;
	char *dimensions; /* of its instances on the largest product, as in struct gt_counter */
	char *why_short;  /* if all products have that many: why a run may have fewer */
	int slots;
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
	char *without;     /* why it is unsupported, should the chip lack one of its counters */
	char *suspect;     /* why a reading that we take of it cannot be believed */
	char *event;       /* its number in its block */
	char *dimensions;  /* of a counter's instances, as in struct gt_counter */
	char *accumulates; /* the counter whose level this one adds up, in a slot of its own */
	GT_ARRAY(struct gt_fallback) fallbacks;
	unsigned qualifiers; /* of a counter; see metrics/qualifiers.h */
	double scale;        /* all its instances over those that the run read; 0 if it read all */
	bool uninstalled;    /* the vendor's install is too old to have this counter */
	bool ratio;          /* an input whose sum over launches means nothing */
	bool recorded;       /* the run has it */
	bool summed;         /* the run has only the sum of its instances */
	bool implied;        /* made from another name on demand, and so left out of listings */
	bool foreign;        /* from a user or a vendor's install: a run must store its formula */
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
	GT_ARRAY(struct gt_block) blocks;
	bool of_run;     /* formulas are fitted to the counters that a run has */
	bool of_install; /* or to those that the vendor's install has */
};

void gt_catalog_close(struct gt_catalog *catalog);
GT_CLOSED_BY_SCOPE(catalog)
#define GT_AUTO_CATALOG GT_AUTO(gt_catalog_close_at)

struct gt_metric *gt_catalog_find(struct gt_catalog *catalog, const char *name);
/* The metric of this name, made with `kind` if it is new. */
struct gt_metric *gt_catalog_define(struct gt_catalog *catalog, const char *name,
				    enum gt_metric_kind kind);
void gt_metric_clear_fallbacks(struct gt_metric *metric);

/* NULL when the chip has no such block. */
struct gt_block *gt_catalog_block(const struct gt_catalog *catalog, const char *name);
/* Zeroed memory is an empty list. */
struct gt_catalogs {
	struct gt_catalog **items;
	size_t count, capacity;
};

void gt_catalogs_close(struct gt_catalogs *catalogs);

#endif
