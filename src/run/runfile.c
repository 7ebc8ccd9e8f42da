#include "run/runfile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/files.h"
#include "base/map.h"
#include "base/temporary.h"
#include "run/doubts.h"
#include "run/launch_rows.h"
#include "run/migration.h"
#include "run/model_tables.h"
#include "run/redaction.h"
#include "run/sql.h"
#include "run/thinning.h"

#define TIMELESS_COLUMNS                                                                           \
	"id, kernel, process, NULL, NULL, NULL, duration_ns, range, flags, readings, caller"
#define MOST_COPIES ((int64_t)1 << 40)
#define MOST_DOUBTS 100000

struct gt_runfile_cursor {
	sqlite3_stmt *launches;
	struct gt_histogram_reader bins; /* which follow the launches, unless it has no rows */
	struct gt_packed packed;
	bool has_digest, has_copies, has_times, in_bins;
	struct gt_map *doubts; /* a struct gt_doubted by a launch's id */
	struct gt_interner whys;
	size_t doubt_count;
};

static int check_format(const struct gt_runfile *file, int64_t *version)
{
	int64_t application;

	if (gt_sql_number(file->database, "PRAGMA application_id", &application) &&
	    sqlite3_errcode(file->database) != SQLITE_NOTADB)
		return gt_fail("%s; use another copy of the run", gt_error());
	if (application != GT_RUNFILE_APPLICATION)
		return gt_fail("%s is not a run file; `gputally stat -o NAME" GT_RUNFILE_SUFFIX
			       "` writes one",
			       file->path);
	if (gt_sql_number(file->database, "PRAGMA user_version", version))
		return -1;
	if (*version > GT_RUNFILE_VERSION)
		return gt_fail("%s has format %" PRId64
			       ", and this gputally reads up to %d; install a newer one",
			       file->path, *version, GT_RUNFILE_VERSION);
	return 0;
}

