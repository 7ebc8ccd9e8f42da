#include "machine/machine.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "core/files.h"

#define PCI_CLASS_DISPLAY 0x03
#define PCI_CLASS_ACCELERATOR 0x12

static long read_hex(const char *folder, const char *name)
{
	char *text = gt_file_line(folder, name);
	long value = text ? strtol(text, NULL, 16) : -1;

	free(text);
	return value;
}

/* Other vendors' display devices, such as a server's console chip, run no kernels. */
static const char *vendor_name(long id)
{
	return id == 0x1002 ? "amd" : id == 0x10de ? "nvidia" : id == 0x8086 ? "intel" : NULL;
}

static void scan_slot(struct gt_machine *machine, const char *slots, const char *address)
{
	char *folder = gt_format("%s/%s", slots, address);
	long class = read_hex(folder, "class") / 0x10000;
	const char *vendor = vendor_name(read_hex(folder, "vendor"));

	if (vendor && (class == PCI_CLASS_DISPLAY || class == PCI_CLASS_ACCELERATOR))
		gt_machine_add(machine, &(struct gt_device){.key = (char *)address,
							    .vendor = (char *)vendor});
	free(folder);
}

int gt_machine_scan(struct gt_machine *machine, const char *sysfs, const char *program)
{
	struct dirent **entries = NULL;

	*machine = (struct gt_machine){.sysfs = gt_strdup(sysfs ? sysfs : "/sys"),
				       .program = program ? gt_program_path(program) : NULL};
	if (sysfs && access(sysfs, R_OK))
		return gt_fail("cannot read %s: %s; --sysfs takes a copy of a machine's /sys",
			       sysfs, strerror(errno));

	char *slots = gt_format("%s/bus/pci/devices", machine->sysfs);
	int count = scandir(slots, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		scan_slot(machine, slots, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	free(slots);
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
	}
	free(machine->devices.items);
	free(machine->sources.items);
	free(machine->findings.items);
	free(machine->sysfs);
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
	*GT_PUSH(machine->sources) = (struct gt_source){(size_t)device->index, gt_strdup(backend),
							chip && *chip ? gt_strdup(chip) : NULL};
}

void gt_machine_add_finding(struct gt_machine *machine, enum gt_level level, const char *backend,
			    const char *code, const char *text, const char *remedy)
{
	*GT_PUSH(machine->findings) = (struct gt_finding){
		level, gt_strdup(backend), gt_strdup(code), gt_strdup(text), gt_strdup(remedy)};
}
