/* The host half of the AMD back end. Shared by its files. */
#ifndef GT_BACKENDS_AMD_HOST_HOST_H
#define GT_BACKENDS_AMD_HOST_HOST_H

#include "backends/backend.h"
#include "backends/clocks.h"
#include "backends/sampler.h"

/* The path and version of the SDK that the probe could load. */
#define GT_FACT_SDK "rocprofiler-sdk"
#define GT_FACT_SDK_VERSION "rocprofiler-sdk-version"
#define GT_PROPERTY_RENDER_MINOR "drm_render_minor"
/* Installed beside the collector; see sdk_definitions.h. */
#define GT_AMD_BLANK_FOLDER "rocprofiler-sdk"
#define GT_AMD_FOR_CONTAINER "--device /dev/kfd --device /dev/dri"

static inline struct gt_finding gt_amd_finding(enum gt_level level, const char *code,
					       const struct gt_device *device, const char *remedy)
{
	return (struct gt_finding){.level = level,
				   .backend = "amd",
				   .code = (char *)code,
				   .remedy = (char *)remedy,
				   .device = device ? device->key : NULL};
}

/* kfd.c. Adds the GPUs of KFD's topology, with their constants. */
void gt_amd_read_topology(struct gt_machine *machine);
/* The device's node in /dev, which the caller frees, or NULL if KFD does not have the device. */
char *gt_amd_render_node(const struct gt_device *device);
void gt_amd_list_users(struct gt_device_users *users, const struct gt_machine *machine);

/* locate.c. Adds the files of this name that ROCm installations have, best first. */
void gt_amd_find_library(struct gt_strings *paths, const struct gt_machine *machine,
			 const char *pattern);
/* Sets the facts, or says why not. */
void gt_amd_check_sdk(struct gt_machine *machine);
/* The path of a file in the SDK's own folder, which the caller frees. NULL if there is none. */
char *gt_amd_beside_sdk(const struct gt_machine *machine, const char *pattern);

/* probe.c */
void gt_amd_probe(struct gt_machine *machine);
void gt_amd_examine(struct gt_machine *machine);

/*
 * privilege.c. Why the SQ block would not count processes that have not enabled it themselves,
 * which the caller frees, or NULL. Sets `*remedy` with it.
 */
char *gt_amd_why_sq_is_blind(const struct gt_machine *machine, const char **remedy);

/* sampler.c */
extern const struct gt_sampler gt_amd_sampler;

/* clocks.c */
void gt_amd_settle_clocks(struct gt_clocks *clocks, const struct gt_machine *machine,
			  const struct gt_device *device);
/* The command that sets a performance level as root. The caller frees it. */
char *gt_amd_level_command(const struct gt_device *device, const char *level);

#endif
