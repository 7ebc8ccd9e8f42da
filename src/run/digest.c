#include "run/digest.h"

#include "base/map.h"
#include "run/graphs.h"
#include "run/sql.h"

#define MOST_ENTRIES_IN_MEMORY ((size_t)1 << 17)
#define FEWEST_LAUNCHES 20000
/* To fetch a launch by its id costs about as much as to read this many in a row. */
#define LEAST_SAVING 2

static void clear_entries(struct gt_digest *digest)
{
	gt_map_free(&digest->positions, NULL);
	digest->entries.count = 0;
	digest->launches = 0;
}

void gt_digest_free(struct gt_digest *digest)
{
	gt_map_free(&digest->positions, NULL);
	free(digest->entries.items);
	free(digest->untimed.items);
	*digest = (struct gt_digest){0};
}

int gt_digest_abandon(struct gt_digest *digest, sqlite3 *database)
{
	gt_digest_free(digest);
	digest->abandoned = true;
	return gt_sql_script(database, "DELETE FROM digest");
}

static int write_entries(struct gt_digest *digest, sqlite3 *database)
{
	if (!digest->begun && digest->launches < LEAST_SAVING * (int64_t)digest->entries.count)
		return gt_digest_abandon(digest, database);

	sqlite3_stmt *insert =
		gt_sql_prepare(database, "INSERT INTO digest (launch, copies) VALUES (?, ?)");
	int failed = insert ? 0 : -1;

	GT_EACH(entry, digest->entries)
		failed = failed ? failed : gt_sql_rerun(insert, "ii", entry->launch, entry->copies);
	sqlite3_finalize(insert);
	digest->begun = true;
	clear_entries(digest);
	return failed;
}

/* A launch with no `kind` stands alone. */
static int enter(struct gt_digest *digest, sqlite3 *database, int64_t id,
		 const struct gt_digest_kind *kind)
{
	if (digest->abandoned)
		return 0;

	ptrdiff_t position =
		kind ? gt_map_claim(&digest->positions, kind, sizeof(*kind), digest->entries.count)
		     : -1;

	digest->launches++;
	if (position < 0)
		*GT_PUSH(digest->entries) = (struct gt_digest_entry){.launch = id};
	else
		digest->entries.items[position].copies++;
	return digest->entries.count < MOST_ENTRIES_IN_MEMORY ? 0 : write_entries(digest, database);
}

struct gt_digest_kind gt_digest_kind_of(const struct gt_launch *launch)
{
	return (struct gt_digest_kind){
		(int64_t)launch->kernel, (int64_t)launch->process,    launch->range,
		launch->flags,           gt_launch_stored_ns(launch), launch->caller};
}

int gt_digest_add(struct gt_digest *digest, sqlite3 *database, int64_t id,
		  const struct gt_launch *launch)
{
	const struct gt_digest_kind kind = gt_digest_kind_of(launch);

	if (launch->reading_count)
		return enter(digest, database, id, NULL);
	if (kind.duration_ns != GT_UNKNOWN)
		return enter(digest, database, id, &kind);
	/* It may be a graph's, which gets its time later. */
	if (!digest->abandoned)
		*GT_PUSH(digest->untimed) = (struct gt_digest_untimed){id, kind};
	return 0;
}

int gt_digest_checkpoint(struct gt_digest *digest, sqlite3 *database, const struct gt_run *run)
{
	/* By position, since to abandon the digest empties the list. */
	for (size_t i = 0; i < digest->untimed.count; i++) {
		const struct gt_digest_untimed next = digest->untimed.items[i];

		if (run && run->kernels.items[next.kind.kernel].key.kind == GT_GRAPH)
			digest->graphs++;
		else if (enter(digest, database, next.launch, &next.kind))
			return -1;
	}
	digest->untimed.count = 0;
	return 0;
}

struct destination {
	struct gt_digest *digest;
	sqlite3 *database;
};

static int enter_graph(void *destination, int64_t id, const struct gt_launch *launch)
{
	const struct destination *to = destination;
	const struct gt_digest_kind kind = gt_digest_kind_of(launch);

	return enter(to->digest, to->database, id, &kind);
}

static int enter_graphs(struct gt_digest *digest, sqlite3 *database)
{
	int64_t found = gt_visit_bare_graphs(database, enter_graph,
					     &(struct destination){digest, database});

	if (found < 0)
		return -1;
	/* Of launches that share a sequence number, only one was found. */
	return found == digest->graphs ? 0 : gt_digest_abandon(digest, database);
}

int gt_digest_finish(struct gt_digest *digest, sqlite3 *database)
{
	if (digest->graphs && enter_graphs(digest, database))
		return -1;
	if (digest->abandoned || (!digest->begun && digest->launches < FEWEST_LAUNCHES))
		return 0;
	return write_entries(digest, database);
}
