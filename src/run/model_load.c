/* A run file may come from anyone, so every reference in it is checked here. */
#include "run/launch_rows.h"
#include "run/model_tables.h"
#include "run/sql.h"

static char *copy(sqlite3_stmt *row, int column)
{
	return gt_strdup(gt_sql_text(row, column));
}

static bool is_below(sqlite3_stmt *row, int column, size_t count)
{
	return (uint64_t)gt_sql_integer(row, column) < count;
}

static bool is_next(sqlite3_stmt *row, size_t count)
{
	return gt_sql_integer(row, 0) == (int64_t)count;
}

static bool load_header(struct gt_run *run, sqlite3_stmt *row)
{
	int ending = gt_word_index(gt_ending_names, GT_ENDING_COUNT, gt_sql_text(row, 4));
	int mode = gt_word_index(gt_mode_names, GT_MODE_COUNT, gt_sql_text(row, 6));

	run->id = gt_sql_integer(row, 0);
	run->source = copy(row, 1);
	run->started = copy(row, 2);
	run->wall_ns = gt_sql_integer(row, 3);
	run->ending = ending < 0 ? GT_ENDED_EXIT : (enum gt_ending)ending;
	run->ending_code = ending < 0 ? GT_UNKNOWN : gt_sql_integer(row, 5);
	run->mode = mode < 0 ? GT_MODE_UNSET : (enum gt_mode)mode;
	run->pass_count = gt_sql_integer(row, 7);
	return run->ending_code >= GT_UNKNOWN && run->ending_code <= UINT8_MAX;
}

static bool load_list_item(struct gt_run *run, sqlite3_stmt *row)
{
	static const char *const names[] = {"command", "request", "metrics"};
	struct gt_strings *lists[] = {&run->command, &run->request, &run->metrics};
	int list = gt_word_index(names, GT_COUNT(names), gt_sql_text(row, 0));

	if (!gt_sql_text(row, 1))
		return false;
	if (gt_same(gt_sql_text(row, 0), "ranges"))
		return (int64_t)gt_intern(&run->ranges, gt_sql_text(row, 1)) ==
		       gt_sql_integer(row, 2);
	if (list >= 0)
		gt_strings_add(lists[list], gt_sql_text(row, 1));
	return true;
}

static bool load_device(struct gt_run *run, sqlite3_stmt *row)
{
	if (!is_next(row, run->devices.count))
		return false;
	*GT_PUSH(run->devices) = (struct gt_device){.index = gt_sql_integer(row, 1),
						    .key = copy(row, 2),
						    .vendor = copy(row, 3),
						    .name = copy(row, 4),
						    .arch = copy(row, 5)};
	return true;
}

static bool load_pair(struct gt_run *run, sqlite3_stmt *row)
{
	const char *owner = gt_sql_text(row, 0), *key = gt_sql_text(row, 2);
	struct gt_pairs *pairs = gt_same(owner, "tag") ? &run->tags : &run->settings;

	if (!key || !gt_sql_text(row, 3))
		return false;
	if (gt_same(owner, "device")) {
		if (!is_below(row, 1, run->devices.count))
			return false;
		pairs = &run->devices.items[gt_sql_integer(row, 1)].properties;
	} else if (gt_same(owner, "source")) {
		if (!is_below(row, 4, run->sources.count))
			return false;
		pairs = &run->sources.items[gt_sql_integer(row, 4)].facts;
	}
	gt_pairs_set(pairs, key, gt_sql_text(row, 3));
	return true;
}

static bool load_source(struct gt_run *run, sqlite3_stmt *row)
{
	if (!is_next(row, run->sources.count) || !is_below(row, 1, run->devices.count))
		return false;
	*GT_PUSH(run->sources) =
		(struct gt_source){(size_t)gt_sql_integer(row, 1), copy(row, 2), copy(row, 3), {0}};
	return true;
}

static bool load_process(struct gt_run *run, sqlite3_stmt *row)
{
	if (!is_next(row, run->processes.count))
		return false;
	*GT_PUSH(run->processes) =
		(struct gt_process){gt_sql_integer(row, 1), gt_sql_integer(row, 2),
				    gt_sql_integer(row, 3), copy(row, 4), copy(row, 5)};
	return true;
}

static bool load_kernel(struct gt_run *run, sqlite3_stmt *row)
{
	int kind = gt_word_index(gt_kind_names, GT_KIND_COUNT, gt_sql_text(row, 2));
	struct gt_kernel kernel = {.symbol = gt_sql_text(row, 1),
				   .code = gt_sql_text(row, 13),
				   .key.kind = (enum gt_kind)kind,
				   .key.source = (size_t)gt_sql_integer(row, 3),
				   .registers = gt_sql_integer(row, 10),
				   .shared_bytes = gt_sql_integer(row, 11),
				   .scratch_bytes = gt_sql_integer(row, 12),
				   .register_kinds = {(uint16_t)sqlite3_column_int(row, 14),
						      (uint16_t)sqlite3_column_int(row, 15),
						      (uint16_t)sqlite3_column_int(row, 16)}};

	for (int axis = 0; axis < 3; axis++) {
		kernel.key.work_items[axis] = (uint64_t)sqlite3_column_int64(row, 4 + axis);
		kernel.key.group_size[axis] = (uint64_t)sqlite3_column_int64(row, 7 + axis);
	}
	return kind >= 0 && kernel.symbol && kernel.key.source < run->sources.count &&
	       is_next(row, gt_run_kernel(run, &kernel));
}

