#include "run/launch_rows.h"
#include "run/model_tables.h"
#include "run/sql.h"

/* Inserts into one table after another. After a failure the rest do nothing. */
struct saver {
	sqlite3 *database;
	sqlite3_stmt *insert;
	bool failed;
};

static void start_table(struct saver *saver, const char *insert)
{
	sqlite3_finalize(saver->insert);
	saver->insert = saver->failed ? NULL : gt_sql_prepare(saver->database, insert);
	saver->failed = !saver->insert;
}

#define SAVE(saver, ...)                                                                           \
	((saver)->failed = (saver)->failed || gt_sql_rerun((saver)->insert, __VA_ARGS__))

static void save_list(struct saver *saver, const char *name, char *const *texts, size_t first,
		      size_t count)
{
	for (size_t i = first; i < count; i++)
		SAVE(saver, "tit", name, (int64_t)i, texts[i]);
}

static void save_pairs(struct saver *saver, const char *owner, int64_t device, int64_t source,
		       const struct gt_pairs *pairs)
{
	GT_EACH(pair, *pairs)
		SAVE(saver, "tnntt", owner, device, source, pair->key, pair->value);
}

static void save_small_parts(struct saver *saver, const struct gt_run *run)
{
	start_table(saver, "INSERT INTO run (id, source, started, wall_ns, ended_how, ended_code, "
			   "mode, passes) VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
	SAVE(saver, "nttntnti", run->id, run->source, run->started, run->wall_ns,
	     run->ending_code == GT_UNKNOWN ? NULL : gt_ending_names[run->ending], run->ending_code,
	     gt_mode_names[run->mode], run->pass_count);
	start_table(saver, "INSERT INTO devices (id, number, key, vendor, name, arch) VALUES (?, "
			   "?, ?, ?, ?, ?)");
	GT_EACH(device, run->devices)
		SAVE(saver, "intttt", (int64_t)(device - run->devices.items), device->index,
		     device->key, device->vendor, device->name, device->arch);
	start_table(saver, "INSERT INTO sources (id, device, backend, chip) VALUES (?, ?, ?, ?)");
	GT_EACH(source, run->sources)
		SAVE(saver, "iitt", (int64_t)(source - run->sources.items), (int64_t)source->device,
		     source->backend, source->chip);
	start_table(saver,
		    "INSERT INTO pairs (owner, device, source, key, value) VALUES (?, ?, ?, ?, ?)");
	save_pairs(saver, "tag", GT_UNKNOWN, GT_UNKNOWN, &run->tags);
	save_pairs(saver, "setting", GT_UNKNOWN, GT_UNKNOWN, &run->settings);
	GT_EACH(device, run->devices)
		save_pairs(saver, "device", device - run->devices.items, GT_UNKNOWN,
			   &device->properties);
	GT_EACH(source, run->sources)
		save_pairs(saver, "source", GT_UNKNOWN, source - run->sources.items,
			   &source->facts);
	start_table(saver, "INSERT INTO notices (level, code, text) VALUES (?, ?, ?)");
	GT_EACH(notice, run->notices)
		SAVE(saver, "ttt", gt_level_names[notice->level], notice->code, notice->text);
	start_table(saver, "INSERT INTO lists (list, position, text) VALUES (?, ?, ?)");
	save_list(saver, "request", run->request.items, 0, run->request.count);
	save_list(saver, "metrics", run->metrics.items, 0, run->metrics.count);
}

static int64_t size_or_unknown(uint64_t size)
{
	return size ? (int64_t)size : GT_UNKNOWN;
}

static void save_kernel(struct saver *saver, size_t id, const struct gt_kernel *kernel)
{
	const uint64_t *work = kernel->key.work_items, *group = kernel->key.group_size;
	const struct gt_register_kinds *kinds = &kernel->register_kinds;

	SAVE(saver, "ittinnnnnnnnntnnn", (int64_t)id, kernel->symbol,
	     gt_kind_names[kernel->key.kind], (int64_t)kernel->key.source, size_or_unknown(work[0]),
	     size_or_unknown(work[1]), size_or_unknown(work[2]), size_or_unknown(group[0]),
	     size_or_unknown(group[1]), size_or_unknown(group[2]), kernel->registers,
	     kernel->shared_bytes, kernel->scratch_bytes, kernel->code,
	     size_or_unknown(kinds->vector),
	     kinds->vector ? kinds->accumulator : (int64_t)GT_UNKNOWN,
	     size_or_unknown(kinds->scalar));
}

static void save_growing_parts(struct saver *saver, const struct gt_run *run,
			       const struct gt_saved *saved)
{
	start_table(saver, "INSERT INTO lists (list, position, text) VALUES (?, ?, ?)");
	save_list(saver, "command", run->command.items, saved->command, run->command.count);
	save_list(saver, "ranges", run->ranges.items, saved->ranges, run->ranges.count);
	start_table(saver, "REPLACE INTO kernels (" GT_KERNEL_COLUMNS
			   ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
	for (size_t id = saved->kernels; id < run->kernels.count; id++)
		save_kernel(saver, id, &run->kernels.items[id]);
	start_table(saver, "INSERT INTO callers (" GT_CALLER_COLUMNS
			   ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
	for (size_t id = saved->callers; id < run->callers.count; id++) {
		const struct gt_caller *caller = &run->callers.items[id];

		SAVE(saver, "inttntttt", (int64_t)id, gt_caller_stored(caller->parent),
		     caller->function, caller->file, caller->line, caller->op, caller->model,
		     caller->module, caller->phase);
	}
	start_table(saver, "REPLACE INTO entries (process, range, count) VALUES (?, ?, ?)");
	GT_EACH(entries, run->entries)
		if (entries->edit > saved->entry_edits)
			SAVE(saver, "iii", (int64_t)entries->process, (int64_t)entries->range,
			     entries->count);
	start_table(saver, "REPLACE INTO processes (id, pid, rank, attempt, name, host) VALUES (?, "
			   "?, ?, ?, ?, ?)");
	for (size_t id = saved->processes; id < run->processes.count; id++) {
		const struct gt_process *process = &run->processes.items[id];

		SAVE(saver, "innitt", (int64_t)id, process->pid, process->rank, process->attempt,
		     process->name, process->host);
	}
	start_table(saver, "REPLACE INTO counters (id, source, name, unit, dimensions, ratio) "
			   "VALUES (?, ?, ?, ?, ?, ?)");
	for (size_t id = saved->counters; id < run->counters.count; id++) {
		const struct gt_counter *counter = &run->counters.items[id];

		SAVE(saver, "iittti", (int64_t)id, (int64_t)counter->source, counter->name,
		     counter->unit, counter->dimensions, (int64_t)counter->ratio);
	}
	start_table(
		saver,
		"INSERT INTO caveats (source, kernel, name, state, why) VALUES (?, ?, ?, ?, ?)");
	for (size_t id = saved->caveats; id < run->caveats.count; id++) {
		const struct gt_caveat *caveat = &run->caveats.items[id];

		SAVE(saver, "inttt", (int64_t)caveat->source, caveat->kernel, caveat->name,
		     gt_state_names[caveat->state], caveat->why);
	}
}

int gt_model_save(sqlite3 *database, const struct gt_run *run, struct gt_saved *saved)
{
	struct saver saver = {.database = database};

	if (saved->caveat_edits != run->caveat_edits)
		saved->caveats = 0;
	saver.failed =
		gt_sql_script(
			database,
			"DELETE FROM run; DELETE FROM pairs; DELETE FROM devices; DELETE FROM "
			"sources; DELETE FROM notices;"
			"DELETE FROM lists WHERE list IN ('request', 'metrics')") ||
		(!saved->caveats && gt_sql_script(database, "DELETE FROM caveats"));
	save_small_parts(&saver, run);
	save_growing_parts(&saver, run, saved);
	sqlite3_finalize(saver.insert);
	*saved = gt_saved_all(run);
	return saver.failed ? -1 : 0;
}
