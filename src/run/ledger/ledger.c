#include "run/ledger/ledger.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/data.h"
#include "run/ledger/internal.h"
#include "run/redaction.h"
#include "run/sql.h"

static int create_tables(sqlite3 *database)
{
	int64_t version;

	/* Several commands may find the ledger empty at once. */
	if (gt_sql_script(database, "BEGIN IMMEDIATE") ||
	    gt_sql_number(database, "PRAGMA user_version", &version))
		return -1;

	GT_AUTO_FREE char *script = gt_format(
		"PRAGMA application_id = %d; PRAGMA user_version = %d; %s; COMMIT",
		GT_LEDGER_APPLICATION, GT_LEDGER_VERSION, gt_data_find("schema/ledger.sql")->text);

	return gt_sql_script(database, version ? "COMMIT" : script);
}

static int check_format(sqlite3 *database, const char *path)
{
	int64_t version;

	if (gt_sql_number(database, "PRAGMA user_version", &version))
		return gt_fail("%s; `gputally repair` rebuilds the ledger", gt_error());
	if (version > GT_LEDGER_VERSION)
		return gt_fail("%s has format %" PRId64
			       ", and this gputally knows up to %d; install "
			       "a newer one, or set GPUTALLY_HOME to another folder",
			       path, version, GT_LEDGER_VERSION);
	return version ? 0 : create_tables(database);
}

/* Release 0.1 kept no copies of calibrations and of pruned runs. */
static void copy_old_entries(struct gt_ledger *ledger)
{
	GT_AUTO_FREE char *folder = gt_format("%s/entries", ledger->folder);

	if (access(folder, F_OK))
		gt_ledger_keep_copies(ledger);
}

struct gt_ledger *gt_ledger_open(bool create)
{
	struct gt_ledger *ledger = gt_alloc(1, sizeof(*ledger));

	ledger->folder = gt_ledger_folder();
	if (!ledger->folder) {
		gt_error_set("there is no place for the ledger; set HOME or GPUTALLY_HOME");
		gt_ledger_close(ledger);
		return NULL;
	}

	GT_AUTO_FREE char *path = gt_format("%s/ledger.db", ledger->folder);

	if (!create && access(path, F_OK) && errno == ENOENT)
		sqlite3_open(":memory:", &ledger->database);
	else if (!create || gt_ledger_create_file(ledger->folder, path) == 0)
		ledger->database = gt_sql_open(path, SQLITE_OPEN_READWRITE);
	if (!ledger->database)
		gt_error_set("%s%s", gt_error(), gt_ledger_remedy(path));
	if (!ledger->database || check_format(ledger->database, path)) {
		gt_ledger_close(ledger);
		return NULL;
	}
	gt_sql_add_redaction(ledger->database);
	if (create)
		copy_old_entries(ledger);
	return ledger;
}

void gt_ledger_close(struct gt_ledger *ledger)
{
	if (!ledger)
		return;
	sqlite3_finalize(ledger->labels_of_entry);
	sqlite3_close(ledger->database);
	free(ledger->folder);
	free(ledger);
}

int gt_ledger_wipe(struct gt_ledger *ledger)
{
	if (gt_sql_script(ledger->database, "INSERT INTO words (words) VALUES ('rebuild'); VACUUM"))
		return gt_fail("removed text may be left in the free pages of the index: %s; "
			       "`gputally repair` clears them",
			       gt_error());
	return 0;
}

int gt_ledger_start(struct gt_ledger *ledger)
{
	return gt_sql_script(ledger->database, "BEGIN IMMEDIATE");
}

int gt_ledger_settle(struct gt_ledger *ledger, int failed)
{
	if (!failed && gt_sql_script(ledger->database, "COMMIT") == 0)
		return 0;
	sqlite3_exec(ledger->database, "ROLLBACK", NULL, NULL, NULL);
	return -1;
}
