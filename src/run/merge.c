#include "run/merge.h"

#include <string.h>

#include "run/samples.h"
#include "run/timeline.h"

#define MANY_FILES 64
#define MOST_FAILURES_NAMED 5

int gt_merge_start(struct gt_merge *merge, size_t file_count, enum gt_entry_time ledger)
{
	*merge = (struct gt_merge){0};
	gt_recorder_init(&merge->recorder);
	return gt_recorder_start(&merge->recorder,
				 &(struct gt_recording){.ledger = ledger,
							.bulk = file_count > MANY_FILES,
							.merged = true});
}

static void keep_common(struct gt_pairs *kept, const struct gt_pairs *other)
{
	struct gt_pairs common = {0};

	GT_EACH(pair, *kept)
		if (gt_same(pair->value, gt_pairs_get(other, pair->key)))
			gt_pairs_set(&common, pair->key, pair->value);
	gt_pairs_free(kept);
	*kept = common;
}

static void start_from(struct gt_run *run, const struct gt_run *first)
{
	run->source = gt_strdup(first->source);
	run->mode = first->mode;
	run->ending = first->ending;
	run->ending_code = first->ending_code;
	run->command = gt_strings_copy(&first->command);
	gt_pairs_merge(&run->tags, &first->tags, false);
}

/* The merged run ends as the first that failed did. */
static void merge_ending(struct gt_merge *merge, const struct gt_runfile *file)
{
	const struct gt_run *part = &file->run;

	if (gt_run_exit_status(part) <= 0)
		return;
	if (!merge->failures) {
		merge->recorder.run.ending = part->ending;
		merge->recorder.run.ending_code = part->ending_code;
	}
	if (merge->failures++ < MOST_FAILURES_NAMED) {
		GT_AUTO_FREE char *ending = gt_run_ending_text(part);

		gt_run_notice(&merge->recorder.run, GT_WARNING, "part-failed",
			      "the program of %s %s", basename(file->path), ending);
	}
}

static void merge_header(struct gt_merge *merge, const struct gt_runfile *file)
{
	const struct gt_run *part = &file->run;
	struct gt_run *run = &merge->recorder.run;

	if (!merge->file_count++)
		start_from(run, part);
	if (part->started && (!run->started || strcmp(part->started, run->started) < 0)) {
		free(run->started);
		run->started = gt_strdup(part->started);
	}
	run->wall_ns = part->wall_ns > run->wall_ns ? part->wall_ns : run->wall_ns;
	run->pass_count = part->pass_count > run->pass_count ? part->pass_count : run->pass_count;
	keep_common(&run->tags, &part->tags);
	gt_pairs_merge(&run->settings, &part->settings, true);
	gt_strings_extend(&run->request, &part->request);
	gt_strings_extend(&run->metrics, &part->metrics);
	/* The judge's own are left out, since it will see the whole. */
	for (size_t i = 0; i < file->stored_notices; i++)
		gt_run_notice(run, part->notices.items[i].level, part->notices.items[i].code, "%s",
			      part->notices.items[i].text);
}

static bool is_alike(const struct gt_device *a, const struct gt_device *b)
{
	return gt_same(a->key, b->key) && gt_same(a->name, b->name) && gt_same(a->arch, b->arch) &&
	       gt_same(gt_pairs_get(&a->properties, GT_PROPERTY_CLOCK_STATE),
		       gt_pairs_get(&b->properties, GT_PROPERTY_CLOCK_STATE));
}

/* Like GPUs in the same slot of different hosts are one device. Others need a number each. */
static size_t merge_device(struct gt_run *run, const struct gt_device *device)
{
	int64_t index = device->index, highest = index;
	bool taken = false;

	GT_EACH(known, run->devices) {
		if (is_alike(known, device))
			return (size_t)(known - run->devices.items);
		taken |= known->index == index;
		highest = known->index > highest ? known->index : highest;
	}

	struct gt_device *added = GT_PUSH(run->devices);

	added->index = taken ? highest + 1 : index;
	gt_device_merge(added, device);
	return run->devices.count - 1;
}

static void merge_sources(struct gt_run *run, const struct gt_run *part, struct gt_positions *to)
{
	for (size_t i = 0; i < part->sources.count; i++) {
		const struct gt_source *source = &part->sources.items[i];
		size_t device = merge_device(run, &part->devices.items[source->device]);

		to->sources[i] = gt_run_source(run, device, source->backend, source->chip);

		struct gt_source *merged = &run->sources.items[to->sources[i]];

		if (!merged->chip)
			merged->chip = gt_strdup(source->chip);
		gt_pairs_merge(&merged->facts, &source->facts, true);
	}
}

