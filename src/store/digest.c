#include "store/digest.h"

#define MOST_ENTRIES_IN_MEMORY ((size_t)1 << 17)
#define FEWEST_LAUNCHES 20000
/* To fetch a launch by its id costs about as much as to read this many in a row. */
#define LEAST_SAVING 2

void gt_digest_free(struct gt_digest *digest)
{
	gt_map_free(&digest->positions, NULL);
	free(digest->entries.items);
	*digest = (struct gt_digest){.begun = digest->begun, .abandoned = digest->abandoned};
}

int gt_digest_abandon(struct gt_digest *digest, sqlite3 *database)
{
	gt_digest_free(digest);
	digest->abandoned = true;
	return gt_sql_script(database,
			     "DROP TABLE IF EXISTS partial_digest; DROP TABLE IF EXISTS digest");
}

/* The table has another name until it is whole, since a checkpoint may be the file's end. */
static int write_entries(struct gt_digest *digest, sqlite3 *database)
{
	if (!digest->begun && digest->launches < LEAST_SAVING * (int64_t)digest->entries.count)
		return gt_digest_abandon(digest, database);
	if (!digest->begun &&
	    gt_sql_script(database, "CREATE TABLE partial_digest "
				    "(launch INTEGER PRIMARY KEY, copies INTEGER NOT NULL)"))
		return -1;

	sqlite3_stmt *insert = gt_sql_prepare(database, "INSERT INTO partial_digest VALUES (?, ?)");
	int failed = insert ? 0 : -1;

	GT_EACH(entry, digest->entries)
		failed = failed ? failed : gt_sql_rerun(insert, "ii", entry->launch, entry->copies);
	sqlite3_finalize(insert);
	digest->begun = true;
	gt_digest_free(digest);
	return failed;
}

int gt_digest_add(struct gt_digest *digest, sqlite3 *database, int64_t id,
		  const struct gt_launch *launch)
{
	if (digest->abandoned)
		return 0;

	const int64_t kind[] = {(int64_t)launch->kernel, (int64_t)launch->process, launch->range,
				launch->flags, launch->duration_ns};
	/* A graph's launch gets its time later. */
	bool stands_alone = launch->reading_count || launch->duration_ns == GT_UNKNOWN;
	ptrdiff_t position = stands_alone ? -1
					  : gt_map_claim(&digest->positions, kind, sizeof(kind),
							 digest->entries.count);

	digest->launches++;
	if (position < 0)
		GT_PUSH(digest->entries)->launch = id;
	else
		digest->entries.items[position].copies++;
	return digest->entries.count < MOST_ENTRIES_IN_MEMORY ? 0 : write_entries(digest, database);
}

int gt_digest_finish(struct gt_digest *digest, sqlite3 *database)
{
	if (digest->abandoned || (!digest->begun && digest->launches < FEWEST_LAUNCHES))
		return 0;
	if (write_entries(digest, database))
		return -1;
	return digest->abandoned
		       ? 0
		       : gt_sql_script(database, "ALTER TABLE partial_digest RENAME TO digest");
}
