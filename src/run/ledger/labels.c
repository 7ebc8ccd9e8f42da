/* What an entry is filtered and found by. */
#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"
#include "run/sql.h"

void gt_labels_add_device(struct gt_labels *labels, const struct gt_device *device)
{
	GT_AUTO_TEXT struct gt_text text = {0};

	gt_text_add(&text, "%s", gt_or(device->name, gt_or(device->key, "")));
	if (device->vendor || device->arch)
		gt_text_add(&text, " (%s%s%s)", gt_or(device->vendor, ""),
			    device->vendor && device->arch ? " " : "",
			    device->arch ? device->arch : "");
	gt_pairs_set(&labels->devices, gt_exact(device->index).text, text.data);
}

void gt_labels_free(struct gt_labels *labels)
{
	gt_pairs_free(&labels->tags);
	gt_pairs_free(&labels->devices);
	gt_pairs_free(&labels->notices);
	gt_strings_free(&labels->metrics);
}

struct filing {
	sqlite3_stmt *insert;
	int64_t id, position;
	struct gt_text words;
	int failed;
};

static void file_label(struct filing *filing, const char *kind, const char *key, const char *value)
{
	filing->failed = filing->failed || gt_sql_rerun(filing->insert, "iittt", filing->id,
							filing->position++, kind, key, value);
}

static void file_pairs(struct filing *filing, const char *kind, const struct gt_pairs *pairs,
		       const char *joint)
{
	GT_EACH(pair, *pairs) {
		file_label(filing, kind, pair->key, pair->value);
		gt_text_add(&filing->words, "\n%s%s%s", pair->key, joint, pair->value);
	}
}

int gt_ledger_index(struct gt_ledger *ledger, int64_t id, const struct gt_labels *labels,
		    const char *words)
{
	sqlite3 *database = ledger->database;
	struct filing filing = {
		.insert = gt_sql_prepare(database, "INSERT INTO labels VALUES (?, ?, ?, ?, ?)"),
		.id = id,
		.failed = gt_sql_run(database, "DELETE FROM labels WHERE entry = ?", "i", id),
	};

	gt_text_add(&filing.words, "%s", words);
	file_pairs(&filing, "tag", &labels->tags, "=");
	file_pairs(&filing, "device", &labels->devices, " ");
	file_pairs(&filing, "notice", &labels->notices, ": ");
	if (labels->metrics.count) {
		GT_AUTO_FREE char *names = gt_strings_join(&labels->metrics, "\n");

		file_label(&filing, "metric", names, NULL);
		gt_text_add(&filing.words, "\n%s", names);
	}

	int failed = filing.failed ||
		     gt_sql_run(database, "REPLACE INTO words (rowid, body) VALUES (?, ?)", "it",
				id, filing.words.data);

	sqlite3_finalize(filing.insert);
	free(filing.words.data);
	return failed ? -1 : 0;
}

int gt_ledger_labels(struct gt_ledger *ledger, int64_t id, struct gt_labels *labels)
{
	if (!ledger->labels_of_entry)
		ledger->labels_of_entry =
			gt_sql_prepare(ledger->database, "SELECT kind, key, ifnull(" GT_SHOWN_LABEL
							 ", '') FROM labels "
							 "WHERE entry = ? ORDER BY position");

	sqlite3_stmt *row = ledger->labels_of_entry;
	int result;

	sqlite3_bind_int64(row, 1, id);
	while ((result = gt_sql_step(row)) > 0) {
		const char *kind = gt_sql_text(row, 0);

		if (gt_same(kind, "metric"))
			gt_strings_split(&labels->metrics, gt_sql_text(row, 1), "\n");
		else if (gt_same(kind, "tag"))
			gt_pairs_set(&labels->tags, gt_sql_text(row, 1), gt_sql_text(row, 2));
		else
			gt_pairs_set(gt_same(kind, "device") ? &labels->devices : &labels->notices,
				     gt_sql_text(row, 1), gt_sql_text(row, 2));
	}
	sqlite3_reset(row);
	return result;
}
