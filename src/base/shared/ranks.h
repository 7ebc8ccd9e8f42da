/* Ranks, as launchers give them. Collectors use this too, so it needs libc alone. */
#ifndef GT_BASE_SHARED_RANKS_H
#define GT_BASE_SHARED_RANKS_H

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/shared/vocabulary.h"

/* The innermost launcher comes first: torchrun may run under mpirun, and both under srun. */
static inline int64_t gt_launcher_rank(void)
{
	static const char *const variables[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK",
						"PMIX_RANK", "SLURM_PROCID"};

	for (size_t i = 0; i < sizeof(variables) / sizeof(*variables); i++) {
		const char *text = getenv(variables[i]);

		if (text && *text && !text[strspn(text, "0123456789")])
			return strtoll(text, NULL, 10);
	}
	return GT_UNKNOWN;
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
