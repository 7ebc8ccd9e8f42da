/* Runs into the ledger, and back to their files. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/host.h"
#include "base/owner.h"
#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"
#include "run/redaction.h"
#include "run/runfile.h"
#include "run/sql.h"
#include "run/undercount.h"

static void label_run(struct gt_labels *labels, const struct gt_run *run)
{
	GT_EACH(tag, run->tags)
		gt_pairs_set(&labels->tags, tag->key, tag->value);
	GT_EACH(device, run->devices)
		gt_labels_add_device(labels, device);
	GT_EACH(metric, run->metrics)
		gt_strings_add(&labels->metrics, *metric);
	GT_EACH(notice, run->notices) {
		const char *earlier = gt_pairs_get(&labels->notices, notice->code);
		GT_AUTO_FREE char *text =
			gt_format("%s%s%s", gt_or(earlier, ""), earlier ? "\n" : "", notice->text);

		gt_pairs_set(&labels->notices, notice->code, text);
	}
}

static int index_run(struct gt_ledger *ledger, const struct gt_run *run, const char *outcome)
{
	const char *recipe = gt_pairs_get(&run->settings, GT_SETTING_RECIPE);
	GT_AUTO_FREE char *command = gt_shell_line(&run->command),
			  *request = gt_strings_join(&run->request, ",");
	GT_AUTO_FREE char *words =
		gt_format("%s\n%s\n%s", command, outcome, recipe ? recipe : request);
	GT_AUTO(gt_labels_free) struct gt_labels labels = {0};

	label_run(&labels, run);
	return gt_ledger_index(ledger, run->id, &labels, words);
}

/* Under `run->id`, or a new id when that is GT_UNKNOWN. */
static int insert_run(struct gt_ledger *ledger, struct gt_run *run, const char *when,
		      const char *work_folder)
{
	GT_AUTO_FREE char *command = gt_shell_line(&run->command);
	struct gt_host host = gt_host();
	const char *machine = work_folder ? host.name : NULL;

	if (run->processes.count)
		machine = run->processes.items[0].host;

	int failed = gt_sql_run(
		ledger->database,
		"INSERT INTO entries (id, kind, time, text, host, pid, work_folder, machine) "
		"VALUES (?, 'run', ?, ?, ?, ?, ?, ?)",
		"ntttntt", run->id, when ? when : gt_timestamp(time(NULL)).text,
		*command || !run->source ? command : run->source, work_folder ? host.name : NULL,
		work_folder ? (int64_t)getpid() : GT_UNKNOWN, work_folder, machine);

	if (!failed)
		run->id = sqlite3_last_insert_rowid(ledger->database);
	return failed;
}

int gt_ledger_begin_run(struct gt_ledger *ledger, struct gt_run *run, const char *work_folder)
{
	run->id = GT_UNKNOWN;
	gt_run_redact(run);
	if (gt_ledger_settle(ledger, gt_ledger_start(ledger) ||
					     insert_run(ledger, run, NULL, work_folder) ||
					     index_run(ledger, run, "")) == 0)
		return 0;
	run->id = GT_UNKNOWN;
	return -1;
}

static const char *gravest_notice(const struct gt_run *run)
{
	const struct gt_notice *gravest = NULL;

	GT_EACH(notice, run->notices)
		if (notice->level > (gravest ? gravest->level : GT_INFO))
			gravest = notice;
	return gravest ? gravest->text : NULL;
}

static const struct gt_caveat *first_suspicion(const struct gt_run *run)
{
	GT_EACH(caveat, run->caveats)
		if (caveat->state == GT_SUSPECT)
			return caveat;
	return NULL;
}

static bool is_general_failure(const struct gt_run *run)
{
	return gt_same(gt_pairs_get(&run->settings, GT_SETTING_KNOWN_KERNEL), "fails");
}

static char *signature_of_trouble(const struct gt_run *run)
{
	const struct gt_caveat *suspicion = first_suspicion(run);
	const char *chip = suspicion ? run->sources.items[suspicion->source].chip : NULL;

	GT_EACH(notice, run->notices)
		if (notice->level == GT_ERROR && !gt_same(notice->code, "whose-fault"))
			return gt_strdup(notice->code);
	return suspicion ? gt_format("suspect values %s", gt_or(chip, "")) : NULL;
}

