/* Ranks, as launchers give them. Collectors use this too, so it needs libc alone. */
#ifndef GT_BASE_SHARED_RANKS_H
#define GT_BASE_SHARED_RANKS_H

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/shared/vocabulary.h"

/* Each is GT_UNKNOWN where the launcher does not tell. */
struct gt_placement {
	int64_t rank, world_size, local_rank;
};

static inline int64_t gt_launcher_number(const char *variable)
{
	const char *text = getenv(variable);

	return text && *text && !text[strspn(text, "0123456789")] ? strtoll(text, NULL, 10)
								  : GT_UNKNOWN;
}

/* MPI launchers come first, since they may run inside a job of Slurm's. */
static inline struct gt_placement gt_mpi_placement(void)
{
	static const char *const variables[][3] = {
		{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
		{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
		{"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID"},
		{"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID"},
		{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
		{"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
		{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"}};
	struct gt_placement found = {GT_UNKNOWN, GT_UNKNOWN, GT_UNKNOWN};

	for (size_t i = 0; i < sizeof(variables) / sizeof(*variables) && found.rank < 0; i++)
		if (gt_launcher_number(variables[i][0]) >= 0)
			found = (struct gt_placement){gt_launcher_number(variables[i][0]),
						      gt_launcher_number(variables[i][1]),
						      gt_launcher_number(variables[i][2])};
	/* srun gives the PMI variables of a rank, and its own for the rest. */
	if (found.local_rank < 0 && found.rank == gt_launcher_number("SLURM_PROCID"))
		found.local_rank = gt_launcher_number("SLURM_LOCALID");
	return found;
}

/*
 * By the innermost launcher. torchrun may run under mpirun or srun, and then has a LOCAL_RANK and
 * the larger world. But mpirun may also run in a pod that has a RANK of its own.
 */
static inline struct gt_placement gt_launcher_placement(void)
{
	const struct gt_placement torch = {gt_launcher_number("RANK"),
					   gt_launcher_number("WORLD_SIZE"),
					   gt_launcher_number("LOCAL_RANK")};
	struct gt_placement found = gt_mpi_placement();
	/* A batch script is rank 0 of no step. */
	bool is_lone =
		found.rank < 0 || found.world_size == 1 || (!found.rank && found.world_size < 0);

	if (torch.rank >= 0 &&
	    (is_lone || (torch.local_rank >= 0 &&
			 (torch.world_size < 0 || torch.world_size > found.world_size))))
		found = torch;
	/* No launcher's rank 0 has a higher local rank, so that one was inherited. */
	if (found.rank <= 0 && torch.local_rank > found.rank)
		found = (struct gt_placement){
			torch.local_rank, gt_launcher_number("LOCAL_WORLD_SIZE"), torch.local_rank};
	return found;
}

static inline int64_t gt_launcher_rank(void)
{
	return gt_launcher_placement().rank;
}

/* 1 if a list such as "0,8-15" holds the rank, 0 if not, and -1 if it is no such list. */
static inline int gt_ranks_hold(const char *list, int64_t rank)
{
	int held = 0;

	for (char *end; isdigit((unsigned char)*list); list = end + 1) {
		int64_t first = strtoll(list, &end, 10), last = first;

		if (*end == '-' && isdigit((unsigned char)end[1]))
			last = strtoll(end + 1, &end, 10);
		if (last < first || (*end && *end != ','))
			break;
		held |= first <= rank && rank <= last;
		if (!*end)
			return held;
	}
	return -1;
}

#endif
