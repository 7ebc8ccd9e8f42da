#include "store/merge.h"

#include <string.h>

#include "store/imbalance.h"
#include "store/samples.h"
#include "store/timeline.h"

#define MANY_FILES 64
#define MOST_FAILURES_NAMED 5

struct gt_merge {
	struct gt_run run;
	struct gt_runfile_writer *writer;
	struct gt_timeline_writer *timeline;
	size_t file_count, failures;
	GT_ARRAY(struct gt_reading) readings;
};

/* From positions in one file to those in the merged run. */
struct positions {
	GT_ARRAY(size_t) sources, kernels, counters, ranges;
	size_t first_process;
};

struct gt_merge *gt_merge_begin(const char *path, size_t file_count)
{
	struct gt_merge *merge = gt_alloc(1, sizeof(*merge));

	gt_run_init(&merge->run);
	merge->writer = gt_runfile_create_packed(path, file_count > MANY_FILES);
	if (merge->writer)
		return merge;
	gt_merge_close(merge);
	return NULL;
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
	run->mode = gt_strdup(first->mode);
	run->ending = first->ending;
	run->ending_code = first->ending_code;
	GT_EACH(word, first->command)
		gt_strings_add(&run->command, *word);
	GT_EACH(tag, first->tags)
		gt_pairs_set(&run->tags, tag->key, tag->value);
}

/* The merged run ends as the first that failed did. */
static void merge_ending(struct gt_merge *merge, const struct gt_runfile *file)
{
	const struct gt_run *part = &file->run;

	if (gt_run_exit_status(part) <= 0)
		return;
	if (!merge->failures) {
		merge->run.ending = part->ending;
		merge->run.ending_code = part->ending_code;
	}
	if (merge->failures++ < MOST_FAILURES_NAMED) {
		char *ending = gt_run_ending_text(part);

		gt_run_notice(&merge->run, GT_WARNING, "part-failed", "the program of %s %s",
			      basename(file->path), ending);
		free(ending);
	}
}

static void merge_header(struct gt_merge *merge, const struct gt_run *part)
{
	struct gt_run *run = &merge->run;

	if (!merge->file_count++)
		start_from(run, part);
	if (part->started && (!run->started || strcmp(part->started, run->started) < 0)) {
		free(run->started);
		run->started = gt_strdup(part->started);
	}
	run->wall_ns = part->wall_ns > run->wall_ns ? part->wall_ns : run->wall_ns;
	run->pass_count = part->pass_count > run->pass_count ? part->pass_count : run->pass_count;
	keep_common(&run->tags, &part->tags);
	GT_EACH(setting, part->settings)
		if (!gt_pairs_get(&run->settings, setting->key))
			gt_pairs_set(&run->settings, setting->key, setting->value);
	GT_EACH(name, part->request)
		gt_strings_intern(&run->request, *name);
	GT_EACH(name, part->metrics)
		gt_strings_intern(&run->metrics, *name);
	GT_EACH(notice, part->notices)
		if (!gt_same(notice->code, GT_NOTICE_IMBALANCE))
			gt_run_notice(run, notice->level, notice->code, "%s", notice->text);
}

