/* The checks that belong to no one back end: drivers, render nodes, loaders and the build. */
#include "doctor/examine.h"

#include <string.h>

#include "backends/access.h"
#include "backends/backend.h"
#include "base/files.h"

#define PCI_IDS_LIMIT ((size_t)16 << 20)

static bool reaches(const struct gt_machine *machine, const char *backend,
		    const struct gt_device *device)
{
	GT_EACH(source, machine->sources)
		if ((!backend || gt_same(source->backend, backend)) &&
		    (!device || source->device == (size_t)device->index))
			return true;
	return false;
}

static void check_api_drivers(struct gt_machine *machine, const struct gt_backend *backend)
{
	GT_EACH(device, machine->devices) {
		const char *package = NULL;

		for (size_t i = 0; i < GT_COUNT(backend->loader->drivers); i++)
			if (device->vendor &&
			    gt_same(device->vendor, backend->loader->drivers[i].vendor))
				package = backend->loader->drivers[i].package;
		if (!package || reaches(machine, backend->name, device))
			continue;

		GT_AUTO_FREE char *remedy =
			gt_format("sudo apt install %s  # or your system's package", package);

		gt_machine_report(machine,
				  (struct gt_finding){.level = GT_INFO,
						      .backend = (char *)backend->name,
						      .code = "api-driver-missing",
						      .remedy = remedy,
						      .device = device->key},
				  "no %s driver lists it", backend->api);
	}
}

static void check_loader(struct gt_machine *machine, const struct gt_backend *backend)
{
	const struct gt_loader *loader = backend->loader;
	GT_AUTO_STRINGS struct gt_strings found = {0};
	char *remedy =
		gt_format("sudo apt install %s  # or your system's package", loader->package);

	gt_machine_find_library(&found, machine, loader->library);
	if (found.count || reaches(machine, backend->name, NULL))
		check_api_drivers(machine, backend);
	else
		gt_machine_report(machine,
				  (struct gt_finding){.level = GT_INFO,
						      .backend = (char *)backend->name,
						      .code = "loader-missing",
						      .remedy = remedy},
				  "there is no %s loader, so no program can use %s", backend->api,
				  backend->api);
	free(remedy);
	for (size_t i = 0; i < GT_COUNT(loader->variables) && loader->variables[i]; i++) {
		if (!getenv(loader->variables[i]))
			continue;
		remedy = gt_format("unset %s", loader->variables[i]);
		gt_machine_report(machine,
				  (struct gt_finding){.level = GT_INFO,
						      .backend = (char *)backend->name,
						      .code = "loader-steered",
						      .remedy = remedy},
				  "%s is set, so the %s loader may leave out drivers or layers",
				  loader->variables[i], backend->api);
		free(remedy);
	}
}

/* pci.ids has a line for each vendor, and below it an indented one for each of its devices. */
static char *name_in(const char *ids, const char *vendor, const char *product)
{
	GT_AUTO_FREE char *vendor_line = gt_format("\n%s  ", vendor),
			  *line = gt_format("\n\t%s  ", product);
	const char *at = strstr(ids, vendor_line);
	char *name = NULL;

	while (at && !name && (at = strchr(at + 1, '\n')) && (at[1] == '\t' || at[1] == '#'))
		if (gt_starts_with(at, line))
			name = gt_strndup(at + strlen(line), strcspn(at + strlen(line), "\n"));
	return name;
}

static void name_device(const struct gt_machine *machine, struct gt_device *device)
{
	static const char *const lists[] = {"/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids"};
	GT_AUTO_FREE char *vendor = gt_machine_attribute(machine, device->key, "vendor");
	GT_AUTO_FREE char *product = gt_machine_attribute(machine, device->key, "device");
	bool has_ids =
		vendor && product && gt_starts_with(vendor, "0x") && gt_starts_with(product, "0x");

	for (size_t i = 0; has_ids && !device->name && i < GT_COUNT(lists); i++) {
		GT_AUTO_FREE char *ids = gt_file_read(lists[i], PCI_IDS_LIMIT, NULL);

		device->name = ids ? name_in(ids, vendor + 2, product + 2) : NULL;
	}
	if (has_ids && !device->name)
		device->name = gt_format("PCI device %s:%s", vendor + 2, product + 2);
}

