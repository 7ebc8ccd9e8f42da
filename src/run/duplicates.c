#include "run/duplicates.h"

#include <string.h>

#include "base/map.h"
#include "base/names.h"
#include "run/roles.h"
#include "run/sql.h"

/* What the two collectors' clocks may differ by. */
#define SLACK_NS 2000000

/* A GPU that is not on PCI has the API's name in its key. A software device has two names too. */
static const char *device_across_apis(const struct gt_run *run, size_t source)
{
	const struct gt_device *device = gt_source_device(run, source);
	const char *backend = gt_or(run->sources.items[source].backend, "");
	size_t length = strlen(backend);

	if (!device->key || gt_same(device->vendor, "software"))
		return "";
	return gt_starts_with(device->key, backend) && device->key[length] == ':'
		       ? device->key + length
		       : device->key;
}

/* A name may have another spelling under each API. */
static struct gt_key key_across_apis(struct gt_interner *texts, const struct gt_run *run,
				     const struct gt_kernel *kernel)
{
	GT_AUTO_FREE char *name = gt_name_demangle(kernel->symbol);
	struct gt_key key = {.source =
				     gt_intern(texts, device_across_apis(run, kernel->key.source))};

	key.name = (uint32_t)gt_intern(texts, name);
	memcpy(key.work_items, kernel->key.work_items, sizeof(key.work_items));
	return key;
}

static int list_kernels(sqlite3 *database, const struct gt_run *run)
{
	GT_AUTO(gt_interner_free) struct gt_interner texts = {0};
	struct gt_map *families = NULL;
	int failed = gt_sql_script(
		database, "CREATE TEMP TABLE candidates (kernel INTEGER PRIMARY KEY, family, role);"
			  "CREATE TEMP TABLE duplicates (lower INTEGER PRIMARY KEY, upper)");

	for (size_t i = 0; i < run->kernels.count && !failed; i++) {
		struct gt_key key = key_across_apis(&texts, run, &run->kernels.items[i]);

		failed = gt_sql_run(database, "INSERT INTO candidates VALUES (?, ?, ?)", "iii",
				    (int64_t)i,
				    (int64_t)gt_map_number(&families, &key, sizeof(key), i),
				    (int64_t)gt_role_of(run, run->kernels.items[i].key.source));
	}
	gt_map_free(&families, NULL);
	return failed;
}

/* The launches of one role, in an order in which duplicates come side by side. */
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

static struct cursor open_cursor(sqlite3 *database, enum gt_source_role role)
{
	struct cursor cursor = {
		.rows = gt_sql_query(database,
				     "SELECT process, family, start_ns, start_ns + "
				     "ifnull(duration_ns, 0), id, kernel"
				     "  FROM launches JOIN candidates USING (kernel) "
				     "WHERE role = ? AND start_ns IS NOT NULL"
				     "  ORDER BY 1, 2, 3",
				     "i", (int64_t)role)};

	advance(&cursor);
	return cursor;
}

/* Below 0 when `lower` comes too early to be a duplicate of `upper`, and above when too late. */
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
	if (!lower->register_kinds.vector)
		lower->register_kinds = upper->register_kinds;
	if (lower->shared_bytes == GT_UNKNOWN)
		lower->shared_bytes = upper->shared_bytes;
	if (lower->scratch_bytes == GT_UNKNOWN)
		lower->scratch_bytes = upper->scratch_bytes;
}

static int pair_up(sqlite3 *database, struct gt_run *run)
{
	struct cursor upper = open_cursor(database, GT_UPPER),
		      lower = open_cursor(database, GT_LOWER);
	GT_AUTO_SQL sqlite3_stmt *insert =
		gt_sql_prepare(database, "INSERT INTO duplicates VALUES (?, ?)");
	bool failed = !insert;

	while (!failed && upper.state > 0 && lower.state > 0) {
		int order = compare(&lower, &upper);

		if (!order) {
			failed = gt_sql_rerun(insert, "ii", lower.id, upper.id);
			take_resources(&run->kernels.items[lower.kernel],
				       &run->kernels.items[upper.kernel]);
		}
		if (order <= 0)
			advance(&lower);
		if (order >= 0)
			advance(&upper);
	}
	sqlite3_finalize(upper.rows);
	sqlite3_finalize(lower.rows);
	return failed || upper.state < 0 || lower.state < 0 ? -1 : 0;
}

/* The call that the program made is the upper API's. */
static const char move_links[] =
	"REPLACE INTO trace_links SELECT kept.process, kept.sequence, kept.kernel, link FROM "
	"duplicates"
	"  JOIN launches AS kept ON kept.id = lower JOIN launches AS gone ON gone.id = upper"
	"  JOIN trace_links AS links ON links.process = gone.process"
	"    AND links.sequence = gone.sequence AND links.kernel = gone.kernel";

static const char merge[] =
	"UPDATE launches SET duration_ns = ifnull(launches.duration_ns, gone.duration_ns),"
	"  range = ifnull(launches.range, gone.range), caller = ifnull(gone.caller, "
	"launches.caller)"
	"  FROM duplicates JOIN launches AS gone ON gone.id = upper WHERE launches.id = lower;"

	"DELETE FROM launches WHERE id IN (SELECT upper FROM duplicates);"
	"DROP TABLE duplicates; DROP TABLE candidates";

int gt_remove_duplicates(struct gt_writer *writer)
{
	sqlite3 *database = writer->database;
	bool may_have_some = false;

	for (size_t source = 0; source < writer->run->sources.count; source++)
		may_have_some |= gt_role_of(writer->run, source) != GT_NO_ROLE;
	if (!may_have_some)
		return 0;
	gt_writer_let_change(writer);
	gt_writer_touch_kernel(writer, 0);
	if (list_kernels(database, writer->run) || pair_up(database, writer->run) ||
	    (writer->has_timeline && gt_sql_script(database, move_links)))
		return -1;
	return gt_sql_script(database, merge);
}