/* An ending means something only for one program, unless the known kernel ended so too. */
char *gt_run_signature(const struct gt_run *run)
{
	if (run->ending == GT_ENDED_INTERRUPTED || !gt_pairs_get(&run->settings, GT_SETTING_RECIPE))
		return NULL;
	if (gt_run_exit_status(run) <= 0)
		return signature_of_trouble(run);

	const char *program = run->command.count ? basename(run->command.items[0]) : "";
	GT_AUTO_FREE char *ending = gt_run_ending_text(run);

	return gt_format("%s %s", is_general_failure(run) ? "any program" : program, ending);
}

/* `name` is that of its file, as gt_ledger_path() takes it, or NULL. A transaction is open. */
static int complete_run(struct gt_ledger *ledger, const struct gt_runfile *file, const char *name)
{
	const struct gt_run *run = &file->run;
	GT_AUTO_FREE char *outcome = gt_run_ending_text(run), *signature = gt_run_signature(run);
	GT_AUTO_FREE char *path = gt_ledger_path(ledger, name);
	const struct gt_caveat *suspicion = first_suspicion(run);
	bool ended = run->ending_code != GT_UNKNOWN;
	int64_t status = ended ? gt_run_exit_status(run) : GT_UNKNOWN;
	struct stat kept;
	int failed = gt_sql_run(
		ledger->database,
		"UPDATE entries SET outcome = ?, status = ?, launches = ?, file = ?, ending = ?,"
		" bytes = ?, recipe = ?, signature = ?, general = ?, suspect = ?, trouble = ?,"
		" host = NULL, pid = NULL, work_folder = NULL WHERE id = ?",
		"tnittittiiti", outcome, status, gt_runfile_count_launches(file), name,
		ended ? gt_ending_names[run->ending] : NULL,
		(int64_t)(path && stat(path, &kept) == 0 ? kept.st_size : 0),
		gt_pairs_get(&run->settings, GT_SETTING_RECIPE), signature,
		(int64_t)is_general_failure(run), (int64_t)(suspicion || gt_run_undercount(run)),
		suspicion && status <= 0 ? suspicion->why : gravest_notice(run), run->id);

	failed = failed || index_run(ledger, run, outcome);
	return failed;
}

/* Beside the folder in which it was recorded, which takes no more room. NULL on a failure. */
static char *keep_outside(struct gt_runfile *file)
{
	GT_AUTO_FREE char *work = gt_strdup(file->path), *cause = gt_strdup(gt_error());

	*strrchr(work, '/') = '\0';

	/* The folder's name ends in letters that no other has. */
	char *last = strrchr(work, '/'), *own = strrchr(last, '-');
	char *path = gt_format("%.*s/" GT_KEPT_OUTSIDE "%" PRId64 "%s" GT_RUNFILE_SUFFIX,
			       (int)(last - work), work, file->run.id, gt_or(own, ""));

	if (gt_file_move(file->path, path)) {
		gt_say("warning: the run's file could not be kept: %s", cause);
		free(path);
		return NULL;
	}
	gt_say("warning: the run is kept as %s, since the ledger cannot take it: %s; `gputally "
	       "prune` makes room",
	       path, cause);
	gt_hand_over(path);
	gt_set_text(&file->path, path);
	return path;
}

/* Gives the file's name for the index, or NULL. */
static char *keep_file(struct gt_ledger *ledger, struct gt_runfile *file)
{
	/* The time in the name keeps the files of a lost ledger from being overwritten. */
	GT_AUTO_FREE char *name = gt_format("runs/%" PRId64 "-%" PRId64 GT_RUNFILE_SUFFIX,
					    file->run.id, (int64_t)time(NULL));
	GT_AUTO_FREE char *runs = gt_format("%s/runs", ledger->folder);
	GT_AUTO_FREE char *kept = gt_ledger_path(ledger, name);

	if (gt_folder_make_private(runs) || gt_file_move(file->path, kept))
		return keep_outside(file);
	gt_hand_over(kept);
	gt_set_text(&file->path, kept);
	return gt_strdup(name);
}

void gt_ledger_end_run(struct gt_ledger *ledger, struct gt_runfile *file)
{
	GT_AUTO_FREE char *name = keep_file(ledger, file);

	if (gt_ledger_settle(ledger, gt_ledger_start(ledger) || complete_run(ledger, file, name))) {
		if (name)
			gt_say("warning: the run is kept as %s, but is not in the ledger: %s",
			       file->path, gt_error());
	} else if (name && *name != '/') {
		gt_ledger_hint_daily(ledger);
	} else {
		gt_ledger_keep_copies(ledger);
	}
}

