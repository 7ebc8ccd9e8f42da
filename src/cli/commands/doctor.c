#include <string.h>

#include "backends/backend.h"
#include "base/json_writer.h"
#include "base/shared/clock.h"
#include "base/terminal.h"
#include "cli/bisect.h"
#include "cli/output.h"
#include "doctor/examine.h"

#define DEFAULT_LIMIT_NS (1600 * GT_NS_PER_MS)
#define NO_LIMIT_NS (INT64_MAX / 4) /* --timeout 0, as for stat */

struct settings {
	struct gt_output output;
	const char *sysfs;
	int64_t limit_ns;
};

static const struct gt_option own_options[] = {
	{"sysfs", 0, "DIR", gt_read_text, offsetof(struct settings, sysfs),
	 "read devices from a copy of another machine's /sys"},
	{"timeout", 0, "TIME", gt_read_duration, offsetof(struct settings, limit_ns),
	 "how long a driver may take to answer (default 1.6s)"},
	{0},
};

static const struct gt_option_set options[] = {
	{"Options", own_options, 0},
	{NULL, gt_table_or_json_options, offsetof(struct settings, output)},
	{0},
};

/* The properties that are worth a line, and what to call them. */
static const struct {
	const char *key, *label;
} shown[] = {
	{"driver", "driver "}, {"driver_version", "driver version "},   {"cuda_driver", "CUDA "},
	{"cupti", "CUPTI "},   {"rocprofiler_sdk", "rocprofiler-sdk "}, {"clock_state", "clocks "},
};

/* Adds the APIs that reach a device, or only those through which it can count. */
static void list_apis(struct gt_strings *apis, const struct gt_machine *machine,
		      const struct gt_device *device, bool only_counting)
{
	GT_EACH(source, machine->sources)
		if (source->device == (size_t)device->index &&
		    (!only_counting || gt_source_can_count(machine, source)))
			gt_strings_intern(apis, gt_backend_find(source->backend)->api);
}

static bool is_usable(const struct gt_machine *machine, const struct gt_device *device)
{
	GT_EACH(source, machine->sources)
		if (source->device == (size_t)device->index && gt_source_can_count(machine, source))
			return true;
	return false;
}

/* A driver that runs kernels on the CPU is listed, but says nothing of the machine's health. */
static size_t count_gpus(const struct gt_machine *machine, bool only_usable)
{
	size_t count = 0;

	GT_EACH(device, machine->devices)
		count += !gt_same(device->vendor, "software") &&
			 (!only_usable || is_usable(machine, device));
	return count;
}

static void put_json_device(struct gt_json *json, const struct gt_machine *machine,
			    const struct gt_device *device)
{
	GT_AUTO_STRINGS struct gt_strings apis = {0}, counting = {0};

	list_apis(&apis, machine, device, false);
	list_apis(&counting, machine, device, true);
	gt_json_open(json, NULL, '{');
	gt_json_integer(json, "index", device->index);
	gt_json_text(json, "key", device->key);
	gt_json_text(json, "vendor", device->vendor);
	gt_json_text(json, "name", device->name);
	gt_json_text(json, "arch", device->arch);
	gt_json_boolean(json, "usable", counting.count > 0);
	gt_json_strings(json, "apis", &apis);
	gt_json_strings(json, "counts_through", &counting);
	gt_json_pairs(json, "properties", &device->properties);
	gt_json_close(json, '}');
}

static void put_json(FILE *out, const struct gt_machine *machine)
{
	struct gt_json json = {.out = out, .spread = 2};

	gt_json_open(&json, NULL, '{');
	gt_json_open(&json, "devices", '[');
	GT_EACH(device, machine->devices)
		put_json_device(&json, machine, device);
	gt_json_close(&json, ']');
	gt_json_open(&json, "findings", '[');
	GT_EACH(finding, machine->findings) {
		const struct gt_device *device = gt_machine_find(machine, finding->device);

		gt_json_open(&json, NULL, '{');
		gt_json_text(&json, "code", finding->code);
		gt_json_text(&json, "level", gt_level_names[finding->level]);
		gt_json_text(&json, "text", finding->text);
		gt_json_text(&json, "remedy", finding->remedy);
		gt_json_text(&json, "backend", finding->backend);
		gt_json_integer(&json, "device", device ? device->index : GT_UNKNOWN);
		gt_json_close(&json, '}');
	}
	gt_json_close(&json, ']');
	gt_json_close(&json, '}');
}

/* A remedy stays on one line, to be pasted. */
static void put_findings(FILE *out, const struct gt_style *style, const struct gt_machine *machine,
			 const struct gt_device *device)
{
	static const char *const leads[] = {"   note: ", "   warning: ", "   error: "};
	static const enum gt_tint tints[] = {GT_PLAIN, GT_YELLOW, GT_RED};

	for (int level = GT_ERROR; level >= GT_INFO; level--) {
		GT_EACH(finding, machine->findings) {
			if ((int)finding->level != level ||
			    gt_machine_find(machine, finding->device) != device)
				continue;

			GT_AUTO_FREE char *remedy = gt_printable(finding->remedy);

			gt_put_paragraph(out, style, tints[level], leads[level], finding->text);
			fputs("       ", out);
			gt_put(out, style, GT_BOLD, remedy);
			fputc('\n', out);
		}
	}
}

