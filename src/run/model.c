#include "run/model.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "base/secrets.h"
#include "base/signals.h"

#define MOST_NOTICES 1000
#define MOST_CODES 200
#define MOST_ENTRIES ((int64_t)1 << 40)

const char *const gt_ending_names[GT_ENDING_COUNT] = {"exit", "signal", "timeout", "stall",
						      "interrupted"};

void gt_run_init(struct gt_run *run)
{
	*run = (struct gt_run){.id = GT_UNKNOWN, .wall_ns = GT_UNKNOWN, .ending_code = GT_UNKNOWN};
}

static void free_parts(struct gt_run *run)
{
	GT_EACH(device, run->devices)
		gt_device_free(device);
	GT_EACH(source, run->sources) {
		free(source->backend);
		free(source->chip);
		gt_pairs_free(&source->facts);
	}
	GT_EACH(process, run->processes) {
		free(process->name);
		free(process->host);
	}
	GT_EACH(counter, run->counters) {
		free(counter->name);
		free(counter->unit);
		free(counter->dimensions);
	}
	GT_EACH(caveat, run->caveats) {
		free(caveat->name);
		free(caveat->why);
	}
	GT_EACH(notice, run->notices) {
		free(notice->code);
		free(notice->text);
	}
}

void gt_run_free(struct gt_run *run)
{
	free_parts(run);
	free(run->devices.items);
	free(run->sources.items);
	free(run->processes.items);
	free(run->kernels.items);
	free(run->entries.items);
	gt_map_free(&run->entry_positions, NULL);
	free(run->callers.items);
	gt_map_free(&run->caller_positions, NULL);
	free(run->counters.items);
	free(run->caveats.items);
	free(run->notices.items);
	free(run->source);
	free(run->started);
	gt_strings_free(&run->command);
	gt_strings_free(&run->request);
	gt_strings_free(&run->metrics);
	gt_interner_free(&run->names);
	gt_interner_free(&run->ranges);
	gt_pairs_free(&run->tags);
	gt_pairs_free(&run->settings);
	gt_map_free(&run->kernel_positions, NULL);
	gt_map_free(&run->counter_positions, NULL);
	gt_map_free(&run->caveat_positions, NULL);
	gt_run_init(run);
}

size_t gt_run_device(struct gt_run *run, const struct gt_device *device)
{
	size_t position = 0;

	while (position < run->devices.count &&
	       !gt_same(run->devices.items[position].key, device->key))
		position++;
	if (position == run->devices.count)
		GT_PUSH(run->devices)->index = device->index;
	gt_device_merge(&run->devices.items[position], device);
	return position;
}

size_t gt_run_source(struct gt_run *run, size_t device, const char *backend, const char *chip)
{
	GT_EACH(source, run->sources)
		if (source->device == device && gt_same(source->backend, backend))
			return (size_t)(source - run->sources.items);
	*GT_PUSH(run->sources) =
		(struct gt_source){device, gt_strdup(backend), gt_strdup(chip), {0}};
	return run->sources.count - 1;
}

/* A map key made of numbers and a name. */
static struct gt_text make_key(const uint64_t *numbers, size_t count, const char *name)
{
	struct gt_text key = {0};

	gt_text_append(&key, (const char *)numbers, count * sizeof(*numbers));
	if (name)
		gt_text_append(&key, name, strlen(name));
	return key;
}

/* Consumes the key. Gives the position that it had, or -1 once it is filed under `position`. */
static ptrdiff_t claim(struct gt_map **map, struct gt_text key, size_t position)
{
	ptrdiff_t before = gt_map_claim(map, key.data, key.length, position);

	free(key.data);
	return before;
}

/* Makes `*text` the run's own copy, and gives its number for a key. */
static uint32_t intern_name(struct gt_run *run, const char **text)
{
	if (!*text)
		return 0;

	size_t position = gt_intern(&run->names, *text);

	*text = run->names.items[position];
	return (uint32_t)position + 1;
}

void gt_run_drop_kernel_index(struct gt_run *run)
{
	gt_map_free(&run->kernel_positions, NULL);
	run->indexed_kernels = 0;
}

size_t gt_run_kernel(struct gt_run *run, const struct gt_kernel *kernel)
{
	struct gt_kernel own = *kernel;

	own.key = gt_key_only(&kernel->key, GT_KEY_SHAPE);
	own.key.name = intern_name(run, &own.symbol);
	own.key.code = intern_name(run, &own.code);
	for (; run->indexed_kernels < run->kernels.count; run->indexed_kernels++)
		gt_map_claim(&run->kernel_positions, &run->kernels.items[run->indexed_kernels].key,
			     sizeof(own.key), run->indexed_kernels);

	size_t position = gt_map_number(&run->kernel_positions, &own.key, sizeof(own.key),
					run->kernels.count);

	if (position == run->kernels.count)
		*GT_PUSH(run->kernels) = own;
	run->indexed_kernels = run->kernels.count;
	return position;
}

