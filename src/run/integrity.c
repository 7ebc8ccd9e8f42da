#include <sys/stat.h>

#include "run/model_tables.h"
#include "run/sql.h"

/* The rows of a larger file are checked as they are read, so that opening it stays quick. */
#define LARGEST_SCANNED ((off_t)8 << 20)

#define STRAY(column, table) "(" #column " NOT IN (SELECT id FROM " #table "))"
#define OR " OR "

/* A table must be there if its `partner` is, and no row of it may meet `fault`. */
/* clang-format off */
static const struct {
	const char *table, *partner, *fault;
} rules[] = {
	{"launches", "run", "0"}, /* gt_launch_from_row() checks each */
	{"digest", "digest", STRAY(launch, launches)},
	{"histogram", "histogram", STRAY(kernel, kernels) OR STRAY(process, processes) OR "launches < 1"},
	{"estimates", "samples",
		"(kernel NOT NULL AND " STRAY(kernel, kernels) ")" OR STRAY(counter, counters)},
	{"samples", "estimates", STRAY(counter, counters)},
	{"trace_names", "trace_spans", "text IS NULL"},
	{"trace_threads", "trace_names", "pid IS NULL"},
	{"trace_links", "trace_names", STRAY(process, processes) OR STRAY(kernel, kernels)},
	{"trace_spans", "trace_names", STRAY(name, trace_names) OR STRAY(process, processes) OR
		"(source NOT NULL AND " STRAY(source, sources) ")"},
	{"trace_frames", "trace_names",
		STRAY(function, trace_names) OR STRAY(module, trace_names) OR "caller >= id"},
	{"trace_stacks", "trace_names", STRAY(frame, trace_frames)},
};
/* clang-format on */

int gt_check_integrity(sqlite3 *database, int descriptor)
{
	int64_t page_size, pages, faults;
	struct stat file;

	if (fstat(descriptor, &file) || gt_sql_number(database, "PRAGMA page_size", &page_size) ||
	    gt_sql_number(database, "PRAGMA page_count", &pages))
		return gt_sql_fail(database);
	/* SQLite would read the rest of a last page as zeros. */
	if (file.st_size < page_size * pages)
		return gt_fail("%s is damaged: it is cut short",
			       sqlite3_db_filename(database, "main"));
	for (size_t i = 0; i < GT_COUNT(rules); i++) {
		if (!gt_sql_has_table(database, rules[i].partner))
			continue;

		GT_AUTO_FREE char *query =
			gt_format("SELECT EXISTS (SELECT 1 FROM %s WHERE %d AND (%s))",
				  rules[i].table, file.st_size <= LARGEST_SCANNED, rules[i].fault);
		int failed = gt_sql_number(database, query, &faults);

		if (failed || faults)
			return failed ? -1 : gt_model_damaged(database, rules[i].table);
	}
	return 0;
}