static void put_list(FILE *out, const struct gt_style *style, enum gt_tint tint, const char *lead,
		     struct gt_strings *list)
{
	GT_AUTO_FREE char *text = gt_strings_join(list, ", ");

	if (list->count)
		gt_put_paragraph(out, style, tint, lead, text);
	gt_strings_free(list);
}

static void put_device(FILE *out, const struct gt_style *style, const struct gt_machine *machine,
		       const struct gt_device *device)
{
	GT_AUTO_FREE char *title =
		gt_format("%-2d %s%s%s%s", (int)device->index,
			  device->name ? device->name : "unnamed GPU", device->arch ? " (" : "",
			  device->arch ? device->arch : "", device->arch ? ")" : "");
	struct gt_strings list = {0};

	gt_put_paragraph(out, style, GT_BOLD, "", title);
	if (device->vendor)
		gt_strings_add(&list, device->vendor);
	if (!device->name || !strstr(device->key, device->name))
		gt_strings_add(&list, device->key);
	for (size_t i = 0; i < GT_COUNT(shown); i++) {
		const char *value = gt_pairs_get(&device->properties, shown[i].key);

		if (value)
			*GT_PUSH(list) = gt_format("%s%s", shown[i].label, value);
	}
	put_list(out, style, GT_DIM, "   ", &list);
	list_apis(&list, machine, device, false);
	if (!list.count)
		gt_strings_add(&list, "nothing");
	put_list(out, style, GT_PLAIN, "   reached by: ", &list);
	list_apis(&list, machine, device, true);
	put_list(out, style, GT_GREEN, "   counts through: ", &list);
	put_findings(out, style, machine, device);
	fputc('\n', out);
}

static void put_table(FILE *out, const struct gt_machine *machine)
{
	struct gt_style style = gt_style_for(out);
	size_t usable = count_gpus(machine, true), count = count_gpus(machine, false);
	bool has_general = false;

	GT_EACH(device, machine->devices)
		put_device(out, &style, machine, device);
	GT_EACH(finding, machine->findings)
		has_general |= !gt_machine_find(machine, finding->device);
	if (has_general) {
		gt_put_paragraph(out, &style, GT_BOLD, "", "The machine");
		put_findings(out, &style, machine, NULL);
		fputc('\n', out);
	}
	if (count)
		fprintf(out, "%zu of %zu GPU%s can count.\n", usable, count, count == 1 ? "" : "s");
	else
		fputs("No GPU was found.\n", out);
}

static bool is_healthy(const struct gt_machine *machine)
{
	GT_EACH(finding, machine->findings)
		if (finding->level == GT_ERROR)
			return false;
	return count_gpus(machine, true) > 0;
}

static int diagnose(struct settings *settings, struct gt_machine *machine)
{
	int format = gt_output_wants_json(&settings->output);

	if (format < 0 || gt_machine_scan(machine, settings->sysfs, NULL) ||
	    gt_output_open(&settings->output, stdout))
		return -1;
	gt_examine(machine, settings->limit_ns ? settings->limit_ns : NO_LIMIT_NS);
	(format ? put_json : put_table)(gt_output_start(&settings->output), machine);
	if (gt_output_close(&settings->output))
		return -1;
	return is_healthy(machine) ? 0 : GT_EXIT_NEGATIVE;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	if (gt_asks_to_bisect(count, arguments))
		return gt_command_run(&gt_bisect_command, count, arguments);

	struct settings settings = {.limit_ns = DEFAULT_LIMIT_NS};
	GT_AUTO_STRINGS struct gt_strings words = {0};
	GT_AUTO(gt_machine_free) struct gt_machine machine = {0};
	int status = gt_command_parse(command, count, arguments, &settings, &words);

	if (!status && words.count)
		status = gt_fail("doctor takes options alone, and '%s' is none", words.items[0]);
	if (!status)
		status = diagnose(&settings, &machine);
	gt_output_discard(&settings.output);
	return status;
}

const struct gt_command gt_command_doctor = {
	.name = "doctor",
	.order = 50,
	.summary = "list each GPU, what stops it from counting, and the remedy",
	.usage = "[options] [--bisect [options] -- PROGRAM...]",
	.description = "Lists every GPU with its number and the APIs that reach it, and checks "
		       "drivers, permissions, libraries and clocks. It changes nothing. The exit "
		       "status is 1 if no GPU can count, or a finding is an error. --bisect "
		       "finds the smallest recipe with which a program fails; `gputally doctor "
		       "--bisect --help` has its options.",
	.examples = "  gputally doctor\n"
		    "  gputally doctor --sysfs their-sys -f json\n"
		    "  gputally doctor --bisect -e cache -- ./app\n",
	.options = options,
	.run = run,
};