static bool is_alike(const struct gt_device *a, const struct gt_device *b)
{
	return gt_same(a->key, b->key) && gt_same(a->name, b->name) && gt_same(a->arch, b->arch) &&
	       gt_same(gt_pairs_get(&a->properties, "clock_state"),
		       gt_pairs_get(&b->properties, "clock_state"));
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

static void merge_parts(struct gt_run *run, const struct gt_run *part, struct positions *to)
{
	GT_EACH(source, part->sources) {
		size_t device = merge_device(run, &part->devices.items[source->device]);

		*GT_PUSH(to->sources) = gt_run_source(run, device, source->backend, source->chip);
	}
	to->first_process = run->processes.count;
	GT_EACH(process, part->processes)
		*GT_PUSH(run->processes) =
			(struct gt_process){process->pid, process->rank, process->attempt,
					    gt_strdup(process->name), gt_strdup(process->host)};
	GT_EACH(range, part->ranges)
		*GT_PUSH(to->ranges) = gt_strings_intern(&run->ranges, *range);
	if (!to->sources.items)
		return;
	GT_EACH(kernel, part->kernels) {
		struct gt_kernel moved = *kernel;

		moved.source = to->sources.items[kernel->source];
		*GT_PUSH(to->kernels) = gt_run_kernel(run, &moved);
	}
	GT_EACH(counter, part->counters) {
		struct gt_counter moved = *counter;

		moved.source = to->sources.items[counter->source];
		*GT_PUSH(to->counters) = gt_run_counter(run, &moved);
	}
	GT_EACH(caveat, part->caveats)
		gt_run_caveat(run, to->sources.items[caveat->source],
			      caveat->kernel < 0 || !to->kernels.items
				      ? GT_UNKNOWN
				      : (int64_t)to->kernels.items[caveat->kernel],
			      caveat->name, caveat->state, caveat->why);
}

static int copy_launches(struct gt_merge *merge, struct gt_runfile *file,
			 const struct positions *to)
{
	struct gt_launch launch;
	int result = gt_runfile_rewind(file, GT_AS_STORED);

	while (result >= 0 && to->kernels.count && (result = gt_runfile_next(file, &launch)) > 0) {
		launch.kernel = to->kernels.items[launch.kernel];
		launch.process += to->first_process;
		if (launch.range != GT_UNKNOWN && to->ranges.count)
			launch.range = (int64_t)to->ranges.items[launch.range];
		merge->readings.count = 0;
		for (size_t i = 0; i < launch.reading_count && to->counters.count; i++) {
			struct gt_reading *reading = GT_PUSH(merge->readings);

			*reading = launch.readings[i];
			reading->counter = to->counters.items[reading->counter];
		}
		launch.readings = merge->readings.items;
		result = gt_runfile_add_launch(merge->writer, &launch);
	}
	return result < 0 ? -1 : 0;
}

int gt_merge_add(struct gt_merge *merge, struct gt_runfile *file)
{
	struct positions to = {0};

	if (merge->file_count && file->run.mode && merge->run.mode &&
	    !gt_same(file->run.mode, merge->run.mode))
		return gt_fail("%s was taken in mode %s and the runs before it in mode %s, so "
			       "their values "
			       "cannot be merged; report them apart",
			       file->path, file->run.mode, merge->run.mode);
	merge_header(merge, &file->run);
	merge_ending(merge, file);
	merge_parts(&merge->run, &file->run, &to);

	int failed = copy_launches(merge, file, &to);

	if (!failed)
		failed = gt_estimates_merge(merge->writer, file, to.kernels.items,
					    to.counters.items);
	if (!failed)
		failed = gt_timeline_merge(&merge->timeline, merge->writer, file,
					   &(struct gt_timeline_move){to.sources.items,
								      to.kernels.items,
								      to.first_process});
	free(to.sources.items);
	free(to.kernels.items);
	free(to.counters.items);
	free(to.ranges.items);
	return failed;
}

/* The parts have had their graphs and reruns joined, so the file only needs committing. */
int gt_merge_finish(struct gt_merge *merge)
{
	struct gt_run *run = &merge->run;

	gt_pairs_set(&run->settings, "merged", gt_exact(merge->file_count).text);
	gt_run_notice(run, GT_INFO, "merged", "%zu runs are merged", merge->file_count);
	if (merge->failures > MOST_FAILURES_NAMED)
		gt_run_notice(run, GT_WARNING, "part-failed",
			      "in all, %zu of the merged runs failed", merge->failures);
	if (gt_runfile_checkpoint(merge->writer, run) || gt_note_imbalance(merge->writer, run))
		return -1;
	return gt_runfile_checkpoint(merge->writer, run);
}

void gt_merge_close(struct gt_merge *merge)
{
	if (!merge)
		return;
	gt_timeline_close_writer(merge->timeline);
	gt_runfile_close_writer(merge->writer);
	gt_run_free(&merge->run);
	free(merge->readings.items);
	free(merge);
}