static void merge_parts(struct gt_run *run, const struct gt_run *part, struct gt_positions *to)
{
	GT_EACH(process, part->processes)
		*GT_PUSH(run->processes) =
			(struct gt_process){process->pid, process->rank, process->attempt,
					    gt_strdup(process->name), gt_strdup(process->host)};
	for (size_t i = 0; i < part->ranges.count; i++)
		to->ranges[i] = gt_intern(&run->ranges, part->ranges.items[i]);
	GT_EACH(entries, part->entries)
		gt_run_enter(run, to->first_process + entries->process, to->ranges[entries->range],
			     entries->count);
	for (size_t i = 0; i < part->callers.count; i++) {
		struct gt_caller moved = part->callers.items[i];

		moved.parent = to->callers[moved.parent];
		to->callers[i + 1] = gt_run_caller(run, &moved);
	}
	for (size_t i = 0; i < part->kernels.count; i++) {
		struct gt_kernel moved = part->kernels.items[i];

		moved.key.source = to->sources[moved.key.source];
		to->kernels[i] = gt_run_kernel(run, &moved);
	}
	for (size_t i = 0; i < part->counters.count; i++) {
		struct gt_counter moved = part->counters.items[i];

		moved.source = to->sources[moved.source];
		to->counters[i] = gt_run_counter(run, &moved);
	}
	GT_EACH(caveat, part->caveats)
		gt_run_caveat(run, to->sources[caveat->source],
			      caveat->kernel < 0 ? GT_UNKNOWN
						 : (int64_t)to->kernels[caveat->kernel],
			      caveat->name, caveat->state, caveat->why);
}

static int copy_launches(const struct gt_positions *to, struct gt_runfile *file,
			 enum gt_launch_order order)
{
	GT_AUTO_FREE GT_ARRAY(struct gt_reading) readings = {0};
	struct gt_launch launch;
	int result = gt_runfile_rewind(file, order);

	while (result >= 0 && (result = gt_runfile_next(file, &launch)) > 0) {
		launch.kernel = to->kernels[launch.kernel];
		launch.process += to->first_process;
		launch.caller = to->callers[launch.caller];
		if (launch.range != GT_UNKNOWN)
			launch.range = (int64_t)to->ranges[launch.range];
		readings.count = 0;
		for (size_t i = 0; i < launch.reading_count; i++) {
			struct gt_reading *reading = GT_PUSH(readings);

			*reading = launch.readings[i];
			reading->counter = to->counters[reading->counter];
		}
		launch.readings = readings.items;
		(order == GT_BINNED ? gt_write_binned : gt_write_launch)(to->writer, &launch);
	}
	return result;
}

static void copy_estimate(void *positions, const struct gt_estimate *estimate)
{
	const struct gt_positions *to = positions;
	struct gt_estimate moved = *estimate;

	moved.kernel = estimate->kernel < 0 ? GT_UNKNOWN : (int64_t)to->kernels[estimate->kernel];
	moved.counter = to->counters[estimate->counter];
	gt_write_estimate(to->writer, &moved);
}

int gt_merge_add(struct gt_merge *merge, struct gt_runfile *file)
{
	struct gt_run *run = &merge->recorder.run;
	const struct gt_run *part = &file->run;

	bool modes_differ = merge->file_count && part->mode && run->mode && part->mode != run->mode;

	if (modes_differ && (part->mode == GT_MODE_WATCH || run->mode == GT_MODE_WATCH))
		return gt_fail("%s was taken in mode %s and the runs before it in mode %s, so "
			       "their values cannot be merged; report them apart",
			       file->path, gt_mode_names[part->mode], gt_mode_names[run->mode]);

	struct gt_positions to = {.writer = &merge->recorder.writer,
				  .sources = gt_alloc(part->sources.count, sizeof(size_t)),
				  .kernels = gt_alloc(part->kernels.count, sizeof(size_t)),
				  .counters = gt_alloc(part->counters.count, sizeof(size_t)),
				  .ranges = gt_alloc(part->ranges.count, sizeof(size_t)),
				  .callers = gt_alloc(part->callers.count + 1, sizeof(uint32_t)),
				  .first_process = run->processes.count};

	/* With no --mode, each rank chooses its own. */
	if (modes_differ)
		run->mode = GT_MODE_MIXED;
	gt_job_check_add(&merge->job, file);
	merge_header(merge, file);
	merge_ending(merge, file);
	merge_sources(run, part, &to);
	merge_parts(run, part, &to);

	bool failed = copy_launches(&to, file, GT_AS_STORED) ||
		      copy_launches(&to, file, GT_BINNED) ||
		      gt_estimates_read(file, copy_estimate, &to) ||
		      (gt_run_is_traced(file) && gt_merge_timeline(&to, file));

	free(to.sources);
	free(to.kernels);
	free(to.counters);
	free(to.ranges);
	free(to.callers);
	return failed ? -1 : 0;
}

struct gt_runfile *gt_merge_finish(struct gt_merge *merge, gt_run_judge *judge)
{
	struct gt_run *run = &merge->recorder.run;

	gt_job_check_tell(&merge->job, run);
	gt_pairs_set_number(&run->settings, "merged", merge->file_count);
	gt_run_notice(run, GT_INFO, "merged", "%zu runs are merged", merge->file_count);
	if (merge->failures > MOST_FAILURES_NAMED)
		gt_run_notice(run, GT_WARNING, "part-failed",
			      "in all, %zu of the merged runs failed", merge->failures);
	return gt_recorder_finish_whole(&merge->recorder, judge);
}

void gt_merge_close(struct gt_merge *merge)
{
	gt_job_check_free(&merge->job);
	gt_recorder_close(&merge->recorder);
}