uint32_t gt_run_caller(struct gt_run *run, const struct gt_caller *caller)
{
	struct gt_caller own = *caller;
	const int64_t key[] = {own.parent,
			       own.line,
			       intern_name(run, &own.function),
			       intern_name(run, &own.file),
			       intern_name(run, &own.op),
			       intern_name(run, &own.model),
			       intern_name(run, &own.module),
			       intern_name(run, &own.phase)};
	size_t position =
		gt_map_number(&run->caller_positions, key, sizeof(key), run->callers.count);

	own.depth = own.parent ? gt_caller_at(run, own.parent)->depth + 1 : 1;
	if (position == run->callers.count)
		*GT_PUSH(run->callers) = own;
	return (uint32_t)position + 1;
}

bool gt_run_enter(struct gt_run *run, size_t process, size_t range, int64_t count)
{
	const size_t key[] = {process, range};

	if (process >= run->processes.count || range >= run->ranges.count || count < 1 ||
	    count > MOST_ENTRIES)
		return false;

	size_t position =
		gt_map_number(&run->entry_positions, key, sizeof(key), run->entries.count);

	if (position == run->entries.count)
		*GT_PUSH(run->entries) = (struct gt_entries){process, range, 0, 0};
	run->entries.items[position].count += count;
	run->entries.items[position].edit = ++run->entry_edits;
	return true;
}

int64_t gt_run_entries(const struct gt_run *run, size_t process, size_t range)
{
	const size_t key[] = {process, range};
	ptrdiff_t position = gt_map_position(run->entry_positions, key, sizeof(key));

	return position < 0 ? 0 : run->entries.items[position].count;
}

struct gt_key gt_launch_key(const struct gt_run *run, const struct gt_launch *launch)
{
	struct gt_key key = run->kernels.items[launch->kernel].key;

	key.process = (uint32_t)launch->process + 1;
	key.range = (uint32_t)(launch->range + 1);
	key.caller = launch->caller;
	return key;
}

const struct gt_device *gt_source_device(const struct gt_run *run, size_t source)
{
	return &run->devices.items[run->sources.items[source].device];
}

size_t gt_run_counter(struct gt_run *run, const struct gt_counter *counter)
{
	const uint64_t source = counter->source;
	ptrdiff_t known = claim(&run->counter_positions, make_key(&source, 1, counter->name),
				run->counters.count);

	if (known >= 0)
		return (size_t)known;
	*GT_PUSH(run->counters) = (struct gt_counter){
		.name = gt_strdup(counter->name),
		.unit = gt_strdup(gt_or(counter->unit, "count")),
		.dimensions = gt_strdup(counter->dimensions),
		.source = counter->source,
		.ratio = counter->ratio,
	};
	return run->counters.count - 1;
}

ptrdiff_t gt_run_find_counter(const struct gt_run *run, size_t source, const char *name)
{
	GT_AUTO_TEXT struct gt_text key = make_key(&(uint64_t){source}, 1, name);

	return gt_map_position(run->counter_positions, key.data, key.length);
}

static struct gt_text caveat_key(size_t source, int64_t kernel, const char *name, bool on_missing)
{
	const uint64_t numbers[] = {source, (uint64_t)kernel, on_missing};

	return make_key(numbers, GT_COUNT(numbers), name);
}

/* Gives the position of an earlier one on its subject, or -1 once it is filed as the next. */
static ptrdiff_t file_caveat(struct gt_run *run, const struct gt_caveat *caveat)
{
	return claim(&run->caveat_positions,
		     caveat_key(caveat->source, caveat->kernel, caveat->name,
				gt_state_is_missing(caveat->state)),
		     run->caveats.count);
}

void gt_run_caveat(struct gt_run *run, size_t source, int64_t kernel, const char *name,
		   enum gt_state state, const char *why)
{
	struct gt_caveat caveat = {source, kernel, (char *)name, state, NULL};
	ptrdiff_t known = file_caveat(run, &caveat);

