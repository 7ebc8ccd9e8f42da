#include "core/run.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MOST_NOTICES 1000

const char *const gt_state_names[GT_STATE_COUNT] = {"measured",   "estimated", "simulated",
						    "undefined",  "suspect",   "not_collected",
						    "unsupported"};
const char *const gt_kind_names[GT_KIND_COUNT] = {"kernel", "graph", "render_pass"};
const char *const gt_level_names[GT_LEVEL_COUNT] = {"info", "warning", "error"};
const char *const gt_passes_names[GT_PASSES_COUNT] = {"rotate", "replay", "rerun"};
const char *const gt_ending_names[GT_ENDING_COUNT] = {"exit", "signal", "timeout", "stall",
						      "interrupted"};

void gt_pairs_set(struct gt_pairs *pairs, const char *key, const char *value)
{
	char *copy = gt_strdup(value);

	GT_EACH(pair, *pairs) {
		if (strcmp(pair->key, key) == 0) {
			free(pair->value);
			pair->value = copy;
			return;
		}
	}
	*GT_PUSH(*pairs) = (struct gt_pair){gt_strdup(key), copy};
}

const char *gt_pairs_get(const struct gt_pairs *pairs, const char *key)
{
	GT_EACH(pair, *pairs)
		if (strcmp(pair->key, key) == 0)
			return pair->value;
	return NULL;
}

void gt_pairs_free(struct gt_pairs *pairs)
{
	GT_EACH(pair, *pairs) {
		free(pair->key);
		free(pair->value);
	}
	free(pairs->items);
	*pairs = (struct gt_pairs){0};
}

static void fill(char **field, const char *text)
{
	if (!*field && text && *text)
		*field = gt_strdup(text);
}

void gt_device_merge(struct gt_device *to, const struct gt_device *from)
{
	fill(&to->key, from->key);
	fill(&to->vendor, from->vendor);
	fill(&to->name, from->name);
	fill(&to->arch, from->arch);
	GT_EACH(property, from->properties)
		if (!gt_pairs_get(&to->properties, property->key))
			gt_pairs_set(&to->properties, property->key, property->value);
}

void gt_device_free(struct gt_device *device)
{
	free(device->key);
	free(device->vendor);
	free(device->name);
	free(device->arch);
	gt_pairs_free(&device->properties);
}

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
	}
	GT_EACH(process, run->processes) {
		free(process->name);
		free(process->host);
	}
	GT_EACH(kernel, run->kernels)
		free(kernel->symbol);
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
	free(run->counters.items);
	free(run->caveats.items);
	free(run->notices.items);
	free(run->source);
	free(run->started);
	free(run->mode);
	gt_strings_free(&run->command);
	gt_strings_free(&run->request);
	gt_strings_free(&run->metrics);
	gt_strings_free(&run->ranges);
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
	*GT_PUSH(run->sources) = (struct gt_source){device, gt_strdup(backend), gt_strdup(chip)};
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

size_t gt_run_kernel(struct gt_run *run, const struct gt_kernel *kernel)
{
	const uint64_t *work = kernel->work_items, *group = kernel->group_size;
	const uint64_t numbers[] = {kernel->source, kernel->kind, work[0],  work[1],
				    work[2],        group[0],     group[1], group[2]};
	ptrdiff_t known =
		claim(&run->kernel_positions, make_key(numbers, GT_COUNT(numbers), kernel->symbol),
		      run->kernels.count);

	if (known >= 0)
		return (size_t)known;

	struct gt_kernel *copy = GT_PUSH(run->kernels);

	*copy = *kernel;
	copy->symbol = gt_strdup(kernel->symbol);
	return run->kernels.count - 1;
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
		.unit = gt_strdup(counter->unit ? counter->unit : "count"),
		.dimensions = gt_strdup(counter->dimensions),
		.source = counter->source,
		.ratio = counter->ratio,
	};
	return run->counters.count - 1;
}

ptrdiff_t gt_run_find_counter(const struct gt_run *run, size_t source, const char *name)
{
	struct gt_text key = make_key(&(uint64_t){source}, 1, name);
	ptrdiff_t position = gt_map_position(run->counter_positions, key.data, key.length);

	free(key.data);
	return position;
}

static struct gt_text caveat_key(size_t source, int64_t kernel, const char *name)
{
	const uint64_t numbers[] = {source, (uint64_t)kernel};

	return make_key(numbers, GT_COUNT(numbers), name);
}

void gt_run_caveat(struct gt_run *run, size_t source, int64_t kernel, const char *name,
		   enum gt_state state, const char *why)
{
	if (claim(&run->caveat_positions, caveat_key(source, kernel, name), run->caveats.count) < 0)
		*GT_PUSH(run->caveats) =
			(struct gt_caveat){source, kernel, gt_strdup(name), state, gt_strdup(why)};
}

const struct gt_caveat *gt_run_find_caveat(const struct gt_run *run, size_t source, int64_t kernel,
					   const char *name)
{
	if (!run->caveats.count)
		return NULL;

	struct gt_text key = caveat_key(source, kernel, name);
	ptrdiff_t position = gt_map_position(run->caveat_positions, key.data, key.length);

	free(key.data);
	return position < 0 ? NULL : &run->caveats.items[position];
}

void gt_run_notice(struct gt_run *run, enum gt_level level, const char *code, const char *format,
		   ...)
{
	char text[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	GT_EACH(notice, run->notices)
		if (strcmp(notice->code, code) == 0 && strcmp(notice->text, text) == 0)
			return;
	if (run->notices.count < MOST_NOTICES)
		*GT_PUSH(run->notices) =
			(struct gt_notice){level, gt_strdup(code), gt_strdup(text)};
}

char *gt_run_ending_text(const struct gt_run *run)
{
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
