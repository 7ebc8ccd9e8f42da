/* Catalogs side by side: of the chips at hand, and on demand of chips that stand for all. */
#ifndef GT_BACKENDS_CATALOG_SET_H
#define GT_BACKENDS_CATALOG_SET_H

#include "backends/backend.h"
#include "metrics/custom.h"

struct gt_chip_catalog {
	const struct gt_backend
		*backend; /* NULL for a chip that no back end of this build serves */
	struct gt_catalog *catalog;
	bool borrowed;
};

/* Start with {.machine = ...}. The machine and the definitions must outlive it. */
struct gt_catalog_set {
	const struct gt_machine *machine;
	const struct gt_definitions *definitions; /* the user's, or NULL */
	GT_ARRAY(struct gt_chip_catalog) chips;
	size_t samples_tried;
};

/* Adds a chip's catalog, or with a NULL chip the portable one. The back end may be NULL. */
int gt_catalog_set_add(struct gt_catalog_set *set, const struct gt_backend *backend,
		       const char *chip);
/* Adds a catalog that outlives the set and has the user's definitions. Accepts NULL. */
void gt_catalog_set_lend(struct gt_catalog_set *set, struct gt_catalog *catalog);
/* Adds sample chips for a listing: all whose tables we ship, and the first of any other vendor. */
void gt_catalog_set_add_samples(struct gt_catalog_set *set);
/* The back end that serves a chip's vendor, or NULL. */
const struct gt_backend *gt_backend_of_chip(const char *chip);

/*
 * The position of the first catalog that has the name. A name that only some other chip has is no
 * mistake, since a script may serve several machines, so sample chips are added until one has it.
 * Fails with the nearest names.
 */
ptrdiff_t gt_catalog_set_find(struct gt_catalog_set *set, const char *name);
/* Fails, with file and line, if a definition is circular or uses a name that no chip has. */
int gt_catalog_set_check_definitions(struct gt_catalog_set *set);
/* Resolves the metrics for one chip and packs them, as a session does by default. */
int gt_catalog_set_plan(const struct gt_catalog_set *set, const struct gt_chip_catalog *chip,
			const struct gt_strings *metrics, struct gt_plan *plan);
void gt_catalog_set_free(struct gt_catalog_set *set);

#endif
