/* The group size of a launch that leaves it to the driver. */
#ifndef GT_BACKENDS_SIM_COLLECTOR_GROUP_SIZE_H
#define GT_BACKENDS_SIM_COLLECTOR_GROUP_SIZE_H

/* `table` is Oclgrind's table of OpenCL's functions, through which the loader calls it. */
void gt_sim_choose_group_sizes(void **table);

#endif
