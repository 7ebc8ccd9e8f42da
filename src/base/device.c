#include "base/device.h"

#include "base/memory.h"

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
	gt_pairs_merge(&to->properties, &from->properties, true);
}

void gt_device_free(struct gt_device *device)
{
	free(device->key);
	free(device->vendor);
	free(device->name);
	free(device->arch);
	gt_pairs_free(&device->properties);
}
