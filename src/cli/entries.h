/* The ledger's entries, for people and for export. */
#ifndef GT_CLI_ENTRIES_H
#define GT_CLI_ENTRIES_H

#include "base/json_writer.h"
#include "base/terminal.h"
#include "run/ledger/ledger.h"

/* The context of the handlers below. Start with all but `count`. */
struct gt_listing {
	struct gt_ledger *ledger;
	const struct gt_query *query;
	struct gt_json json;
	struct gt_style style;
	int64_t count;
};

gt_entry_handler gt_put_entry_line, gt_put_entry_json, gt_put_entry_markdown;

/* "refuted", "refuted, covering the failure alone", or NULL. The caller frees it. */
char *gt_verdict_text(const struct gt_note *note);

#endif