static int load(struct gt_runfile *file)
{
	int64_t version, has_digest = 0, marks;

	if (check_format(file, &version))
		return -1;
	/* A view in place of a table could run without end. Our own temporary ones still work. */
	sqlite3_db_config(file->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	if (gt_migrate(file->database, version) || gt_model_load(file->database, &file->run) ||
	    gt_check_integrity(file->database, file->descriptor) ||
	    gt_sql_number(file->database, "SELECT count(*) FROM marks", &marks) ||
	    (!marks && gt_sql_has_table(file->database, "digest") &&
	     gt_sql_number(file->database, "SELECT EXISTS (SELECT 1 FROM digest)", &has_digest)))
		return gt_fail("%s; use another copy of the run", gt_error());
	gt_run_drop_kernel_index(&file->run);
	file->cursor->has_digest = has_digest;
	if (marks)
		gt_run_notice(
			&file->run, GT_ERROR, "unfinished",
			"the run's file stops before the program's end, so later launches are "
			"missing. "
			"If gputally was killed, its next command on that host completes the run");
	file->has_secrets = gt_run_redact(&file->run);
	file->stored_notices = file->run.notices.count;
	if (gt_sql_has_table(file->database, "histogram") &&
	    gt_thinning_describe(&file->run, file->database, &file->binned_launches))
		return gt_fail("%s; use another copy of the run", gt_error());
	return 0;
}

struct gt_runfile *gt_runfile_open(const char *path)
{
	struct gt_runfile *file = gt_alloc(1, sizeof(*file));

	gt_run_init(&file->run);
	file->path = gt_strdup(path);
	file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	file->cursor = gt_alloc(1, sizeof(*file->cursor));
	file->database = gt_sql_open(path, SQLITE_OPEN_READONLY);
	if (file->database && load(file) == 0)
		return file;
	gt_runfile_close(file);
	return NULL;
}

static const char *query_for(const struct gt_runfile *file, enum gt_launch_order order)
{
	if (order == GT_BINNED)
		return "SELECT 1 WHERE 0";
	if (order == GT_AS_STORED)
		return "SELECT " GT_LAUNCH_COLUMNS " FROM launches";
	if (order == GT_AS_SUBMITTED)
		return "SELECT " GT_LAUNCH_COLUMNS " FROM launches ORDER BY process, sequence, id";
	if (order == GT_DIGESTED && file->cursor->has_digest)
		return "SELECT " TIMELESS_COLUMNS
		       ", copies FROM digest LEFT JOIN launches ON id = launch ORDER BY launch";
	if (order == GT_DIGESTED)
		return "SELECT " TIMELESS_COLUMNS " FROM launches";
	/* A large file of one process has no index, and needs no sorting. */
	if (file->run.processes.count > 1)
		return "SELECT " TIMELESS_COLUMNS " FROM counted_launches ORDER BY process, id";
	return "SELECT " TIMELESS_COLUMNS " FROM counted_launches";
}

static int start(struct gt_runfile *file, enum gt_launch_order order, const char *query,
		 int64_t rank)
{
	struct gt_runfile_cursor *cursor = file->cursor;

	sqlite3_finalize(cursor->launches);
	cursor->launches = gt_sql_prepare(file->database, query);
	cursor->has_copies = order == GT_DIGESTED && cursor->has_digest;
	cursor->has_times = order == GT_AS_STORED || order == GT_AS_SUBMITTED;
	sqlite3_finalize(cursor->bins.rows);
	cursor->bins.rows = NULL;
	cursor->in_bins = false;
	if (cursor->launches && order >= GT_DIGESTED && file->binned_launches)
		return gt_histogram_rewind(&cursor->bins, file->database, rank);
	return cursor->launches ? 0 : -1;
}

int gt_runfile_rewind(struct gt_runfile *file, enum gt_launch_order order)
{
	return start(file, order, query_for(file, order), GT_UNKNOWN);
}

int gt_runfile_rewind_rank(struct gt_runfile *file, int64_t rank)
{
	GT_AUTO_FREE char *query = gt_format("SELECT * FROM (%s) WHERE process IN (SELECT id FROM "
					     "processes WHERE rank = %" PRId64 ")",
					     query_for(file, GT_DIGESTED), rank);

	return start(file, GT_DIGESTED, query, rank);
}

int gt_runfile_next(struct gt_runfile *file, struct gt_launch *launch)
{
	struct gt_runfile_cursor *cursor = file->cursor;
	int result = cursor->in_bins ? 0 : gt_sql_step(cursor->launches);

	cursor->in_bins = !result && cursor->bins.rows;
	if (cursor->in_bins)
		return gt_histogram_next(&cursor->bins, &file->run, launch);
	if (result <= 0)
		return result;
	if (!gt_launch_from_row(launch, cursor->launches, cursor->has_times, &file->run,
				&cursor->packed))
		return gt_model_damaged(file->database, "launches");
	if (cursor->doubts) {
		int64_t id = sqlite3_column_int64(cursor->launches, 0);

		launch->doubted = gt_map_get(cursor->doubts, &id, sizeof(id));
	}
	if (cursor->has_copies)
		launch->copies = sqlite3_column_int64(cursor->launches, GT_LAUNCH_COLUMN_COUNT);
	return launch->copies >= 0 && launch->copies <= MOST_COPIES
		       ? 1
		       : gt_model_damaged(file->database, "digest");
}

#define IS_A_LAUNCH                                                                                \
	"NOT " GT_SQL_REPEAT " AND kernel NOT IN (SELECT id FROM kernels WHERE kind = 'graph')"

bool gt_runfile_doubt(struct gt_runfile *file, size_t counter, const char *why)
{
	struct gt_runfile_cursor *cursor = file->cursor;

	if (cursor->in_bins || cursor->doubt_count == MOST_DOUBTS)
		return false;

	int64_t id = sqlite3_column_int64(cursor->launches, 0);
	void **first = gt_map_slot(&cursor->doubts, &id, sizeof(id));
	struct gt_doubted *doubted = gt_alloc(1, sizeof(*doubted));

	*doubted = (struct gt_doubted){counter, gt_interned(&cursor->whys, why), *first};
	*first = doubted;
	cursor->doubt_count++;
	return true;
}

static void free_doubts(void *first)
{
	for (struct gt_doubted *doubted = first, *next; doubted; doubted = next) {
		next = doubted->next;
		free(doubted);
	}
}

int64_t gt_runfile_count_launches(const struct gt_runfile *file)
{
	/* With no condition, SQLite counts without reading the rows. */
	const char *query = "SELECT count(*) FROM launches";
	bool all_count = true;
	int64_t count;

	GT_EACH(process, file->run.processes)
		all_count &= !process->attempt;
	GT_EACH(kernel, file->run.kernels)
		all_count &= kernel->key.kind != GT_GRAPH;
	if (file->cursor->has_digest)
		query = "SELECT total(copies + 1) FROM digest CROSS JOIN launches ON id = launch "
			"WHERE " IS_A_LAUNCH;
	else if (!all_count)
		query = "SELECT count(*) FROM launches WHERE " IS_A_LAUNCH;
	gt_sql_number(file->database, query, &count);
	return count + file->binned_launches;
}

static int copy_bytes(int descriptor, const char *path, FILE *out)
{
	char block[65536];
	ssize_t got;

	for (off_t offset = 0; (got = pread(descriptor, block, sizeof(block), offset)) > 0;
	     offset += got)
		fwrite(block, 1, (size_t)got, out);
	return got < 0 ? gt_fail("cannot read %s: %s", path, strerror(errno)) : 0;
}

static int copy_redacted(const struct gt_runfile *file, const char *folder, FILE *out)
{
	GT_AUTO_FREE char *path = gt_format("%s/redacted" GT_RUNFILE_SUFFIX, folder);
	FILE *draft = fopen(path, "w+e");

	if (!draft)
		return gt_fail("cannot write %s: %s", path, strerror(errno));

	int failed = copy_bytes(file->descriptor, file->path, draft);

	if (!failed && (fflush(draft) || ferror(draft)))
		failed = gt_fail("cannot write %s: %s", path, strerror(errno));
	failed = failed || gt_redact_file(path, &file->run) || copy_bytes(fileno(draft), path, out);
	fclose(draft);
	return failed ? -1 : 0;
}

int gt_runfile_copy(const struct gt_runfile *file, FILE *out)
{
	if (!file->has_secrets)
		return copy_bytes(file->descriptor, file->path, out);

	GT_AUTO_FREE char *folder = gt_folder_temporary();
	int failed = folder ? copy_redacted(file, folder, out) : -1;

	if (folder)
		gt_folder_remove(folder);
	return failed;
}

void gt_runfile_close(struct gt_runfile *file)
{
	if (!file)
		return;
	gt_map_free(&file->cursor->doubts, free_doubts);
	gt_interner_free(&file->cursor->whys);
	gt_packed_free(&file->cursor->packed);
	sqlite3_finalize(file->cursor->launches);
	sqlite3_finalize(file->cursor->bins.rows);
	sqlite3_close(file->database);
	if (file->descriptor >= 0)
		close(file->descriptor);
	gt_run_free(&file->run);
	free(file->cursor);
	free(file->path);
	free(file);
}
