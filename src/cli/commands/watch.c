#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "analysis/judge/judge.h"
#include "base/signals.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/request_options.h"
#include "cli/watch/views.h"

#define SHORTEST_INTERVAL_NS (50 * GT_NS_PER_MS)
#define READ_EVERY_NS (100 * GT_NS_PER_MS)
#define FIELD(name) offsetof(struct settings, name)

enum view {
	CSV,
	TABLE,
	JSON,
	JSON_LINES,
	PROMETHEUS,
	PROM
};

static const char *const view_names[] = {"csv", "table", "json", "jsonl", "prometheus", "prom"};

struct settings {
	struct gt_monitor_request request;
	struct gt_output output;
	struct gt_pairs tags;
	int64_t duration_ns;
	bool no_ledger;
};

struct watch {
	struct settings *settings;
	struct gt_monitor monitor;

	struct gt_live_view live;
	enum view view;
	FILE *out;
	sigset_t endings;
	size_t notices_said;
	bool any_value, replaces_file;
};

static const struct gt_option own_options[] = {
	{"metrics", 'e', "A,B", gt_read_list, FIELD(request.metrics),
	 "metrics or groups to show beside load, memory, power, temperature and clock (default: "
	 "memory traffic, hit rates and instructions)"},
	{"device", 'd', "N", gt_read_numbers, FIELD(request.devices),
	 "only this device; may be repeated"},
	{"interval", 0, "TIME", gt_read_duration, FIELD(request.interval_ns),
	 "between values (default 1s)"},
	{"duration", 0, "TIME", gt_read_duration, FIELD(duration_ns),
	 "end after this long (default: at Ctrl-C)"},
	{"format", 'f', "FORMAT", gt_read_text, FIELD(output.format),
	 "table, csv, jsonl or prometheus (default: from -o, else table on a terminal and csv "
	 "elsewhere)"},
	{"clocks", 0, "HOW", gt_read_clocks, FIELD(request.clocks),
	 "leave them (the default), or hold them stable, without which some chips count nothing"},
	{"tag", 0, "KEY=VALUE", gt_read_pair, FIELD(tags), "label the run; may be repeated"},
	{"no-ledger", 0, NULL, gt_read_flag, FIELD(no_ledger), "do not record it as a run"},
	{"sysfs", 0, "DIR", gt_read_text, FIELD(request.sysfs), "read devices from a copy of /sys"},
	{0},
};

static const struct gt_option_set options[] = {
	{"Options", own_options, 0},
	{NULL, gt_output_options, FIELD(output)},
	{0},
};

static int open_output(struct watch *watch)
{
	struct gt_output *output = &watch->settings->output;
	int view = gt_output_choose(output, view_names, GT_COUNT(view_names));

	if (view < 0 || gt_output_open(output, stdout))
		return -1;
	watch->view = !output->format && isatty(fileno(output->stream)) ? TABLE : (enum view)view;
	watch->replaces_file = watch->view >= PROMETHEUS && output->is_replaced;
	return 0;
}

/* Prometheus's exporter may read the file at any time, and wants the last values alone. */
static int replace_file(const struct watch *watch, void (*view)(FILE *, const struct gt_monitor *))
{
	struct gt_output output = {.path = watch->settings->output.path};

	if (gt_output_open(&output, stdout))
		return -1;
	view(gt_output_start(&output), &watch->monitor);
	return gt_output_close(&output);
}

static void say_notices(struct watch *watch)
{
	const struct gt_run *run = &watch->monitor.recorder.run;

	for (; watch->notices_said < run->notices.count; watch->live.lines = 0)
		gt_say("%s", run->notices.items[watch->notices_said++].text);
}

static int show(struct watch *watch)
{
	const struct gt_monitor *monitor = &watch->monitor;

	for (size_t i = 0; i < monitor->tracks.all.count; i++)
		watch->any_value |= isfinite(monitor->values[i]) != 0;
	say_notices(watch);
	if (watch->replaces_file)
		return replace_file(watch, gt_view_prometheus);
	gt_output_start(&watch->settings->output);
	if (watch->view == TABLE)
		gt_view_live(watch->out, monitor, &watch->live);
	else if (watch->view == CSV)
		gt_view_csv(watch->out, monitor);
	else if (watch->view >= PROMETHEUS)
		gt_view_prometheus(watch->out, monitor);
	else
		gt_view_json_lines(watch->out, monitor);
	return gt_output_flush(&watch->settings->output);
}

/* False when a signal ends the watch. */
static bool wait_until(struct watch *watch, int64_t time)
{
	for (int64_t left; (left = time - gt_now_ns()) > 0; gt_monitor_read(&watch->monitor)) {
		const struct timespec step = {0, left < READ_EVERY_NS ? left : READ_EVERY_NS};

		if (sigtimedwait(&watch->endings, NULL, &step) > 0)
			return false;
	}
	return true;
}