static bool has_fault(const struct gt_machine *machine, const struct gt_device *device)
{
	GT_EACH(finding, machine->findings)
		if (finding->level == GT_ERROR && gt_same(finding->device, device->key))
			return true;
	return false;
}

static void check_pci_device(struct gt_machine *machine, struct gt_device *device)
{
	GT_AUTO_FREE char *driver = gt_machine_driver(machine, device->key);
	GT_AUTO_FREE char *folder = gt_format("%s/bus/pci/devices/%s", machine->sysfs, device->key);
	GT_AUTO_FREE char *remedy =
		gt_format("lspci -ks %s  # names the modules that could drive it", device->key);
	struct gt_finding finding = {.level = GT_WARNING, .device = device->key};
	GT_AUTO_STRINGS struct gt_strings nodes = {0};

	gt_device_note(device, "driver", driver);
	gt_glob_under(&nodes, folder, "drm/renderD*");
	if (nodes.count && !has_fault(machine, device) && !reaches(machine, NULL, device)) {
		GT_AUTO_FREE char *node = gt_format("/dev/dri/%s", basename(nodes.items[0]));

		gt_machine_check_node(machine, finding, node, "--device /dev/dri");
	}
	finding.code = "no-driver";
	finding.remedy = remedy;
	if (!driver && !reaches(machine, NULL, device))
		gt_machine_report(machine, finding, "no kernel driver is bound to it");
}

static void check_surroundings(struct gt_machine *machine)
{
	for (const struct gt_left_out *left = gt_backends_left_out; left->name; left++) {
		enum gt_level level = GT_INFO;

		GT_EACH(device, machine->devices)
			level = gt_same(device->vendor, left->name) ? GT_WARNING : level;
		gt_machine_report(
			machine,
			(struct gt_finding){.level = level,
					    .code = "backend-left-out",
					    .remedy = "make clean all  # once they are installed"},
			"this build has no %s back end: %s", left->name, left->why);
	}
	if (!machine->root)
		gt_machine_add_finding(machine, GT_INFO, NULL, "copy-of-sysfs",
				       "a copy of /sys does not show permissions or libraries",
				       "gputally doctor  # on that machine");
	if (!gt_machine_is_container(machine))
		return;

	GT_AUTO_TEXT struct gt_text remedy = {0};

	gt_text_add(&remedy, "start it with");
	GT_EACH_BACKEND(backend)
		if ((*backend)->for_containers)
			gt_text_add(&remedy, " %s, or", (*backend)->for_containers);
	gt_text_add(&remedy, " --device /dev/dri");
	gt_machine_add_finding(machine, GT_INFO, NULL, "container",
			       "this is a container, which can use only the GPUs that it was given",
			       remedy.data);
}

void gt_examine(struct gt_machine *machine, int64_t limit_ns)
{
	size_t on_bus = machine->devices.count;

	if (machine->root)
		gt_backends_probe_together(machine, limit_ns);
	GT_EACH_BACKEND(backend)
		if ((*backend)->examine)
			(*backend)->examine(machine);
	GT_EACH(device, machine->devices) {
		name_device(machine, device);
		if ((size_t)device->index < on_bus)
			check_pci_device(machine, device);
	}
	GT_EACH_BACKEND(backend)
		if (machine->root && (*backend)->loader)
			check_loader(machine, *backend);
	check_surroundings(machine);
}

bool gt_source_can_count(const struct gt_machine *machine, const struct gt_source *source)
{
	const char *key = machine->devices.items[source->device].key;

	GT_EACH(finding, machine->findings)
		if ((finding->level == GT_ERROR || gt_same(finding->code, GT_DEVICE_SKIPPED)) &&
		    gt_same(finding->backend, source->backend) &&
		    (!finding->device || gt_same(finding->device, key)))
			return false;
	return source->chip;
}
