/*
 * The SDK's own file of counter definitions. It aborts the process when it looks for that file in
 * vain, and PyTorch's wheels have none. It also has no counters for a chip that the file lacks.
 * Shared by the collector and the helper, so it uses libc alone.
 */
#ifndef GT_BACKENDS_AMD_SDK_DEFINITIONS_H
#define GT_BACKENDS_AMD_SDK_DEFINITIONS_H

#include <stdbool.h>

/* The key, on the control page, of the folder that has a file of no definitions under each name. */
#define GT_CONFIG_AMD_BLANK "amd-blank-definitions"
#define GT_AMD_NO_DEFINITIONS                                                                      \
	"this rocprofiler-sdk lacks its file of counter definitions, and is too old to take "      \
	"gputally's"

/* Whether the SDK that is bound has that file, or can do with ours. */
bool gt_amd_can_have_definitions(void);
/*
 * Call it before anything that concerns counters. `events`, which may be NULL, has the lines of
 * gt_list_events(). Those of chips that the SDK's file lacks are added to it. False if the SDK must
 * not be asked about counters.
 */
bool gt_amd_supply_definitions(const char *blank_folder, const char *events);

#endif