static int follow(struct watch *watch)
{
	const struct settings *settings = watch->settings;
	int64_t began = gt_now_ns(), interval = settings->request.interval_ns;
	int64_t end = settings->duration_ns ? began + settings->duration_ns : INT64_MAX;

	for (int64_t next = began; next < end && !ferror(watch->out);) {
		/* Ticks that were missed, as after Ctrl-Z, are not made up for. */
		next += interval * ((gt_now_ns() - next) / interval + 1);
		next = next + interval / 2 > end ? end : next;
		if (!wait_until(watch, next)) {
			/* The exporter would serve the last values for ever. */
			if (watch->replaces_file && watch->monitor.ticks &&
			    replace_file(watch, gt_view_prometheus_time))
				return -1;
			break;
		}
		if (!gt_monitor_read(&watch->monitor))
			return gt_fail("nothing is left to watch; `gputally doctor` may say why");
		gt_monitor_tick(&watch->monitor);
		watch->monitor.recorder.run.wall_ns = gt_now_ns() - began;
		if (show(watch))
			return -1;
		if (watch->monitor.recorder.ledger)
			gt_monitor_record(&watch->monitor);
		if (watch->monitor.recorder.writer.failure)
			return gt_fail("%s", watch->monitor.recorder.writer.failure);
	}
	return watch->any_value || !watch->monitor.ticks
		       ? 0
		       : gt_fail("no device gave any value; `gputally doctor` may say why");
}

static int record_and_follow(struct watch *watch)
{
	struct gt_recorder *recorder = &watch->monitor.recorder;

	gt_strings_add(&recorder->run.command, "watch");
	gt_pairs_merge(&recorder->run.tags, &watch->settings->tags, false);
	watch->endings = gt_ending_signals((const int[]){SIGPIPE, 0});
	gt_drop_ignored_signals(&watch->endings);
	sigprocmask(SIG_BLOCK, &watch->endings, NULL);
	if (!watch->settings->no_ledger &&
	    gt_recorder_start(recorder, &(struct gt_recording){.ledger = GT_ENTERED_AT_START}))
		gt_say("warning: this is not recorded as a run: %s", gt_error());
	say_notices(watch);
	watch->out = watch->settings->output.stream;

	int failed = follow(watch);

	say_notices(watch);
	if (!recorder->ledger)
		return failed;

	GT_AUTO_FREE char *why = gt_strdup(gt_error());

	recorder->run.ending_code = failed ? GT_EXIT_WRONG : 0;

	struct gt_runfile *file = gt_recorder_finish(recorder, gt_judge_run);

	if (failed)
		gt_error_set("%s", why);
	else if (file && watch->view == TABLE)
		gt_say("recorded as run %" PRId64, file->run.id);
	gt_runfile_close(file);
	return file ? failed : -1;
}

static int check(const struct settings *settings, const struct gt_strings *words)
{
	if (words->count)
		return gt_fail("watch runs no program; for '%s', use `gputally stat --mode sample`",
			       words->items[0]);
	if (settings->request.interval_ns < SHORTEST_INTERVAL_NS ||
	    (settings->duration_ns && settings->duration_ns < SHORTEST_INTERVAL_NS))
		return gt_fail("--interval and --duration must be 50ms or more; `gputally trace "
			       "-e` shows finer detail");
	return 0;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {
		.request = {.interval_ns = GT_NS_PER_S, .clocks = GT_CLOCKS_LEAVE}};
	struct watch watch = {.settings = &settings};
	GT_AUTO_STRINGS struct gt_strings words = {0};
	int failed = gt_command_parse(command, count, arguments, &settings, &words) ||
		     check(&settings, &words) || open_output(&watch);

	if (settings.duration_ns && settings.duration_ns < settings.request.interval_ns)
		settings.request.interval_ns = settings.duration_ns;
	if (!failed) {
		failed = gt_monitor_open(&watch.monitor, &settings.request) ||
			 record_and_follow(&watch);
		gt_monitor_close(&watch.monitor);
	}
	gt_output_discard(&settings.output);
	free(watch.live.past);
	gt_strings_free(&settings.request.metrics);
	gt_strings_free(&settings.request.devices);
	gt_pairs_free(&settings.tags);
	return failed ? -1 : 0;
}

const struct gt_command gt_command_watch = {
	.name = "watch",
	.order = 18,
	.summary = "show a GPU's bandwidth, hit rates and activity live, whoever is using it",
	.usage = "[options]",
	.description = "Samples each GPU's counters, and shows them beside the load, memory, "
		       "power, temperature and clock that its driver gives. Counts are for each "
		       "second. It holds the counters while it runs, and is recorded as a run.",
	.examples =
		"  gputally watch\n"
		"  gputally watch -d 0 -e cache --interval 200ms\n"
		"  gputally watch --duration 10m -o load.csv\n"
		"  gputally watch --no-ledger --interval 15s -o /var/lib/node_exporter/gpu.prom\n",
	.options = options,
	.run = run,
};