	run->has_caveats[gt_state_is_missing(state)][kernel != GT_UNKNOWN] = true;
	if (known < 0) {
		caveat.name = gt_strdup(name);
		caveat.why = gt_strdup(why);
		*GT_PUSH(run->caveats) = caveat;
	} else if (state > run->caveats.items[known].state) {
		run->caveats.items[known].state = state;
		gt_set_text(&run->caveats.items[known].why, why);
		run->caveat_edits++;
	}
}

const struct gt_caveat *gt_run_find_caveat(const struct gt_run *run, size_t source, int64_t kernel,
					   const char *name, bool on_missing)
{
	if (!run->has_caveats[on_missing][kernel != GT_UNKNOWN])
		return NULL;

	GT_AUTO_TEXT struct gt_text key = caveat_key(source, kernel, name, on_missing);
	ptrdiff_t position = gt_map_position(run->caveat_positions, key.data, key.length);

	return position < 0 ? NULL : &run->caveats.items[position];
}

const struct gt_caveat *gt_run_caveat_on(const struct gt_run *run, size_t source, int64_t kernel,
					 const char *name, bool on_missing)
{
	return gt_graver(gt_run_find_caveat(run, source, kernel, name, on_missing),
			 gt_run_find_caveat(run, source, GT_UNKNOWN, name, on_missing));
}

void gt_run_withdraw_caveats(struct gt_run *run, size_t source)
{
	size_t count = run->caveats.count;

	gt_map_free(&run->caveat_positions, NULL);
	run->caveats.count = 0;
	run->caveat_edits++;
	for (size_t i = 0; i < count; i++) {
		struct gt_caveat caveat = run->caveats.items[i];

		if (caveat.source == source && caveat.kernel == GT_UNKNOWN && !caveat.name) {
			free(caveat.why);
		} else {
			file_caveat(run, &caveat);
			*GT_PUSH(run->caveats) = caveat;
		}
	}
}

void gt_run_notice(struct gt_run *run, enum gt_level level, const char *code, const char *format,
		   ...)
{
	char whole[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(whole, sizeof(whole), format, arguments);
	va_end(arguments);

	GT_AUTO_FREE char *text = gt_redact_text(whole);

	/* Past the limit, the first of each code is still kept, since checks go by codes. */
	GT_EACH(notice, run->notices)
		if (strcmp(notice->code, code) == 0 &&
		    (run->notices.count >= MOST_NOTICES || strcmp(notice->text, text) == 0))
			return;
	if (run->notices.count < MOST_NOTICES + MOST_CODES)
		*GT_PUSH(run->notices) =
			(struct gt_notice){level, gt_strdup(code), gt_strdup(text)};
}

char *gt_run_ending_text(const struct gt_run *run)
{
	/* sigabbrev_np() needs a newer glibc than many clusters have. */
	static const char *const signals[] = {
		NULL,   "HUP",  "INT",    "QUIT", "ILL",  "TRAP", "ABRT", "BUS",
		"FPE",  "KILL", "USR1",   "SEGV", "USR2", "PIPE", "ALRM", "TERM",
		NULL,   NULL,   NULL,     NULL,   NULL,   NULL,   NULL,   NULL,
		"XCPU", "XFSZ", "VTALRM", "PROF", NULL,   "IO",   "PWR",  "SYS"};
	int64_t code = run->ending_code;

	if (code == GT_UNKNOWN)
		return gt_strdup("has no recorded end");
	switch (run->ending) {
	case GT_ENDED_EXIT:
		return gt_format("exited with status %" PRId64, code);
	case GT_ENDED_SIGNAL:
		if (code > 0 && code < (int64_t)GT_COUNT(signals) && signals[code])
			return gt_format("was killed by SIG%s", signals[code]);
		return gt_format("was killed by signal %" PRId64, code);
	case GT_ENDED_TIMEOUT:
		return gt_strdup("was stopped by --timeout");
	case GT_ENDED_STALL:
		return gt_strdup("was stopped by --stall");
	default:
		return gt_strdup("was interrupted");
	}
}

int gt_run_exit_status(const struct gt_run *run)
{
	return (int)run->ending_code + (run->ending == GT_ENDED_SIGNAL ? 128 : 0);
}

bool gt_run_has_crashed(const struct gt_run *run)
{
	return (run->ending == GT_ENDED_SIGNAL || run->ending == GT_ENDED_EXIT) &&
	       gt_is_crash_signal(gt_run_exit_status(run) - 128);
}

int64_t gt_run_overhead_ns(const struct gt_run *run)
{
	const char *text = gt_pairs_get(&run->settings, GT_SETTING_OVERHEAD);

	return text ? strtoll(text, NULL, 10) : GT_UNKNOWN;
}
