/* The makers of GPUs by their PCI ids. Collectors use it too: libc alone. */
#ifndef GT_BACKENDS_SHARED_PCI_H
#define GT_BACKENDS_SHARED_PCI_H

#include <stdint.h>

#define GT_PCI_AMD 0x1002
#define GT_PCI_NVIDIA 0x10de
#define GT_PCI_INTEL 0x8086

static inline const char *gt_pci_vendor(int64_t id, const char *unknown)
{
	if (id == GT_PCI_AMD)
		return "amd";
	if (id == GT_PCI_NVIDIA)
		return "nvidia";
	return id == GT_PCI_INTEL ? "intel" : unknown;
}

#endif
