/* From the names that people use for GPUs to the names of catalogs. */
#ifndef GT_METRICS_CHIPS_H
#define GT_METRICS_CHIPS_H

#include "base/text.h"

/*
 * The chip that `name` means: "gfx1100" for gfx1100, "RX 7900 XTX" or "AMD Radeon RX 7900 XTX",
 * "gh100" for h100. A chip's own name passes if any section of data/chips covers it. The caller
 * frees it. Fails with the nearest names.
 */
char *gt_chip_lookup(const char *name);
/* The chip's best-known product, or NULL. The caller frees it. */
char *gt_chip_product(const char *chip);
/* The product of the chip that `name` means, as we spell it, or NULL. Accepts a NULL name. */
const char *gt_chip_product_named(const char *chip, const char *name);
struct gt_strings gt_chip_products(const char *chip);
/* Adds the chips of a vendor, or with NULL of all, that have a name in data/chip-names.yaml. */
void gt_chips_list(struct gt_strings *chips, const char *vendor);

#endif