static bool load_caller(struct gt_run *run, sqlite3_stmt *row)
{
	struct gt_caller caller = {.function = gt_sql_text(row, 2),
				   .file = gt_sql_text(row, 3),
				   .line = gt_sql_integer(row, 4),
				   .op = gt_sql_text(row, 5),
				   .model = gt_sql_text(row, 6),
				   .module = gt_sql_text(row, 7),
				   .phase = gt_sql_text(row, 8)};

	if (!gt_caller_restore(&caller.parent, gt_sql_integer(row, 1), run) ||
	    !caller.model != !caller.module)
		return false;

	uint32_t number = gt_run_caller(run, &caller);

	return is_next(row, number - 1) && gt_caller_at(run, number)->depth <= GT_DEEPEST_CALLER;
}

static bool load_entries(struct gt_run *run, sqlite3_stmt *row)
{
	return gt_run_enter(run, (size_t)gt_sql_integer(row, 0), (size_t)gt_sql_integer(row, 1),
			    gt_sql_integer(row, 2));
}

static bool load_counter(struct gt_run *run, sqlite3_stmt *row)
{
	struct gt_counter counter = {.source = (size_t)gt_sql_integer(row, 1),
				     .name = (char *)gt_sql_text(row, 2),
				     .unit = (char *)gt_sql_text(row, 3),
				     .dimensions = (char *)gt_sql_text(row, 4),
				     .ratio = gt_sql_integer(row, 5) > 0};

	return counter.name && counter.source < run->sources.count &&
	       is_next(row, gt_run_counter(run, &counter));
}

static bool load_caveat(struct gt_run *run, sqlite3_stmt *row)
{
	int state = gt_word_index(gt_state_names, GT_STATE_COUNT, gt_sql_text(row, 3));

	if (state < 0 || !is_below(row, 0, run->sources.count) || !gt_sql_text(row, 4) ||
	    (gt_sql_integer(row, 1) != GT_UNKNOWN && !is_below(row, 1, run->kernels.count)))
		return false;
	gt_run_caveat(run, (size_t)gt_sql_integer(row, 0), gt_sql_integer(row, 1),
		      gt_sql_text(row, 2), (enum gt_state)state, gt_sql_text(row, 4));
	return true;
}

static bool load_notice(struct gt_run *run, sqlite3_stmt *row)
{
	int level = gt_word_index(gt_level_names, GT_LEVEL_COUNT, gt_sql_text(row, 0));

	if (level < 0 || !gt_sql_text(row, 1) || !gt_sql_text(row, 2))
		return false;
	gt_run_notice(run, (enum gt_level)level, gt_sql_text(row, 1), "%s", gt_sql_text(row, 2));
	return true;
}

static const struct {
	const char *name, *query;
	bool (*load)(struct gt_run *run, sqlite3_stmt *row);
} tables[] = {
	{"run",
	 "SELECT id, source, started, wall_ns, ended_how, ended_code, mode, passes FROM run LIMIT "
	 "1",
	 load_header},
	{"lists", "SELECT list, text, position FROM lists ORDER BY list, position", load_list_item},
	{"devices", "SELECT id, number, key, vendor, name, arch FROM devices ORDER BY id",
	 load_device},
	{"sources", "SELECT id, device, backend, chip FROM sources ORDER BY id", load_source},
	{"pairs", "SELECT owner, device, key, value, source FROM pairs ORDER BY rowid", load_pair},
	{"processes", "SELECT id, pid, rank, attempt, name, host FROM processes ORDER BY id",
	 load_process},
	{"kernels", "SELECT " GT_KERNEL_COLUMNS " FROM kernels ORDER BY id", load_kernel},
	{"callers", "SELECT " GT_CALLER_COLUMNS " FROM callers ORDER BY id", load_caller},
	{"entries", "SELECT process, range, count FROM entries", load_entries},
	{"counters", "SELECT id, source, name, unit, dimensions, ratio FROM counters ORDER BY id",
	 load_counter},
	{"caveats", "SELECT source, kernel, name, state, why FROM caveats ORDER BY rowid",
	 load_caveat},
	{"notices", "SELECT level, code, text FROM notices ORDER BY rowid", load_notice},
};

int gt_model_damaged(sqlite3 *database, const char *table)
{
	return gt_fail("%s is damaged: its %s table is not consistent",
		       sqlite3_db_filename(database, "main"), table);
}

int gt_model_load(sqlite3 *database, struct gt_run *run)
{
	for (size_t i = 0; i < GT_COUNT(tables); i++) {
		sqlite3_stmt *row = gt_sql_prepare(database, tables[i].query);
		int result;

		while ((result = gt_sql_step(row)) > 0 && tables[i].load(run, row))
			continue;
		sqlite3_finalize(row);
		if (result)
			return result < 0 ? -1 : gt_model_damaged(database, tables[i].name);
	}
	return 0;
}
