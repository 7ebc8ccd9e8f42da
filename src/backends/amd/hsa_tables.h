/*
 * HSA's tables of functions, which the SDK shows to its tools. Shared by the collector and the
 * helper, so it uses libc alone.
 */
#ifndef GT_BACKENDS_AMD_HSA_TABLES_H
#define GT_BACKENDS_AMD_HSA_TABLES_H

#include "backends/amd/sdk.h"

/* Both are NULL until HSA has started, and stay so if its layout is not known. */
extern struct gt_hsa_tables gt_hsa;
/*
 * While it is set, this thread finds no NPU among HSA's agents. Up to ROCm 7.2, aqlprofile aborts
 * when it starts beside one, as on a Ryzen AI.
 */
extern _Thread_local bool gt_hsa_hides_npus;

/* Call it as the tool is initialised. `started`, which may be NULL, is called once gt_hsa is set.
 */
void gt_hsa_take_tables(void (*started)(void));

#endif
