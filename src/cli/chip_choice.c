#include "cli/chip_choice.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/owner.h"
#include "metrics/chips.h"

#define FIELD(name) offsetof(struct gt_chip_choice, name)
#define LARGEST_CACHE 65536

const struct gt_option gt_chip_options[] = {
	{"arch", 0, "NAME", gt_read_text, FIELD(arch),
	 "a chip or product, such as gfx1100, mi350, \"RX 7900 XTX\" or h100; it need not be here"},
	{"device", 'd', "N", gt_read_numbers, FIELD(devices), "this device of the machine"},
	{"backend", 0, "NAME", gt_read_text, FIELD(backend), "as this back end counts"},
	{"sysfs", 0, "DIR", gt_read_text, FIELD(sysfs), "read devices from a copy of /sys"},
	{0},
};

/* A vendor's library may know a chip that is newer than our names. */
static bool add_unlisted(struct gt_chip_choice *choice)
{
	GT_AUTO_FREE char *chip = gt_strdup(choice->arch);

	gt_lowercase(chip);
	GT_EACH_BACKEND(backend)
		if (!choice->catalogs.chips.count && (*backend)->extend_catalog &&
		    fnmatch("[a-z][a-z][0-9][0-9]?", chip, 0) == 0)
			gt_catalog_set_add(&choice->catalogs, *backend, chip);
	return choice->catalogs.chips.count;
}

static int add_named(struct gt_chip_choice *choice)
{
	GT_AUTO_FREE char *chip = gt_chip_lookup(choice->arch),
			  *why = chip ? NULL : gt_strdup(gt_error());

	if (chip)
		return gt_catalog_set_add(&choice->catalogs, gt_backend_of_chip(chip), chip);
	return add_unlisted(choice) ? 0 : gt_fail("%s", why);
}

static void mix(uint64_t *hash, const char *text)
{
	for (; text && *text; text++)
		*hash = (*hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
}

/* What a probe finds holds until the next boot, for the same libraries and visible devices. */
static char *cache_path(void)
{
	GT_AUTO_FREE char *boot = gt_file_line("/proc/sys/kernel/random", "boot_id");
	char *folder = gt_user_folder("XDG_CACHE_HOME", ".cache"), *path = NULL;
	uint64_t hash = 0;

	mix(&hash, boot);
	for (char **variable = environ; *variable; variable++) {
		bool matters = gt_fits_patterns("GPUTALLY_* LD_*", *variable);

		GT_EACH_BACKEND(backend)
			matters |= gt_fits_patterns((*backend)->variables, *variable);
		if (matters)
			mix(&hash, *variable);
	}
	if (boot && folder && gt_folder_make_private(folder) == 0)
		path = gt_format("%s/chips-%016" PRIx64 ".tsv", folder, hash);
	free(folder);
	return path;
}

static void recall(struct gt_chip_choice *choice, const char *path)
{
	GT_AUTO_FREE char *rows = gt_file_read(path, LARGEST_CACHE, NULL);
	const char *row[GT_ROW_FIELDS];

	for (char *cursor = rows; rows && gt_helper_next_row(&cursor, row);)
		if (gt_same(row[0], "fact"))
			gt_pairs_set(&choice->machine.facts, row[1], row[2]);
		else if (gt_backend_find(row[1]))
			gt_catalog_set_add(&choice->catalogs, gt_backend_find(row[1]), row[2]);
}

static void remember(const struct gt_chip_choice *choice, const char *path)
{
	char *rows = NULL;
	size_t length = 0;
	FILE *out = open_memstream(&rows, &length);

	if (!out)
		return;
	GT_EACH(fact, choice->machine.facts)
		if (fact->value)
			GT_HELPER_ROW(out, "fact", fact->key, fact->value);
	GT_EACH(entry, choice->catalogs.chips)
		GT_HELPER_ROW(out, "chip", entry->backend->name, entry->catalog->chip);
	fclose(out);
	gt_file_replace(path, rows, length);
	free(rows);
}

static int add_probed(struct gt_chip_choice *choice)
{
	struct gt_machine *machine = &choice->machine;

	gt_pairs_set(&machine->facts, GT_FACT_ARCH, choice->arch);
	if (choice->devices.count)
		gt_backends_probe_all(machine);
	GT_EACH_BACKEND(backend)
		if (choice->backend ? gt_same((*backend)->name, choice->backend)
				    : (*backend)->plan && !(*backend)->only_when_named)
			gt_backend_probe(*backend, machine);
	GT_EACH(source, machine->sources) {
		struct gt_label number = gt_exact(machine->devices.items[source->device].index);
		bool chosen = (!choice->backend || gt_same(source->backend, choice->backend)) &&
			      (!choice->devices.count ||
			       gt_strings_find(&choice->devices, number.text) >= 0);

		if (chosen && source->chip &&
		    gt_catalog_set_add(&choice->catalogs, gt_backend_find(source->backend),
				       source->chip))
			gt_say("warning: %s", gt_error());
	}
	if (!choice->catalogs.chips.count && (choice->devices.count || choice->backend))
		return gt_fail(
			"no such device here has counters; `gputally doctor` lists the devices, "
			"and --arch names a chip");
	return 0;
}

/* Starting a driver takes far longer than a listing. */
static int add_machine(struct gt_chip_choice *choice)
{
	GT_AUTO_FREE char *path =
		choice->backend || choice->sysfs || choice->devices.count ? NULL : cache_path();
	int failed = 0;

	if (path)
		recall(choice, path);
	if (!choice->catalogs.chips.count) {
		failed = add_probed(choice);
		if (path && choice->catalogs.chips.count)
			remember(choice, path);
	}
	return failed;
}

int gt_chip_choice_open(struct gt_chip_choice *choice, const struct gt_definitions *definitions)
{
	int format = gt_output_wants_json(&choice->output);
	const struct gt_backend *named = choice->backend ? gt_backend_find(choice->backend) : NULL;

	choice->json = format == 1;
	choice->catalogs =
		(struct gt_catalog_set){.machine = &choice->machine, .definitions = definitions};
	if (choice->backend && !named)
		return gt_fail("there is no back end '%s'; `gputally --version` lists them",
			       choice->backend);
	if (format < 0 || gt_output_open(&choice->output, stdout) ||
	    gt_machine_scan(&choice->machine, choice->sysfs, NULL))
		return -1;
	/* A back end that must be named plays the chip in its own way. */
	return choice->arch && !(named && named->only_when_named) ? add_named(choice)
								  : add_machine(choice);
}

void gt_chip_choice_free(struct gt_chip_choice *choice)
{
	gt_output_discard(&choice->output);
	gt_catalog_set_free(&choice->catalogs);
	gt_machine_free(&choice->machine);
	gt_strings_free(&choice->devices);
}

char *gt_chip_title(const char *chip, const char *asked)
{
	const char *named = gt_chip_product_named(chip, asked);
	GT_AUTO_FREE char *product = gt_chip_product(chip);

	if (named)
		return gt_format("%s (%s)", chip, named);
	return product ? gt_format("%s (e.g. %s)", chip, product) : gt_strdup(chip);
}

const char *gt_metric_kind_name(const struct gt_metric *metric)
{
	static const char *const names[] = {"counter", "derived", "portable"};

	return metric->kind < GT_COUNT(names) ? names[metric->kind] : NULL;
}