static int write_id(const char *path, int64_t id)
{
	sqlite3 *database = gt_sql_open(path, SQLITE_OPEN_READWRITE);
	int failed = !database || gt_sql_run(database, "UPDATE run SET id = ?", "i", id);

	sqlite3_close(database);
	return failed;
}

static int reenter(struct gt_ledger *ledger, struct gt_runfile *file, const char *name)
{
	struct gt_run *run = &file->run;
	int64_t old_id = run->id;
	GT_AUTO_FREE char *command = gt_shell_line(&run->command);
	sqlite3_stmt *row = gt_sql_query(
		ledger->database,
		"SELECT file, kind = 'run' AND file IS NULL AND redact_line(text) = ? AND "
		"abs(julianday(time) - julianday(?)) * 86400 < 30 FROM entries WHERE id = ?",
		"tti", command, run->started, old_id);
	int taken = gt_sql_step(row);
	bool is_there = taken > 0 && gt_same(gt_sql_text(row, 0), name);
	bool lacks_file = taken > 0 && gt_sql_integer(row, 1) > 0;

	sqlite3_finalize(row);
	if (taken < 0)
		return -1;
	if (is_there)
		return 0;
	/* Its entry was never completed, or was given up, for want of room. */
	if (lacks_file)
		return complete_run(ledger, file, name);
	if (taken)
		run->id = GT_UNKNOWN;
	return insert_run(ledger, run, run->started, NULL) ||
	       (run->id != old_id && write_id(file->path, run->id)) ||
	       complete_run(ledger, file, name);
}

int gt_ledger_reenter_file(struct gt_ledger *ledger, struct gt_runfile *file)
{
	GT_AUTO_FREE char *name = gt_format("runs/%s", basename(file->path));

	return gt_ledger_settle(ledger, gt_ledger_start(ledger) || reenter(ledger, file, name));
}

bool gt_ledger_is_reference(const char *word)
{
	if (strcmp(word, "last") == 0)
		return true;
	if (gt_starts_with(word, "last~"))
		word += strlen("last~");
	return *word && !word[strspn(word, "0123456789")];
}

/* Stands on the run's id, file and outcome. NULL on a failure. */
static sqlite3_stmt *find_row(struct gt_ledger *ledger, const char *reference)
{
	int64_t number = strtoll(reference + strcspn(reference, "0123456789"), NULL, 10);
	sqlite3_stmt *row = gt_sql_query(
		ledger->database,
		gt_starts_with(reference, "last")
			? "SELECT id, file, outcome FROM entries WHERE kind = 'run' "
			  "AND outcome IS NOT NULL ORDER BY id DESC LIMIT 1 OFFSET ?"
			: "SELECT id, file, outcome FROM entries WHERE kind = 'run' AND id = ?",
		"i", number);
	int result = gt_ledger_is_reference(reference) ? gt_sql_step(row) : 0;

	if (result > 0)
		return row;
	if (result == 0)
		gt_error_set("the ledger in %s has no run '%s'; `gputally log` lists its runs",
			     ledger->folder, reference);
	sqlite3_finalize(row);
	return NULL;
}

int64_t gt_ledger_run_id(struct gt_ledger *ledger, const char *reference)
{
	GT_AUTO_SQL sqlite3_stmt *row = find_row(ledger, reference);

	return row ? gt_sql_integer(row, 0) : -1;
}

char *gt_ledger_find_run(struct gt_ledger *ledger, const char *reference)
{
	GT_AUTO_SQL sqlite3_stmt *row = find_row(ledger, reference);
	char *path = row ? gt_ledger_path(ledger, gt_sql_text(row, 1)) : NULL;

	if (!row || (path && access(path, R_OK) == 0))
		return path;
	if (path && errno != ENOENT)
		gt_error_set("cannot read %s: %s%s", path, strerror(errno), gt_ledger_remedy(path));
	else
		gt_error_set("run %s has no file: %s", reference,
			     gt_sql_text(row, 2) ? "it was pruned, or could not be kept"
						 : "it has not ended");
	free(path);
	return NULL;
}
