#include "store/model.h"

static int save_list(sqlite3 *database, const char *name, const struct gt_strings *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (gt_sql_run(database, "INSERT INTO lists VALUES (?, ?, ?)", "tit", name,
			       (int64_t)i, list->items[i]))
			return -1;
	return 0;
}

static int save_pairs(sqlite3 *database, const char *owner, int64_t device,
		      const struct gt_pairs *pairs)
{
	GT_EACH(pair, *pairs)
		if (gt_sql_run(database, "INSERT INTO pairs VALUES (?, ?, ?, ?)", "tntt", owner,
			       device, pair->key, pair->value))
			return -1;
	return 0;
}

static int save_header(sqlite3 *database, const struct gt_run *run)
{
	bool ended = run->ending_code != GT_UNKNOWN;

	return gt_sql_run(database, "INSERT INTO run VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "nttntnti",
			  run->id, run->source, run->started, run->wall_ns,
			  ended ? gt_ending_names[run->ending] : NULL, run->ending_code, run->mode,
			  run->pass_count) ||
	       save_list(database, "command", &run->command) ||
	       save_list(database, "request", &run->request) ||
	       save_list(database, "metrics", &run->metrics) ||
	       save_list(database, "ranges", &run->ranges) ||
	       save_pairs(database, "tag", GT_UNKNOWN, &run->tags) ||
	       save_pairs(database, "setting", GT_UNKNOWN, &run->settings);
}

static int save_places(sqlite3 *database, const struct gt_run *run)
{
	int failed = 0;

	for (int64_t id = 0; !failed && id < (int64_t)run->devices.count; id++) {
		const struct gt_device *device = &run->devices.items[id];

		failed = gt_sql_run(database, "INSERT INTO devices VALUES (?, ?, ?, ?, ?, ?)",
				    "intttt", id, device->index, device->key, device->vendor,
				    device->name, device->arch) ||
			 save_pairs(database, "device", id, &device->properties);
	}
	for (int64_t id = 0; !failed && id < (int64_t)run->sources.count; id++) {
		const struct gt_source *source = &run->sources.items[id];

		failed = gt_sql_run(database, "INSERT INTO sources VALUES (?, ?, ?, ?)", "iitt", id,
				    (int64_t)source->device, source->backend, source->chip);
	}
	for (int64_t id = 0; !failed && id < (int64_t)run->processes.count; id++) {
		const struct gt_process *process = &run->processes.items[id];

		failed = gt_sql_run(database, "INSERT INTO processes VALUES (?, ?, ?, ?, ?, ?)",
				    "innitt", id, process->pid, process->rank, process->attempt,
				    process->name, process->host);
	}
	return failed;
}

static int64_t size_or_unknown(uint64_t size)
{
	return size ? (int64_t)size : GT_UNKNOWN;
}

static int save_kernels(sqlite3 *database, const struct gt_run *run, size_t first)
{
	sqlite3_stmt *insert = gt_sql_prepare(
		database, "REPLACE INTO kernels VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
	int failed = !insert;

	for (size_t id = first; !failed && id < run->kernels.count; id++) {
		const struct gt_kernel *kernel = &run->kernels.items[id];
		const uint64_t *work = kernel->work_items, *group = kernel->group_size;

		failed = gt_sql_rerun(insert, "ittinnnnnnnnn", (int64_t)id, kernel->symbol,
				      gt_kind_names[kernel->kind], (int64_t)kernel->source,
				      size_or_unknown(work[0]), size_or_unknown(work[1]),
				      size_or_unknown(work[2]), size_or_unknown(group[0]),
				      size_or_unknown(group[1]), size_or_unknown(group[2]),
				      kernel->registers, kernel->shared_bytes,
				      kernel->scratch_bytes);
	}
	sqlite3_finalize(insert);
	return failed;
}

static int save_counters(sqlite3 *database, const struct gt_run *run)
{
	GT_EACH(counter, run->counters)
		if (gt_sql_run(database, "INSERT INTO counters VALUES (?, ?, ?, ?, ?, ?)", "iittti",
			       (int64_t)(counter - run->counters.items), (int64_t)counter->source,
			       counter->name, counter->unit, counter->dimensions,
			       (int64_t)counter->ratio))
			return -1;
	return 0;
}

static int save_remarks(sqlite3 *database, const struct gt_run *run)
{
	GT_EACH(caveat, run->caveats)
		if (gt_sql_run(database, "INSERT INTO caveats VALUES (?, ?, ?, ?, ?)", "inttt",
			       (int64_t)caveat->source, caveat->kernel, caveat->name,
			       gt_state_names[caveat->state], caveat->why))
			return -1;
	GT_EACH(notice, run->notices)
		if (gt_sql_run(database, "INSERT INTO notices VALUES (?, ?, ?)", "ttt",
			       gt_level_names[notice->level], notice->code, notice->text))
			return -1;
	return 0;
}

int gt_model_save(sqlite3 *database, const struct gt_run *run, size_t first_kernel)
{
	if (gt_sql_script(database, "DELETE FROM run; DELETE FROM lists; DELETE FROM pairs;"
				    "DELETE FROM devices; DELETE FROM sources;"
				    "DELETE FROM processes; DELETE FROM counters;"
				    "DELETE FROM caveats; DELETE FROM notices") ||
	    save_header(database, run) || save_places(database, run) ||
	    save_kernels(database, run, first_kernel) || save_counters(database, run) ||
	    save_remarks(database, run))
		return -1;
	return 0;
}
