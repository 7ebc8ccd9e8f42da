#include "store/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "core/data.h"
#include "core/files.h"
#include "store/ledger_internal.h"
#include "store/runfile.h"

static char *home_folder(void)
{
	const char *chosen = getenv("GPUTALLY_HOME");

	return chosen && *chosen ? gt_strdup(chosen)
				 : gt_user_folder("XDG_DATA_HOME", ".local/share");
}

static int create_tables(sqlite3 *database)
{
	int64_t version;

	/* Several commands may find the ledger empty at once. */
	if (gt_sql_script(database, "BEGIN IMMEDIATE") ||
	    gt_sql_number(database, "PRAGMA user_version", &version))
		return -1;

	char *script = gt_format("PRAGMA application_id = %d; PRAGMA user_version = %d; %s; COMMIT",
				 GT_LEDGER_APPLICATION, GT_LEDGER_VERSION,
				 gt_data_find("schema/ledger.sql")->text);
	int failed = gt_sql_script(database, version ? "COMMIT" : script);

	free(script);
	return failed;
}

static int check_format(sqlite3 *database, const char *path)
{
	int64_t version;

	if (gt_sql_number(database, "PRAGMA user_version", &version))
		return gt_fail("%s; move that file away to start a new ledger", gt_error());
	if (version > GT_LEDGER_VERSION)
		return gt_fail("%s has format %" PRId64
			       ", and this gputally knows up to %d; install "
			       "a newer one, or set GPUTALLY_HOME to another folder",
			       path, version, GT_LEDGER_VERSION);
	return version ? 0 : create_tables(database);
}

/* SQLite would make the file readable to all. */
static int create_privately(const char *folder, const char *path)
{
	if (gt_folder_make(folder))
		return -1;

	int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (descriptor < 0)
		return gt_fail("cannot write %s: %s", path, strerror(errno));
	close(descriptor);
	return 0;
}

struct gt_ledger *gt_ledger_open(bool create)
{
	struct gt_ledger *ledger = gt_alloc(1, sizeof(*ledger));

	ledger->folder = home_folder();
	if (!ledger->folder) {
		gt_error_set("there is no place for the ledger; set HOME or GPUTALLY_HOME");
		gt_ledger_close(ledger);
		return NULL;
	}

	char *path = gt_format("%s/ledger.db", ledger->folder);

	if (!create && access(path, F_OK) && errno == ENOENT)
		sqlite3_open(":memory:", &ledger->database);
	else if (!create || create_privately(ledger->folder, path) == 0)
		ledger->database = gt_sql_open(path, SQLITE_OPEN_READWRITE);
	if (!ledger->database || check_format(ledger->database, path)) {
		gt_ledger_close(ledger);
		ledger = NULL;
	}
	free(path);
	return ledger;
}

void gt_ledger_close(struct gt_ledger *ledger)
{
	if (!ledger)
		return;
	sqlite3_close(ledger->database);
	free(ledger->folder);
	free(ledger);
}

int gt_ledger_begin_run(struct gt_ledger *ledger, struct gt_run *run, const char *work_folder)
{
	char *command = gt_shell_line(&run->command), host[256] = "";

	gethostname(host, sizeof(host) - 1);

	int failed = gt_sql_run(ledger->database,
				"INSERT INTO entries (kind, time, text, host, pid, work_folder) "
				"VALUES ('run', ?, ?, ?, ?, ?)",
				"tttit", gt_timestamp(time(NULL)).text, command, host,
				(int64_t)getpid(), work_folder);

	free(command);
	if (!failed)
		run->id = sqlite3_last_insert_rowid(ledger->database);
	return failed;
}

char *gt_ledger_end_run(struct gt_ledger *ledger, const struct gt_run *run, int64_t launches,
			const char *path)
{
	/* The time in the name keeps the files of a lost ledger from being overwritten. */
	char *name = gt_format("runs/%" PRId64 "-%" PRId64 GT_RUNFILE_SUFFIX, run->id,
			       (int64_t)time(NULL));
	char *runs = gt_format("%s/runs", ledger->folder);
	char *kept = gt_format("%s/%s", ledger->folder, name);
	char *outcome = gt_run_ending_text(run);
	bool moved = gt_folder_make(runs) == 0 && gt_file_move(path, kept) == 0;
	int failed =
		gt_sql_run(ledger->database,
			   "UPDATE entries SET outcome = ?, status = ?, launches = ?, file = ?,"
			   " host = NULL, pid = NULL, work_folder = NULL WHERE id = ?",
			   "tniti", outcome, (int64_t)gt_run_exit_status(run), launches,
			   moved ? name : NULL, run->id);

	if (moved && failed)
		gt_say("warning: the run is kept as %s, but is not in the ledger: %s", kept,
		       gt_error());
	free(outcome);
	free(runs);
	free(name);
	if (moved)
		return kept;
	free(kept);
	return NULL;
}

bool gt_ledger_is_reference(const char *word)
{
	if (strcmp(word, "last") == 0)
		return true;
	if (gt_starts_with(word, "last~"))
		word += strlen("last~");
	return *word && !word[strspn(word, "0123456789")];
}

char *gt_ledger_find_run(struct gt_ledger *ledger, const char *reference)
{
	bool from_end = gt_starts_with(reference, "last");
	int64_t number = strtoll(reference + strcspn(reference, "0123456789"), NULL, 10);
	sqlite3_stmt *row = gt_sql_query(
		ledger->database,
		from_end ? "SELECT file FROM entries WHERE kind = 'run' AND outcome IS NOT NULL "
			   "ORDER BY id DESC LIMIT 1 OFFSET ?"
			 : "SELECT file FROM entries WHERE kind = 'run' AND id = ?",
		"i", number);
	int result = gt_sql_step(row);
	char *path = NULL;

	if (result > 0 && gt_sql_text(row, 0))
		path = gt_format("%s/%s", ledger->folder, gt_sql_text(row, 0));
	else if (result > 0)
		gt_error_set("run %s has no file: it has not ended, or its file could not be kept",
			     reference);
	else if (result == 0)
		gt_error_set("the ledger in %s has no run '%s'; `gputally log` lists its runs",
			     ledger->folder, reference);
	sqlite3_finalize(row);
	return path;
}

int gt_ledger_list(struct gt_ledger *ledger, const struct gt_strings *words, int64_t limit,
		   gt_entry_handler *handle, void *context)
{
	struct gt_text query = {0};

	gt_text_add(&query, "SELECT * FROM (SELECT id, kind, time, text, outcome, status, launches "
			    "FROM entries WHERE 1");
	for (size_t i = 0; i < words->count; i++)
		gt_text_add(&query,
			    " AND instr(lower(text || ' ' || ifnull(outcome, '')), lower(?))");
	gt_text_add(&query, " ORDER BY id DESC LIMIT %" PRId64 ") ORDER BY id", limit ? limit : -1);

	sqlite3_stmt *row = gt_sql_prepare(ledger->database, query.data);
	int result;

	for (size_t i = 0; row && i < words->count; i++)
		sqlite3_bind_text(row, (int)i + 1, words->items[i], -1, SQLITE_STATIC);
	while ((result = gt_sql_step(row)) > 0)
		handle(context, &(struct gt_entry){gt_sql_integer(row, 0), gt_sql_text(row, 1),
						   gt_sql_text(row, 2), gt_sql_text(row, 3),
						   gt_sql_text(row, 4), gt_sql_integer(row, 5),
						   gt_sql_integer(row, 6)});
	sqlite3_finalize(row);
	free(query.data);
	return result;
}
