#include "store/twins.h"

#include <string.h>

#include "store/sql.h"

/* What the two collectors' clocks may differ by. */
#define SLACK_NS 2000000

enum role {
	NO_ROLE,
	UPPER,
	LOWER
};

static enum role role_of(const struct gt_run *run, size_t source, gt_runs_on *runs_on)
{
	GT_EACH(other, run->sources) {
		if (runs_on(&run->sources.items[source], other))
			return UPPER;
		if (runs_on(other, &run->sources.items[source]))
			return LOWER;
	}
	return NO_ROLE;
}

/* A software device has another key under each API. A kernel's descriptor is NAME.kd. */
static size_t family_of(struct gt_map **families, const struct gt_run *run, size_t position)
{
	const struct gt_kernel *kernel = &run->kernels.items[position];
	const struct gt_device *device =
		&run->devices.items[run->sources.items[kernel->source].device];
	struct gt_text key = {0};

	gt_text_append(&key, (const char *)kernel->work_items, sizeof(kernel->work_items));
	gt_text_add(&key, "%s\n%s", gt_same(device->vendor, "software") ? "" : device->key,
		    kernel->symbol);

	ptrdiff_t known = gt_map_claim(
		families, key.data,
		key.length - (gt_ends_with(kernel->symbol, ".kd") ? strlen(".kd") : 0), position);

	free(key.data);
	return known < 0 ? position : (size_t)known;
}

/* How many kernels may have a twin, or -1. */
static int64_t list_kernels(sqlite3 *database, const struct gt_run *run, gt_runs_on *runs_on)
{
	struct gt_map *families = NULL;
	int64_t count = 0;

	for (size_t i = 0; i < run->kernels.count && count >= 0; i++) {
		enum role role = role_of(run, run->kernels.items[i].source, runs_on);

		if (role == NO_ROLE)
			continue;
		if ((!count++ &&
		     gt_sql_script(
			     database,
			     "CREATE TEMP TABLE kin (kernel INTEGER PRIMARY KEY, family, role);"
			     "CREATE TEMP TABLE twins (lower INTEGER PRIMARY KEY, upper)")) ||
		    gt_sql_run(database, "INSERT INTO kin VALUES (?, ?, ?)", "iii", (int64_t)i,
			       (int64_t)family_of(&families, run, i), (int64_t)role))
			count = -1;
	}
	gt_map_free(&families, NULL);
	return count;
}

/* The launches of one role, in an order in which twins come side by side. */
struct cursor {
	sqlite3_stmt *rows;
	int state; /* as gt_sql_step() gives it */
	int64_t process, family, start_ns, end_ns, id, kernel;
};

static void advance(struct cursor *cursor)
{
	int64_t *fields[] = {&cursor->process, &cursor->family, &cursor->start_ns,
			     &cursor->end_ns,  &cursor->id,     &cursor->kernel};

	cursor->state = gt_sql_step(cursor->rows);
	for (size_t i = 0; cursor->state > 0 && i < GT_COUNT(fields); i++)
		*fields[i] = gt_sql_integer(cursor->rows, (int)i);
}

static struct cursor open_cursor(sqlite3 *database, enum role role)
{
	struct cursor cursor = {.rows = gt_sql_query(database,
						     "SELECT process, family, start_ns, start_ns + "
						     "ifnull(duration_ns, 0), id, kernel"
						     "  FROM launches JOIN kin USING (kernel) "
						     "WHERE role = ? AND start_ns IS NOT NULL"
						     "  ORDER BY 1, 2, 3",
						     "i", (int64_t)role)};

	advance(&cursor);
	return cursor;
}

/* Below 0 when `lower` comes too early to be a twin of `upper`, and above when too late. */
static int compare(const struct cursor *lower, const struct cursor *upper)
{
	if (lower->process != upper->process)
		return lower->process < upper->process ? -1 : 1;
	if (lower->family != upper->family)
		return lower->family < upper->family ? -1 : 1;
	return lower->start_ns < upper->start_ns - SLACK_NS
		       ? -1
		       : lower->start_ns - SLACK_NS > upper->end_ns;
}

static void take_resources(struct gt_kernel *lower, const struct gt_kernel *upper)
{
	if (lower->registers == GT_UNKNOWN)
		lower->registers = upper->registers;
	if (lower->shared_bytes == GT_UNKNOWN)
		lower->shared_bytes = upper->shared_bytes;
	if (lower->scratch_bytes == GT_UNKNOWN)
		lower->scratch_bytes = upper->scratch_bytes;
}

static int64_t pair_up(sqlite3 *database, struct gt_run *run)
{
	struct cursor upper = open_cursor(database, UPPER), lower = open_cursor(database, LOWER);
	sqlite3_stmt *insert = gt_sql_prepare(database, "INSERT INTO twins VALUES (?, ?)");
	int64_t count = 0;
	bool failed = !insert;

	while (!failed && upper.state > 0 && lower.state > 0) {
		int order = compare(&lower, &upper);

		if (!order) {
			failed = gt_sql_rerun(insert, "ii", lower.id, upper.id);
			take_resources(&run->kernels.items[lower.kernel],
				       &run->kernels.items[upper.kernel]);
			count += !run->processes.items[upper.process].attempt;
		}
		if (order <= 0)
			advance(&lower);
		if (order >= 0)
			advance(&upper);
	}
	sqlite3_finalize(insert);
	sqlite3_finalize(upper.rows);
	sqlite3_finalize(lower.rows);
	return failed || upper.state < 0 || lower.state < 0 ? -1 : count;
}

/* The call that the program made is the upper API's. */
static const char move_links[] =
	"REPLACE INTO trace_links SELECT kept.process, kept.sequence, kept.kernel, link FROM twins"
	"  JOIN launches AS kept ON kept.id = lower JOIN launches AS gone ON gone.id = upper"
	"  JOIN trace_links AS links ON links.process = gone.process"
	"    AND links.sequence = gone.sequence AND links.kernel = gone.kernel";

static const char merge[] =
	"UPDATE launches SET duration_ns = ifnull(launches.duration_ns, gone.duration_ns),"
	"  range = ifnull(launches.range, gone.range)"
	"  FROM twins JOIN launches AS gone ON gone.id = upper WHERE launches.id = lower;"
	"DELETE FROM readings WHERE launch IN (SELECT upper FROM twins);"
	"DELETE FROM launches WHERE id IN (SELECT upper FROM twins);"
	"DROP TABLE twins; DROP TABLE kin";

int64_t gt_join_twins(struct gt_runfile_writer *writer, struct gt_run *run, gt_runs_on *runs_on)
{
	sqlite3 *database = gt_runfile_writer_database(writer);
	int64_t count = list_kernels(database, run, runs_on);

	if (count <= 0)
		return count;
	count = gt_runfile_let_change(writer) ? -1 : pair_up(database, run);
	if (count < 0 ||
	    (gt_sql_has_table(database, "trace_links") && gt_sql_script(database, move_links)) ||
	    gt_sql_script(database, merge))
		return -1;
	return count;
}
