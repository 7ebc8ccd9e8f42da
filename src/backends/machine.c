#include "backends/machine.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backends/shared/pci.h"
#include "base/files.h"

#define PCI_CLASS_DISPLAY 0x03
#define PCI_CLASS_ACCELERATOR 0x12

static long read_hex(const char *folder, const char *name)
{
	GT_AUTO_FREE char *text = gt_file_line(folder, name);
	long value = text ? strtol(text, NULL, 16) : -1;

	return value;
}

static void scan_slot(struct gt_machine *machine, const char *slots, const char *address)
{
	GT_AUTO_FREE char *folder = gt_format("%s/%s", slots, address);
	long class = read_hex(folder, "class") / 0x10000;
	const char *vendor = gt_pci_vendor(read_hex(folder, "vendor"), NULL);

	if (vendor && (class == PCI_CLASS_DISPLAY || class == PCI_CLASS_ACCELERATOR))
		gt_machine_add(machine, &(struct gt_device){.key = (char *)address,
							    .vendor = (char *)vendor});
}

static char *root_of(const char *sysfs)
{
	char *root = realpath(sysfs, NULL);
	bool is_whole = root && gt_ends_with(root, "/sys");

	if (is_whole) {
		char *name = strrchr(root, '/');

		memcpy(name, "/dev", sizeof("/dev"));
		is_whole = !access(root, F_OK);
		*name = '\0';
	}
	if (is_whole)
		return root;
	free(root);
	return NULL;
}

static bool has_entry(const char *folder, const char *name)
{
	GT_AUTO_FREE char *path = gt_format("%s/%s", folder, name);

	return !access(path, F_OK);
}

static int check_copy(const char *sysfs)
{
	if (access(sysfs, R_OK))
		return gt_fail("cannot read %s: %s; --sysfs takes a copy of a machine's /sys",
			       sysfs, strerror(errno));
	if (has_entry(sysfs, "bus") || has_entry(sysfs, "class"))
		return 0;
	if (has_entry(sysfs, "sys/bus") || has_entry(sysfs, "sys/class"))
		return gt_fail("%s is not a copy of /sys, but has one: use --sysfs %s/sys", sysfs,
			       sysfs);
	if (has_entry(sysfs, "nodes/0/properties"))
		return gt_fail("%s is not a copy of /sys, but of KFD's topology in it; put it at "
			       "DIR/class/kfd/kfd/topology, and use --sysfs DIR",
			       sysfs);
	return gt_fail("%s is not a copy of /sys: it has no folder bus or class", sysfs);
}

int gt_machine_scan(struct gt_machine *machine, const char *sysfs, const char *program)
{
	struct dirent **entries = NULL;

	*machine = (struct gt_machine){.sysfs = gt_strdup(gt_or(sysfs, "/sys")),
				       .root = sysfs ? root_of(sysfs) : gt_strdup(""),
				       .program = program ? gt_program_path(program) : NULL};
	if (sysfs && check_copy(sysfs))
		return -1;

	GT_AUTO_FREE char *slots = gt_format("%s/bus/pci/devices", machine->sysfs);
	int count = scandir(slots, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		scan_slot(machine, slots, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return 0;
}

void gt_machine_free(struct gt_machine *machine)
{
	GT_EACH(device, machine->devices)
		gt_device_free(device);
	GT_EACH(source, machine->sources) {
		free(source->backend);
		free(source->chip);
	}
	GT_EACH(finding, machine->findings) {
		free(finding->backend);
		free(finding->code);
		free(finding->text);
		free(finding->remedy);
		free(finding->device);
	}
	free(machine->devices.items);
	free(machine->sources.items);
	free(machine->findings.items);
	free(machine->sysfs);
	free(machine->root);
	free(machine->program);
	gt_pairs_free(&machine->facts);
	gt_strings_free(&machine->probed);
	*machine = (struct gt_machine){0};
}

struct gt_device *gt_machine_find(const struct gt_machine *machine, const char *key)
{
	GT_EACH(device, machine->devices)
		if (gt_same(device->key, key))
			return device;
	return NULL;
}

struct gt_device *gt_machine_add(struct gt_machine *machine, const struct gt_device *device)
{
	struct gt_device *known = gt_machine_find(machine, device->key);

	if (!known) {
		known = GT_PUSH(machine->devices);
		known->index = (int64_t)machine->devices.count - 1;
	}
	gt_device_merge(known, device);
	return known;
}

void gt_machine_add_source(struct gt_machine *machine, const struct gt_device *device,
			   const char *backend, const char *chip)
{
	GT_EACH(source, machine->sources)
		if (source->device == (size_t)device->index && gt_same(source->backend, backend))
			return;
	*GT_PUSH(machine->sources) = (struct gt_source){(size_t)device->index,
							gt_strdup(backend),
							chip && *chip ? gt_strdup(chip) : NULL,
							{0}};
}

void gt_machine_add_finding(struct gt_machine *machine, enum gt_level level, const char *backend,
			    const char *code, const char *text, const char *remedy)
{
	gt_machine_report(machine,
			  (struct gt_finding){.level = level,
					      .backend = (char *)backend,
					      .code = (char *)code,
					      .remedy = (char *)remedy},
			  "%s", text);
}

void gt_machine_report(struct gt_machine *machine, struct gt_finding finding, const char *format,
		       ...)
{
	char text[2 * PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	GT_EACH(known, machine->findings)
		if (gt_same(known->text, text) && gt_same(known->device, finding.device) &&
		    gt_same(known->backend, finding.backend))
			return;
	*GT_PUSH(machine->findings) = (struct gt_finding){.level = finding.level,
							  .backend = gt_strdup(finding.backend),
							  .code = gt_strdup(finding.code),
							  .text = gt_strdup(text),
							  .remedy = gt_strdup(finding.remedy),
							  .device = gt_strdup(finding.device)};
}

void gt_device_note(struct gt_device *device, const char *key, const char *value)
{
	if (value)
		gt_pairs_set(&device->properties, key, value);
}

char *gt_machine_attribute(const struct gt_machine *machine, const char *key, const char *name)
{
	GT_AUTO_FREE char *folder = gt_format("%s/bus/pci/devices/%s", machine->sysfs, key);

	return gt_file_line(folder, name);
}

/* A copy may have lost its links, so uevent is read too. */
char *gt_machine_driver(const struct gt_machine *machine, const char *key)
{
	GT_AUTO_FREE char *path = gt_format("%s/bus/pci/devices/%s/driver", machine->sysfs, key);
	char *event = gt_machine_attribute(machine, key, "uevent"), *driver = NULL;
	char target[PATH_MAX] = "";

	if (readlink(path, target, sizeof(target) - 1) > 0)
		driver = gt_strdup(basename(target));
	else if (event && gt_starts_with(event, "DRIVER="))
		driver = gt_strdup(event + strlen("DRIVER="));
	free(event);
	return driver;
}
