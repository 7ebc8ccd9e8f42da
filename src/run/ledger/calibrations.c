/* What calibrations found, by the fingerprint of the device that they ran on. */
#include "base/host.h"
#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"
#include "run/sql.h"

const struct gt_calibrated *gt_calibration_get(const struct gt_calibration *calibration,
					       const char *name)
{
	GT_EACH(item, *calibration)
		if (gt_same(item->name, name))
			return item;
	return NULL;
}

void gt_calibration_set(struct gt_calibration *calibration, const char *name, const char *verdict,
			const char *text)
{
	if (!gt_calibration_get(calibration, name))
		*GT_PUSH(*calibration) = (struct gt_calibrated){gt_strdup(name), gt_strdup(verdict),
								gt_strdup(text), GT_UNKNOWN};
}

void gt_calibration_free(struct gt_calibration *calibration)
{
	GT_EACH(item, *calibration) {
		free(item->name);
		free(item->verdict);
		free(item->text);
	}
	free(calibration->items);
	*calibration = (struct gt_calibration){0};
}

int64_t gt_ledger_add_calibration(struct gt_ledger *ledger, const struct gt_device *device,
				  const struct gt_calibration_entry *entry,
				  const struct gt_calibration *calibration)
{
	sqlite3 *database = ledger->database;
	GT_AUTO(gt_labels_free) struct gt_labels labels = {0};
	GT_AUTO_FREE char *words =
		gt_format("%s\n%s\n%s", entry->text, entry->outcome, entry->fingerprint);

	gt_labels_add_device(&labels, device);
	GT_EACH(item, *calibration) {
		if (item->verdict)
			gt_strings_add(&labels.metrics, item->name);
		if (gt_same(item->verdict, "fail") && item->text)
			gt_pairs_set(&labels.notices, item->name, item->text);
	}

	int failed = gt_ledger_start(ledger) ||
		     gt_sql_run(database,
				"INSERT INTO entries (kind, time, text, outcome, status, machine) "
				"VALUES ('calibration', ?, ?, ?, ?, ?)",
				"tttit", gt_timestamp(time(NULL)).text, entry->text, entry->outcome,
				(int64_t)entry->negative, gt_host().name);
	int64_t id = sqlite3_last_insert_rowid(database);

	GT_EACH(item, *calibration)
		failed = failed ||
			 gt_sql_run(database, "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?)",
				    "titttt", entry->fingerprint, id, item->name, entry->mode,
				    item->verdict, item->text);
	failed = failed || gt_ledger_index(ledger, id, &labels, words);
	if (gt_ledger_settle(ledger, failed))
		return -1;
	if (gt_ledger_keep_copies(ledger))
		gt_say("warning: the calibration is in the index alone: %s", gt_error());
	return id;
}

int gt_ledger_calibration(struct gt_ledger *ledger, const char *fingerprint, const char *mode,
			  struct gt_calibration *calibration)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_query(
		ledger->database,
		/* After a repair, an older one may have the higher id. */
		"SELECT name, found.verdict, found.text, entry, max(printf('%s %020d', time, "
		"entry))"
		" FROM findings AS found JOIN entries ON id = entry"
		" WHERE fingerprint = ? AND (mode = ? OR found.verdict IS NULL) GROUP BY name",
		"tt", fingerprint, mode);
	int result;

	while ((result = gt_sql_step(row)) > 0)
		*GT_PUSH(*calibration) = (struct gt_calibrated){
			gt_strdup(gt_sql_text(row, 0)), gt_strdup(gt_sql_text(row, 1)),
			gt_strdup(gt_sql_text(row, 2)), gt_sql_integer(row, 3)};
	return result;
}
