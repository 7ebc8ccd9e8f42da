/* Which chips `list`, `explain` and `plan` speak of: that of --arch, or those of this machine. */
#ifndef GT_CLI_CHIP_CHOICE_H
#define GT_CLI_CHIP_CHOICE_H

#include "backends/catalog_set.h"
#include "cli/output.h"

/* Zeroed memory is this machine. */
struct gt_chip_choice {
	const char *arch, *backend, *sysfs;
	struct gt_strings devices;
	struct gt_output output;
	struct gt_machine machine;
	struct gt_catalog_set catalogs;
	bool json;
};

/* --arch, -d, --backend, --sysfs, -f and -o. */
extern const struct gt_option gt_chip_options[];

/* Opens the output and the catalogs, of which a machine with no counters has none. */
int gt_chip_choice_open(struct gt_chip_choice *choice, const struct gt_definitions *definitions);
void gt_chip_choice_free(struct gt_chip_choice *choice);

/*
 * "gfx1100 (RX 7900 XT)" if `asked`, which may be NULL, names that product, and else
 * "gfx1100 (e.g. RX 7900 XTX)". The caller frees it.
 */
char *gt_chip_title(const char *chip, const char *asked);
/* "counter", "derived" or "portable", or NULL for what is neither counted nor computed. */
const char *gt_metric_kind_name(const struct gt_metric *metric);

#endif
