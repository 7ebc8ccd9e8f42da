/* The table of back ends. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "backends/backend.h"
#include "base/files.h"
#include "metrics/definitions.h"

#define GT_BACKEND(name) extern const struct gt_backend gt_backend_##name;
#include "backends.inc"
#undef GT_BACKEND

const struct gt_backend *const gt_backends[] = {
#define GT_BACKEND(name) &gt_backend_##name,
#include "backends.inc" /* NOLINT(readability-duplicate-include) */
	NULL,
};

const struct gt_left_out gt_backends_left_out[] = {
#define GT_LEFT_OUT(name, why) {name, why},
#include "backends_left_out.inc"
	{NULL, NULL},
};

/* For a library that no back end of this build claims. */
static const struct {
	const char *library, *api;
} other_apis[] = {
	{"libcuda.so", "CUDA"},         {"libOpenCL.so", "OpenCL"},
	{"libvulkan.so", "Vulkan"},     {"libamdhip64.so", "HIP"},
	{"libhsa-runtime64.so", "HSA"}, {"libze_loader.so", "Level Zero"},
	{"libGL.so", "OpenGL"},         {"libOpenGL.so", "OpenGL"},
	{"libGLESv2.so", "OpenGL ES"},  {"libEGL.so", "EGL"},
};

const struct gt_backend *gt_backend_find(const char *name)
{
	GT_EACH_BACKEND(backend)
		if (gt_same((*backend)->name, name))
			return *backend;
	return NULL;
}

char *gt_backend_names(void)
{
	struct gt_text names = {0};

	GT_EACH_BACKEND(backend)
		gt_text_add(&names, "%s%s", names.length ? ", " : "", (*backend)->name);
	return gt_text_take(&names);
}

void gt_backend_probe(const struct gt_backend *backend, struct gt_machine *machine)
{
	if (gt_strings_find(&machine->probed, backend->name) >= 0)
		return;
	gt_strings_add(&machine->probed, backend->name);
	backend->probe(machine);
}

void gt_backends_probe_until(struct gt_machine *machine, const char *key)
{
	GT_EACH_BACKEND(backend)
		if (!(*backend)->only_when_named && !gt_machine_find(machine, key))
			gt_backend_probe(*backend, machine);
}

void gt_backends_probe_all(struct gt_machine *machine)
{
	gt_backends_probe_until(machine, NULL);
}

struct gt_catalog *gt_backend_catalog(const struct gt_backend *backend, const char *chip,
				      const struct gt_machine *machine)
{
	struct gt_catalog *catalog = gt_catalog_open(chip);

	if (catalog && chip && backend->extend_catalog &&
	    backend->extend_catalog(catalog, machine)) {
		gt_catalog_close(catalog);
		return NULL;
	}
	return catalog;
}

const char *gt_api_of_library(const char *library, const struct gt_backend **backend)
{
	for (size_t i = 0; (*backend = gt_backends[i]); i++)
		for (const char *const *start = (*backend)->libraries; start && *start; start++)
			if (gt_starts_with(library, *start))
				return (*backend)->api;
	for (size_t i = 0; i < GT_COUNT(other_apis); i++)
		if (gt_starts_with(library, other_apis[i].library))
			return other_apis[i].api;
	return NULL;
}

char *gt_collector_path(const char *name)
{
	char *file = gt_format("libgputally-%s.so", name), *path = gt_installed_file(file);

	free(file);
	return path;
}

char *gt_setup_collector(const struct gt_setup *setup, const char *name)
{
	char *path = gt_collector_path(name);

	if (!path || !strchr(path, ':'))
		return path;

	char *link = gt_format("%s/%s", setup->folder, basename(path));

	if (symlink(path, link)) {
		gt_error_set("cannot make %s: %s; set TMPDIR to another folder", link,
			     strerror(errno));
		gt_set_text(&link, NULL);
	}
	free(path);
	return link;
}

void gt_setup_prepend(struct gt_setup *setup, const char *variable, const char *item)
{
	const char *before = gt_pairs_get(&setup->environment, variable);

	if (!before)
		before = getenv(variable);

	GT_AUTO_FREE char *list =
		before && *before ? gt_format("%s:%s", item, before) : gt_strdup(item);

	gt_pairs_set(&setup->environment, variable, list);
}

bool gt_fits_patterns(const char *patterns, const char *name)
{
	GT_AUTO_STRINGS struct gt_strings list = {0};
	bool fits = false;

	gt_strings_split(&list, gt_or(patterns, ""), " ");
	GT_EACH(pattern, list)
		fits |= fnmatch(*pattern, name, 0) == 0;
	return fits;
}

char *gt_fingerprint(const struct gt_device *device, const struct gt_source *source)
{
	const struct gt_backend *backend = gt_backend_find(source->backend);
	const char *chip = source->chip ? source->chip : device->arch;
	GT_AUTO_STRINGS struct gt_strings parts = {0};
	struct gt_text text = {0};

	GT_EACH(property, device->properties)
		if (backend && gt_fits_patterns(backend->fingerprint, property->key) &&
		    property->value)
			*GT_PUSH(parts) = gt_format("%s=%s", property->key, property->value);
	gt_strings_sort(&parts);
	gt_text_add(&text, "%s %s %s", source->backend, gt_or(device->key, ""), chip ? chip : "-");
	GT_EACH(part, parts)
		gt_text_add(&text, ", %s", *part);
	return text.data;
}
